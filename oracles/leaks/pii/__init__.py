"""Finds personal data in a text: e-mail addresses, cards, IBANs, SSNs, NIRs and phones."""

from oracles.leaks.pii.candidates import spans
from oracles.leaks.pii.policy import find, needs_presidio
from oracles.leaks.pii.presidio import is_warm, warm

__all__ = ["find", "is_warm", "needs_presidio", "spans", "warm"]
