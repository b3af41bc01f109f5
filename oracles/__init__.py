"""Claude Code hooks that catch a coding agent's mistakes the second it makes them."""
