"""Finds credentials in a text. No I/O, and no state but compiled patterns."""

from oracles.leaks.secrets.fingerprints import fingerprint
from oracles.leaks.secrets.policy import find, spans
from oracles.leaks.secrets.tokens import warm

__all__ = ["find", "fingerprint", "spans", "warm"]
