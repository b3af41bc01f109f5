"""Our hooks as they stand in Claude Code's settings: what is amiss, and whether they work."""
