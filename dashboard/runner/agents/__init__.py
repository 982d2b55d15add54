"""One reader for each coding agent's log. Only counters, model names and request ids leave a log."""
