"""Add, edit, confirm and retire entries."""
