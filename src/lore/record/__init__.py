"""Write and check the records in commit messages."""
