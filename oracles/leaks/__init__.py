"""Finds and masks secrets and personal data in a text. No I/O."""
