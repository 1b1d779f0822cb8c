"""The `lore` command line parses arguments, calls a feature and prints its result."""
