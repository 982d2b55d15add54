"""The files that routes and commands hand out."""
