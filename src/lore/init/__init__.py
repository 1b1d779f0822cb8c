"""Start a bank from a project's files."""
