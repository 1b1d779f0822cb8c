"""Find calls, patterns and imports in source code."""
