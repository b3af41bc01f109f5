"""The Markdown that steers an agent: reading it, finding it, searching it and adding to it."""
