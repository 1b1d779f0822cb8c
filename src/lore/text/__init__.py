"""Handle strings. Nothing here knows of git, files or memory."""
