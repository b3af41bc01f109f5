"""Reads repositories, and builds the tree as it was before a change."""
