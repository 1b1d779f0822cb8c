"""Add, verify and retire statements."""
