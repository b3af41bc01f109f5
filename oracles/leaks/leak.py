"""A leak, as the finders of this package return it, and how it is reported."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from oracles.core.change import Source
from oracles.core.finding import Finding, Severity
from oracles.core.span import LineIndex


@dataclass(frozen=True)
class Leak:
    """Something at `text[start:end]` that should not be there. It never holds the value."""

    rule: str
    """A stable id that a config can ignore, such as `github-token`."""
    kind: str
    """The name shown to users, such as "GitHub token"."""
    start: int
    end: int
    blocks: bool = True
    """False if it is only advice."""
    is_certain: bool = False
    """It is a provider's token or a private key, rather than a value that looks like a secret."""


def as_findings(
    oracle: str, leaks: Sequence[Leak], source: Source, remedy: str
) -> Iterator[tuple[Leak, Finding]]:
    index = LineIndex(source.text if leaks else "")
    for leak in leaks:
        span, message = index.span(leak.start, leak.end), leak.kind[:1].upper() + leak.kind[1:]
        severity = Severity.BLOCK if leak.blocks else Severity.ADVISE
        yield leak, Finding(oracle, leak.rule, source.path, span, message, remedy, severity)


def merge_ranges(ranges: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """Sort the ranges, and merge those that overlap."""
    kept: list[tuple[int, int]] = []
    for start, end in sorted(ranges):
        if kept and start < kept[-1][1]:
            kept[-1] = (kept[-1][0], max(end, kept[-1][1]))
        else:
            kept.append((start, end))
    return kept


def fingerprint(value: str) -> str:
    """Return the id by which a config allows a value. Users store these: never change it."""
    return hashlib.sha256(value.encode("utf-8", "surrogatepass")).hexdigest()[:16]
