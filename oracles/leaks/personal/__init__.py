"""Personal data written out in a text: e-mail addresses, cards, IBANs, SSNs, NIRs and phones."""

from oracles.leaks.personal.policy import find, needs_presidio
from oracles.leaks.personal.recognizers import is_warm, warm
from oracles.leaks.personal.shapes import spans

__all__ = ["find", "is_warm", "needs_presidio", "spans", "warm"]
