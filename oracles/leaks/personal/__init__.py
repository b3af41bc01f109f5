"""Personal data written out in a text: e-mail addresses, cards, IBANs, SSNs, NIRs and phones."""

from oracles.leaks.personal.shapes import spans

__all__ = ["spans"]
