"""Say what to know before a change: gather, judge, rank and render."""
