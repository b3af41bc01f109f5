"""The kinds of personal data, and a stretch of text that may be one of them."""

from dataclasses import dataclass
from enum import Enum


class Kind(Enum):
    EMAIL = ("email-address", "e-mail address")
    CARD = ("card-number", "payment card number")
    IBAN = ("iban", "IBAN")
    SSN = ("us-ssn", "US social security number")
    NIR = ("french-nir", "French social security number")
    PHONE = ("phone-number", "phone number")

    def __init__(self, rule: str, wording: str) -> None:
        self.rule = rule
        self.wording = wording


@dataclass(frozen=True)
class Candidate:
    """A value with the right shape and check digits, before its context is considered."""

    kind: Kind
    start: int
    end: int
    needs_label: bool = False
    """The shape alone could be any number, so a nearby word must say what it is."""
    blocks: bool = True
