"""Judge prose: its words, its sentences and the fitted model."""
