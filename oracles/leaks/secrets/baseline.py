"""Honours the `.secrets.baseline` of a project that already uses detect-secrets.

Only its results are read. Its plugins and filters name code to run, and one of those filters
sends each secret to its provider.
"""

import hashlib
import json
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from oracles.leaks.leak import Leak
from oracles.leaks.secrets import find

# For these kinds detect-secrets hashes only a marker, which every secret of the kind shares.
_MARKER = re.compile(
    r"^gh[pousr](?=_)|^gl[a-z]{2,4}(?=-)|BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?"
    r"|^PuTTY-User-Key-File-2"
)
# Some plugins stop before the end of a long token. This much of it is still unique.
_SHORTEST_UNIQUE_PREFIX = 32
_CONTEXT = 300
_DELIMITERS = ("\"'\n", "\"'\n\t ;")


@dataclass(frozen=True)
class Entry:
    digest: str
    line: int | None
    is_secret: bool
    """An audit found that it is a real secret."""


@dataclass(frozen=True)
class Baseline:
    entries: Mapping[str, tuple[Entry, ...]]
    """By path."""

    def allows(self, path: str, text: str, leak: Leak) -> bool:
        """Check that the baseline lists this leak, and that no audit marked it as real."""
        entries = self.entries.get(path)
        if not entries:
            return False
        digests = {_digest(spelling) for spelling in _spellings(text, leak)}
        listed = [entry for entry in entries if entry.digest in digests]
        by_marker = _listed_by_marker(entries, text, leak)
        if any(entry.is_secret for entry in listed + by_marker):
            return False
        return bool(listed) or (bool(by_marker) and _is_alone(text, leak))


def parse(json_text: str) -> Baseline:
    """Parse a baseline. Raise ValueError with the cause if detect-secrets did not write it."""
    try:
        document = json.loads(json_text)
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"not valid JSON: {error}") from error
    results = document.get("results") if isinstance(document, dict) else None
    if not isinstance(results, dict):
        raise ValueError('no "results" object; `detect-secrets scan` writes one')
    entries = {}
    for path, listed in results.items():
        entries[posixpath.normpath(path.replace("\\", "/"))] = _entries(path, listed)
    return Baseline(entries)


def _entries(path: str, listed: object) -> tuple[Entry, ...]:
    if not isinstance(listed, list):
        raise ValueError(f'the results for "{path}" are not a list')
    entries = []
    for item in listed:
        if not isinstance(item, dict) or not isinstance(item.get("hashed_secret"), str):
            raise ValueError(f'a result for "{path}" has no "hashed_secret"')
        is_secret = bool(item.get("is_secret"))
        entries.append(Entry(item["hashed_secret"], item.get("line_number"), is_secret))
    return tuple(entries)


def _spellings(text: str, leak: Leak) -> Iterator[str]:
    """Yield what a plugin may have hashed: the value, a prefix of it, or the text around it."""
    value = text[leak.start : leak.end]
    yield value
    if leak.rule == "private-key":
        return
    if leak.rule == "jwt":
        yield value[: value.rindex(".") + 1]
        return
    for size in range(_SHORTEST_UNIQUE_PREFIX, min(len(value), _CONTEXT)):
        yield value[:size]
    before = text[max(0, leak.start - _CONTEXT) : leak.start]
    after = text[leak.end : leak.end + _CONTEXT]
    for delimiters in _DELIMITERS:
        split = re.compile(f"[{delimiters}]").split
        yield split(before)[-1] + value + split(after)[0]


def _listed_by_marker(entries: tuple[Entry, ...], text: str, leak: Leak) -> list[Entry]:
    """Find the entries that hash only this leak's marker. Their line must match too."""
    marker = _MARKER.search(text[leak.start : leak.end])
    if marker is None:
        return []
    line = text.count("\n", 0, leak.start) + 1
    return [entry for entry in entries if (entry.digest, entry.line) == (_digest(marker[0]), line)]


def _is_alone(text: str, leak: Leak) -> bool:
    """Check that the file has no other secret of this rule, which could be the listed one."""
    values = {text[other.start : other.end] for other in find(text, "") if other.rule == leak.rule}
    return values <= {text[leak.start : leak.end]}


def _digest(secret: str) -> str:
    return hashlib.sha1(secret.encode("utf-8", "surrogatepass"), usedforsecurity=False).hexdigest()
