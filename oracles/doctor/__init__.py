"""Checks that oracles itself is installed and working."""
