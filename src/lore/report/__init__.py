"""Write the whole memory as one HTML page."""
