"""What a detector hands to the policy."""

from dataclasses import dataclass
from enum import Enum, auto


class Evidence(Enum):
    """How sure a detector is. The policy turns this into a severity."""

    FORMAT = auto()
    """A provider's own format: blocks wherever it is."""
    LIKELY = auto()
    """A heuristic: blocks, except in tests, docs and examples."""
    DOUBTFUL = auto()
    """As often harmless as not: only advice, and not reported in tests, docs and examples."""


@dataclass(frozen=True)
class Candidate:
    rule: str
    kind: str
    start: int
    end: int
    evidence: Evidence
