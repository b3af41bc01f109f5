"""Identifies a secret without revealing it."""

import hashlib


def fingerprint(value: str) -> str:
    """Return the id by which a config allows a value. Users store these: never change it."""
    return hashlib.sha256(value.encode("utf-8", "surrogatepass")).hexdigest()[:16]
