"""Finds and removes git's conflict markers."""

import re

# Git always labels these. A lone `=======` is not enough: it underlines headings too.
LABELLED = re.compile(r"^(<{7}|\|{7}|>{7}) \S", re.MULTILINE)

_ANY = re.compile(r"^((<{7}|\|{7}|>{7}) .*|={7})\n", re.MULTILINE)


def has_markers(text: str) -> bool:
    return any(sign * 7 in text for sign in "<|>") and bool(LABELLED.search(text))


def strip_markers(text: str) -> str:
    """Remove the markers, keeping both sides of each conflict."""
    return _ANY.sub("", text)
