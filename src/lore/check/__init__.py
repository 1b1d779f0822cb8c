"""Run the entries' checks on code."""
