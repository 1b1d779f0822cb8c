"""Connect coding agents to lore."""
