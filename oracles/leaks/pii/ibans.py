"""Finds IBANs by their country's length and their check digits."""

import re
from collections.abc import Iterator

from oracles.leaks.pii import sample_values
from oracles.leaks.pii.candidate import Candidate, Kind
from oracles.leaks.pii.numbers import compact

_COUNTRIES_BY_LENGTH = {
    15: "NO",
    16: "BE",
    18: "DK FI FO GL NL",
    19: "MK SI",
    20: "AT BA EE KZ LT LU XK",
    21: "CH HR LI LV",
    22: "BG BH CR DE GB GE IE ME RS VA",
    23: "AE GI IL TL",
    24: "AD CZ ES MD PK RO SA SE SK TN VG",
    25: "PT",
    26: "IS TR",
    27: "FR GR IT MC MR SM",
    28: "AL AZ BY CY DO GT HU LB PL",
    29: "BR PS QA UA",
    30: "JO KW MU",
    31: "MT",
}
# What follows the country and the check digits.
_ACCOUNTS = {
    country: re.compile(rf"(?:[ -]?[0-9A-Za-z]){{{length - 4}}}(?![\w+])")
    for length, countries in _COUNTRIES_BY_LENGTH.items()
    for country in countries.split()
}
# Led by a digit, since a search for letters would stop at every word.
_CHECK_DIGITS = re.compile(r"[0-9][0-9](?<=(?<![A-Za-z0-9+])[A-Za-z]{2}[0-9]{2})")


def has_check_digits(iban: str) -> bool:
    rotated = iban[4:] + iban[:4]
    return int("".join(str(int(character, 36)) for character in rotated)) % 97 == 1


def candidates(text: str) -> Iterator[Candidate]:
    for check_digits in _CHECK_DIGITS.finditer(text):
        start = check_digits.start() - 2
        pattern = _ACCOUNTS.get(text[start : start + 2].upper())
        account = pattern.match(text, check_digits.end()) if pattern else None
        if account is None:
            continue
        value = text[start : account.end()]
        if _is_plausible(compact(value).upper()):
            yield Candidate(Kind.IBAN, start, account.end(), needs_label=not value.isupper())


def _is_plausible(iban: str) -> bool:
    return (
        has_check_digits(iban)
        and iban not in sample_values.IBANS
        and not sample_values.IBAN_FAMILIES.fullmatch(iban)
        and not sample_values.has_sequence(iban)
    )
