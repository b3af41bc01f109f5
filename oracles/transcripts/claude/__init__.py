"""Reads Claude Code's transcripts. Their format is no contract, and only this package knows it."""
