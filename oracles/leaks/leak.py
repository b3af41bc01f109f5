"""What the finders of this package return."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Leak:
    """Something at `text[start:end]` that should not be there. It never holds the value."""

    rule: str
    """A stable id that a config can ignore, such as `github-token`."""
    kind: str
    """What a person would call it, such as "GitHub token"."""
    start: int
    end: int
    blocks: bool = True
    """False where it is only worth advice."""
