"""Dates as people write them, in digits or with an English or French month."""

import re
from contextlib import suppress
from datetime import date

from oracles.documents.markdown import folded

_MONTHS = (
    *("january janvier", "february fevrier", "march mars", "april avril", "may mai", "june juin"),
    *("july juillet", "august aout", "september septembre", "october octobre"),
    *("november novembre", "december decembre"),
)
_ISO = re.compile(r"(\d{4})(?: (\d\d?) (\d\d?)|(\d\d)(\d\d))(?!\d)")
_DIGITS = re.compile(r"(?:le )?(\d\d?) (\d\d?) (\d{4}|\d\d)(?!\d)")
_ORDINAL = r"(?P<day>\d\d?)(?:er|st|nd|rd|th)?"
_WORDED = (
    re.compile(rf"(?:[a-z]+ )?{_ORDINAL} (?P<month>[a-z]{{3,}}) (?P<year>\d{{4}})\b"),
    re.compile(rf"(?:[a-z]+ )?(?P<month>[a-z]{{3,}}) {_ORDINAL} (?P<year>\d{{4}})\b"),
)


def readings(text: str, order: str = "") -> list[date]:
    """Return each day that the text may mean, earliest first. `03/04/2030` has two.

    An `order` of `day-first` or `month-first` leaves one.
    """
    words = folded(text[:100])
    candidates = []
    if match := _ISO.match(words):
        candidates.append((int(match[1]), int(match[2] or match[4]), int(match[3] or match[5])))
    elif match := _DIGITS.match(words):
        first, second, year = map(int, match.groups())
        year += 2000 if year < 100 else 0
        if order != "month-first":
            candidates.append((year, second, first))
        if order != "day-first":
            candidates.append((year, first, second))
    elif match := _WORDED[0].match(words) or _WORDED[1].match(words):
        for month, names in enumerate(_MONTHS, start=1):
            if f" {match['month']}" in f" {names}":
                candidates.append((int(match["year"]), month, int(match["day"])))
    days = set()
    for candidate in candidates:
        with suppress(ValueError):
            days.add(date(*candidate))
    return sorted(days)
