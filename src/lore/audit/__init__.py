"""Find the entries and records that no longer fit the code."""
