"""Read the ADRs, rule files and guides that a project already has."""
