"""Report what a branch means for the memory."""
