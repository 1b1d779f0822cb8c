"""Hand an agent the texts from which it can word rules."""
