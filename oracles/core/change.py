"""A file's text, and a change to it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath


@dataclass(frozen=True)
class Source:
    """One version of a file: decoded, with LF line ends and no BOM."""

    path: str
    """Relative to the project root, with forward slashes."""
    text: str

    @cached_property
    def suffix(self) -> str:
        return PurePosixPath(self.path).suffix.lower()

    @cached_property
    def lines(self) -> list[str]:
        # Not `splitlines`: a form feed or U+2028 ends no line for the tools that we wrap.
        return self.text.split("\n")


def replace_lone_surrogates(text: str) -> str:
    """With U+FFFD for half a surrogate pair, which an escape can spell and UTF-8 cannot."""
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def text_of(source: Source | None) -> str | None:
    return source.text if source else None


@dataclass(frozen=True)
class Change:
    """A file before and after. It was created, deleted or renamed if a side is absent or differs
    in its path."""

    before: Source | None
    after: Source | None
    first: Source | None
    """The file before the agent first touched it."""

    @classmethod
    def between(cls, before: Source | None, after: Source | None) -> "Change":
        """A change with no earlier history."""
        return cls(before, after, first=before)

    @property
    def path(self) -> str:
        """Where the file is, or was if it has been deleted."""
        known = self.after or self.before
        assert known
        return known.path


def paths_of(changes: Iterable[Change]) -> list[str]:
    """Each path on either side, once: a renamed file has two."""
    sides = (side for change in changes for side in (change.after, change.before))
    return list(dict.fromkeys(side.path for side in sides if side))


@dataclass(frozen=True)
class Unread:
    """A changed file whose text could not be had."""

    path: str
    reason: str
    binary: bool = False
