"""Claude Code's payloads, replies and settings. No other package knows them."""
