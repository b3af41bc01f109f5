"""The kinds of personal data, and the nearby words that say which kind a value is."""

import csv
import re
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


_REACH = 100
_REACH_AFTER = 40
_LONGEST_ROW = 2000
# How far above a value its table's header may be, in files that hold tables among other text.
_REACH_OF_HEADINGS = {".sql": 4000, ".ipynb": 1200, ".md": 600, ".txt": 600}
_TABLES = (".csv", ".tsv")

_WORDS = {
    Kind.CARD: (
        "(?:credit|debit|payment)?cards?|card(?:number|num|no)|cartes?|cb|cc|ccn|ccnum(?:ber)?|pan"
        "|visa|master ?card|amex|american express|discover|jcb|diners|maestro|unionpay|cvv|cvc"
        "|payment|paiement|exp (?:month|year|date)"
    ),
    Kind.IBAN: "ibans?|rib",
    Kind.SSN: "ssns?|social ?security|soc sec|ss (?:no|num|number)|taxpayer|tax id|tin",
    Kind.NIR: (
        "nirs?|nirpp|insee|(?:num(?:[ée]ro)?)?(?:s[ée]cu|ss)|s[ée]curit[ée] ?sociale|ssn|nss|vitale"
        "|social security"
    ),
    Kind.PHONE: (
        "(?:tele|cell)?phones?|phonenumber|t[ée]l|t[ée]l[ée]phone|mobile|portable|cell|fax|msisdn"
        "|sms|whatsapp|call|appelez"
    ),
}
_LABELS = {
    kind: re.compile(rf"(?<![^\W\d])(?:{words})(?![^\W\d])") for kind, words in _WORDS.items()
}
# `card_id` and `"created_at"` say that the number is something else, whatever came before.
_OTHER_LABEL = re.compile(
    r"\b(?<!tax )(?:id|ids|at|ts|time|timestamp|ms|ns|size|count|amount|hash|seed|order|ref"
    r"|reference|batch|intent|session|job|index|offset|total|version|created|updated|snowflake)\W*\Z"
)
# Parcels, vouchers and licences are numbered in fours too, and often with a Luhn digit.
_OTHER_NUMBER = re.compile(
    r"\b(?:order|commande|tracking|suivi|parcel|colis|shipment|invoice|facture|serial|s[ée]rie|sku"
    r"|imei|iccid|siret|barcode|ean|isbn|licen[cs]e|voucher|coupon|ticket|ref|r[ée]f[ée]rence"
    r"|transaction|trace|build|version|part|product|loyalty|fid[ée]lit[ée]|gift ?card)"
    r"(?: (?:number|num|no|id|code|key))?[^\w,(]*\Z"
)
_PERSON = re.compile(r"\b(?:customer|client|patient|employee|candidate?|applicant|salari[ée])\b")
_EXAMPLE = re.compile(
    r"\b(?:placeholder|e\.g\.|(?:par )?ex\.?(?= ?:)|par ex\.|exemple|examples?|such as)[^\w.]*\Z"
)
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_LETTER = re.compile(r"[^\W\d_]")


def mentioned_in(text: str) -> set[Kind]:
    """Return the kinds of personal data that a text has a label for."""
    words = _as_words(text)
    return {kind for kind, label in _LABELS.items() if label.search(words)}


def is_explained_away(candidate: Candidate, text: str) -> bool:
    """Check whether the words just before a value call it an example, or a card's look-alike."""
    line = text[max(0, candidate.start - _REACH) : candidate.start].rpartition("\n")[2]
    before = _as_words(line)
    if candidate.kind is Kind.CARD and _OTHER_NUMBER.search(before):
        return True
    return _EXAMPLE.search(before) is not None


def names_a_person(candidate: Candidate, text: str) -> bool:
    return _PERSON.search(_as_words(_lead_up(text, candidate.start))) is not None


def is_labelled(candidate: Candidate, text: str, path: str) -> bool:
    label = _LABELS[candidate.kind]
    if path.endswith(_TABLES) and label.search(_as_words(_column_name(text, candidate.start))):
        return True
    before = _as_words(_lead_up(text, candidate.start))
    if _OTHER_LABEL.search(before):
        return False
    after = text[candidate.end : candidate.end + _REACH_AFTER].partition("\n")[0]
    reach = _REACH_OF_HEADINGS.get(path[path.rfind(".") :], 0)
    above = text[max(0, candidate.start - reach) : candidate.start]
    return label.search(f"{before}\n{_as_words(after)}\n{_as_words(above)}") is not None


def _as_words(text: str) -> str:
    return _HUMP.sub(" ", text).lower().replace("_", " ").replace("-", " ")


def _lead_up(text: str, start: int) -> str:
    """Return the value's line up to `start`, and the lines above that may describe it."""
    lines = text[max(0, start - 3 * _REACH) : start].split("\n")
    taken = [lines.pop()[-_REACH:]]
    # An item of a list has no name of its own, and `number` takes its meaning from its parent.
    while lines and not _LETTER.search(re.sub(r"(?i)number|num[ée]ro|value", "", taken[-1])):
        taken.append(lines.pop())
    return "\n".join(reversed(taken))


def _column_name(text: str, start: int) -> str:
    header = text[:_LONGEST_ROW].partition("\n")[0]
    row = text[max(0, start - _LONGEST_ROW) : start].rpartition("\n")[2]
    delimiter = max(",;\t|", key=header.count)
    try:
        names, cells = (next(csv.reader([line], delimiter=delimiter)) for line in (header, row))
    except csv.Error:
        return ""
    column = max(0, len(cells) - 1)
    return names[column] if column < len(names) else ""
