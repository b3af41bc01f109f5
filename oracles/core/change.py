"""A file's text, and a change to it."""

from collections.abc import Iterable, Sequence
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
    """Replace each lone surrogate with U+FFFD. An escape can spell one, but UTF-8 cannot."""
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def text_of(source: Source | None) -> str | None:
    return source.text if source else None


@dataclass(frozen=True)
class Change:
    """A file before and after. A side is None if it was created or deleted; paths may differ."""

    before: Source | None
    after: Source | None
    first: Source | None
    """The file before the agent first touched it."""

    @classmethod
    def between(cls, before: Source | None, after: Source | None) -> "Change":
        """Build a change with no earlier history."""
        return cls(before, after, first=before)

    @property
    def path(self) -> str:
        """The file's current path, or its last one if it was deleted."""
        known = self.after or self.before
        assert known
        return known.path


def paths_of(changes: Iterable[Change]) -> list[str]:
    """List the distinct paths on both sides. A renamed file has two."""
    sides = (side for change in changes for side in (change.after, change.before))
    return list(dict.fromkeys(side.path for side in sides if side))


def undone(changes: Sequence[Change]) -> dict[str, Source | None]:
    """Map each changed path to the file that it held before, or to `None` if it held none."""
    created = {change.path: None for change in changes if change.after}
    return created | {change.before.path: change.before for change in changes if change.before}


@dataclass(frozen=True)
class Unread:
    """A changed file whose text could not be read."""

    path: str
    reason: str
    binary: bool = False
    best_effort: Change | None = None
    """Set if git could not give the earlier text: the change, as if that text had been empty."""
