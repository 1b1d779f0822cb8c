"""Propose changes to the bank, and write those that are accepted."""
