"""Read ADRs, agents' rule files and contributors' guides."""
