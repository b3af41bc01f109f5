"""Reads the files that say when a project is checked: its pipelines and its git hooks."""
