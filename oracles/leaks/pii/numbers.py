"""Finds cards, IBANs, social security numbers and phone numbers by shape and check digits."""

import re
from collections.abc import Iterator

from oracles.leaks.pii import sample_values
from oracles.leaks.pii.labels import Candidate, Kind

# One quick pass finds the few places that are worth the slower patterns.
_STRETCH = re.compile(r"[0-9][0-9AB .()-]{8,}")
_MARGIN = 2

# Not a piece of a word, a float, a UUID or base64.
_OPENS = r"(?<![\w+#$])(?<!\d[.-])(?<![0-9a-fA-F]{4}-)"
_CLOSES = r"(?![\w%])(?![.-]\d)(?!-[0-9a-fA-F]{4})"

_ISSUERS = re.compile(
    r"""
    4\d{12}(?:\d{3}){0,2}                                   # Visa
    | (?:5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720)\d{12}  # Mastercard
    | 3[47]\d{13}                                           # American Express
    | 3(?:0[0-5]|[689]\d)\d{11}                             # Diners Club
    | (?:35[2-8]\d|6011|64[4-9]\d|6[25]\d\d)\d{12}(?:\d{3})?  # JCB, Discover, UnionPay
    | (?:50(?:18|20|38)|5893|6304|6759|676[1-3])\d{12}      # Maestro
    """,
    re.VERBOSE,
)

_COUNTRIES_BY_IBAN_LENGTH = {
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
    for length, countries in _COUNTRIES_BY_IBAN_LENGTH.items()
    for country in countries.split()
}
# Led by a digit, since a search for letters would stop at every word.
_CHECK_DIGITS = re.compile(r"[0-9][0-9](?<=(?<![A-Za-z0-9+])[A-Za-z]{2}[0-9]{2})")


def compact(value: str) -> str:
    """Strip a value's separators, keeping its letters and digits."""
    return "".join(filter(str.isalnum, value))


def passes_luhn(digits: str) -> bool:
    kept = sum(int(digit) for digit in digits[-1::-2])
    doubled = sum(sum(divmod(2 * int(digit), 10)) for digit in digits[-2::-2])
    return (kept + doubled) % 10 == 0


def has_nir_key(nir: str) -> bool:
    # Corsica's two departments have letters, which count as 19 and 18.
    number = nir[:13].replace("2A", "19").replace("2B", "18")
    return 97 - int(number) % 97 == int(nir[13:])


def _is_card(digits: str) -> bool:
    return (
        _ISSUERS.fullmatch(digits) is not None
        and passes_luhn(digits)
        and digits not in sample_values.CARDS
        and not digits.startswith(sample_values.CARD_PREFIXES)
        and not sample_values.is_invented(digits)
    )


def _is_nir(nir: str) -> bool:
    return has_nir_key(nir) and nir not in sample_values.NIRS and not sample_values.is_invented(nir)


def _is_ssn(digits: str) -> bool:
    area, group, serial = int(digits[:3]), int(digits[3:5]), int(digits[5:])
    was_issued = 0 < area < 900 and area != 666 and group > 0 and serial > 0
    return was_issued and digits not in sample_values.SSNS and not sample_values.is_invented(digits)


def _is_phone(digits: str) -> bool:
    return (
        9 <= len(digits) <= 15
        and not sample_values.FICTIONAL_PHONES.fullmatch(digits)
        and not sample_values.is_invented(digits)
    )


_VALIDATORS = {Kind.CARD: _is_card, Kind.NIR: _is_nir, Kind.SSN: _is_ssn, Kind.PHONE: _is_phone}


def _shape(kind: Kind, body: str, *, needs_label: bool) -> tuple[Kind, re.Pattern[str], bool]:
    return kind, re.compile(f"{_OPENS}(?:{body}){_CLOSES}", re.ASCII), needs_label


