"""Runs oracles on changes at a tempo, and keeps only what is new."""
