"""Select what someone should know before changing a file."""
