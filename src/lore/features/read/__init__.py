"""Answer questions about the memory."""
