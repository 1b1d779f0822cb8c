"""Write and validate the records in commits."""
