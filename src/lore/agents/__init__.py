"""Answer the events of coding agents."""
