"""The `harness` command, which records runs."""
