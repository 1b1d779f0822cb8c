"""Write the summary, and point agents' instruction files at the memory."""
