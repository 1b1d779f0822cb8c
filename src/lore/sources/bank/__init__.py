"""Read and write the Markdown files in `.lore/`."""
