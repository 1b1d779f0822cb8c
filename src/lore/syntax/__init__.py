"""Find patterns, imports and symbols in source code."""
