"""Read and write coding agents' settings, events and instruction files."""
