"""Claude Code. `host.py` is the entry point."""
