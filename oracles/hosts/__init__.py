"""The agent clients that call our hooks. No other package knows their names or formats."""
