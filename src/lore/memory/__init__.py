"""Say which statements there are, where each holds, and whether it is in force."""
