"""Review a branch against the project's memory."""
