"""Search over real documents: how often it is right, and how fast."""
