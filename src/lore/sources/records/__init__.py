"""Read and write the records in commit messages."""
