"""Loads the layered settings, and tracks which of them the user has trusted."""
