"""Answer questions about records, entries and commits."""
