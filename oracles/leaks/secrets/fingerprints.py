"""Names a value without giving it away."""

import hashlib


def fingerprint(value: str) -> str:
    """The id by which a config allows a value. People store these, so it can never change."""
    return hashlib.sha256(value.encode("utf-8", "surrogatepass")).hexdigest()[:16]
