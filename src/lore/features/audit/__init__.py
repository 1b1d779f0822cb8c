"""Find knowledge that is out of date."""
