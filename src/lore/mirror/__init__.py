"""Write the bank's summary, and point agents' rule files at it."""
