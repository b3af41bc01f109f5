"""`oracles stats`: how fast the hooks were, and what became of their findings."""
