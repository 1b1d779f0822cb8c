"""Enforce the checks that entries carry."""
