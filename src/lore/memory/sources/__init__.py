"""One module for each place that statements come from."""