_CARD_IN_FOURS = r"[2-6]\d{3}(?P<gap>[ -])\d{4}(?P=gap)\d{4}(?P=gap)\d{4}"
_CARD_IN_THREE_PARTS = r"3\d{3}(?P<gap>[ -])\d{6}(?P=gap)\d{4,5}"
_NIR_FIELDS = r"[1278] \d\d (?:0[1-9]|1[0-2]|[2-9]\d) (?:\d\d|2[AB]) \d{3} \d{3}"
_NIR_KEY = r"[ .-]?\d\d"

# Where two shapes match the same digits, the earlier one wins.
_SHAPES = (
    _shape(Kind.NIR, _NIR_FIELDS.replace(" ", "[ .-]") + _NIR_KEY, needs_label=False),
    _shape(Kind.NIR, _NIR_FIELDS.replace(" ", "[ .-]?") + _NIR_KEY, needs_label=True),
    # Four groups among more of the same are a row of numbers.
    _shape(Kind.CARD, rf"(?<!\b\d{{4}} ){_CARD_IN_FOURS}(?! \d{{4}}\b)", needs_label=False),
    _shape(Kind.CARD, _CARD_IN_THREE_PARTS, needs_label=False),
    _shape(Kind.CARD, rf"{_CARD_IN_FOURS}(?P=gap)\d{{3}}", needs_label=True),
    _shape(Kind.CARD, rf"{_CARD_IN_FOURS}|[2-6]\d{{12,18}}", needs_label=True),
    _shape(Kind.SSN, r"\d{3}(?P<gap>[ .-]?)\d\d(?P=gap)\d{4}", needs_label=True),
    _shape(Kind.PHONE, r"\+[1-9]\d{0,2}(?:[ .()-]{1,2}\d{1,5}){3,6}", needs_label=False),
    _shape(Kind.PHONE, r"(?<=[\"'])\+[1-9]\d{10,12}(?=[\"'])", needs_label=False),
    _shape(Kind.PHONE, r"(?<!\d )0[1-9](?:[ .-]\d\d){4}(?! \d)", needs_label=False),
    _shape(Kind.PHONE, r"\([2-9]\d\d\) ?[2-9]\d\d[ .-]\d{4}", needs_label=False),
    _shape(Kind.PHONE, r"[+0]\d(?:[ .-]?\d){8,12}", needs_label=True),
    _shape(Kind.PHONE, r"(?:1-)?[2-9]\d\d[ .-]?[2-9]\d\d[ .-]?\d{4}", needs_label=True),
)


def candidates(text: str) -> Iterator[Candidate]:
    """Yield every reading of the numbers in a text. The same digits may have several."""
    for stretch in _STRETCH.finditer(text):
        start, end = max(0, stretch.start() - _MARGIN), stretch.end() + 4 * _MARGIN
        for kind, pattern, needs_label in _SHAPES:
            for match in pattern.finditer(text, start, end):
                if match.end() <= stretch.end() and _VALIDATORS[kind](compact(match.group())):
                    yield Candidate(kind, *match.span(), needs_label, blocks=kind is not Kind.PHONE)


def has_iban_check_digits(iban: str) -> bool:
    rotated = iban[4:] + iban[:4]
    return int("".join(str(int(character, 36)) for character in rotated)) % 97 == 1


def ibans(text: str) -> Iterator[Candidate]:
    for check_digits in _CHECK_DIGITS.finditer(text):
        start = check_digits.start() - 2
        pattern = _ACCOUNTS.get(text[start : start + 2].upper())
        account = pattern.match(text, check_digits.end()) if pattern else None
        if account is None:
            continue
        value = text[start : account.end()]
        if _is_iban(compact(value).upper()):
            yield Candidate(Kind.IBAN, start, account.end(), needs_label=not value.isupper())


def _is_iban(iban: str) -> bool:
    return (
        has_iban_check_digits(iban)
        and iban not in sample_values.IBANS
        and not sample_values.IBAN_FAMILIES.fullmatch(iban)
        and not sample_values.has_sequence(iban)
    )
