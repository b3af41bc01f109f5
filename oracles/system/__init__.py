"""Processes, git, safe writes and finding tools."""
