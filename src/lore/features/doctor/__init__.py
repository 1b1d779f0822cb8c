"""Diagnose faults and repair them."""
