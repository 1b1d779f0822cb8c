"""Start a bank, and connect coding agents."""
