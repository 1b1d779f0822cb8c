"""One folder for each feature, with its logic and its output."""
