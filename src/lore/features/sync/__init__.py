"""Propose changes to the bank, and apply those that the user accepts."""
