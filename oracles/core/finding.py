"""What an oracle finds, and how its run ended."""

from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from typing import Any

from oracles.core.span import Span

_RENAMED_FIELDS = {
    "place": "span",
    "due": "min_tempo",
    "blinding": "is_parse_error",
    "disclosed": "notify_user",
    "urgent": "notify_at_once",
}
"""Version 0.1.0 stored findings under these names, and a session may span an upgrade."""


class Severity(StrEnum):
    BLOCK = "block"
    ADVISE = "advise"


class Basis(StrEnum):
    """What a finding rests on."""

    PROOF = "proof"
    """It is certain: a provider's token, a private key, a file that its own parser refuses."""
    PROJECT = "project"
    """The project's own tool, test or rule says so."""
    GUESS = "guess"
    """It is our heuristic or our taste."""


class Tempo(IntEnum):
    """When an oracle runs. Each tempo includes the ones before it."""

    WRITE = 1
    EDIT = 2
    STOP = 3


@dataclass(frozen=True)
class Habit:
    """What a finding does that may be usual in a project. Its precedents have an equal one."""

    kind: str
    reason: str
    """Tells the user why the finding gave way."""
    needed: int
    """How many precedents make it a habit."""
    files: tuple[str, ...] = ()
    """Git pathspecs of where to look for them. Without any, only the finding's own file counts."""
    pattern: str = field(default="", compare=False)
    """What the line of each precedent matches, in any case. Both git and Python read it."""

    @classmethod
    def usual(cls, kind: str, files: tuple[str, ...], pattern: str) -> "Habit":
        """Describe something that is a habit once the project has it in three places."""
        return cls(kind, "as is usual here", 3, files, pattern)


@dataclass(frozen=True)
class Finding:
    oracle: str
    rule: str
    path: str
    """Empty if it is about no file, as when a command fails without naming one."""
    span: Span
    message: str
    remedy: str = ""
    severity: Severity = Severity.BLOCK
    min_tempo: Tempo = Tempo.WRITE
    """The earliest tempo that reports it: an unused import is normal in half-finished work."""
    is_parse_error: bool = False
    """The text does not parse, so the oracle may have missed anything else in it."""
    identity: str = ""
    """Distinguishes findings with the same message, such as two tokens. Never shown."""
    notify_user: bool = False
    """The user sees it at the end of the turn, whether or not it blocks."""
    notify_at_once: bool = False
    """The user also sees it at once, since the hook at the end of the turn may no longer run."""
    is_remark: bool = False
    """With `notify_user`: it tells of the project, such as a flaky test, and not of tampering."""
    silences: str = ""
    """For a weakened config: the rule, or the group of rules, that it no longer enforces."""
    is_question: bool = False
    """The agent is asked once, and any answer is accepted."""
    basis: Basis = Basis.PROJECT
    """The engine replaces this default with the oracle's own."""
    needs_install: bool = False
    """Running the package manager fixes it, and any other such finding of its language."""
    commit: str = ""
    """If set, it is in this commit's version of the file, which may differ from today's."""
    habit: Habit | None = field(default=None, compare=False)
    """It gives way if the project has this habit. The engine decides that before it is stored."""

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> "Finding":
        """Rebuild a finding from the JSON form of `dataclasses.asdict`."""
        fields = {_RENAMED_FIELDS.get(name, name): value for name, value in fields.items()}
        fields.pop("habit", None)
        fields["span"] = Span(**fields["span"])
        fields["min_tempo"] = Tempo(fields["min_tempo"])
        fields["severity"] = Severity(fields["severity"])
        default = Basis.PROOF if fields.pop("is_certain", False) else Basis.PROJECT
        fields["basis"] = Basis(fields.get("basis", default))
        return cls(**fields)

    @property
    def blocks(self) -> bool:
        return self.severity is Severity.BLOCK

    @property
    def is_guess(self) -> bool:
        """It stops the agent once, and is then shown to the user."""
        return self.blocks and self.basis is Basis.GUESS and not self.is_question


class Status(StrEnum):
    RAN = "ran"
    SKIPPED = "skipped"
    FAILED = "failed"


@dataclass(frozen=True)
class Outcome:
    oracle: str
    status: Status
    reason: str | None = None
    ms: int = 0
    deferred: bool = False
    """It was skipped because it missed the edit budget, and will run at the end of the turn."""
    agent_can_fix: bool = False
    """It was skipped until someone runs the command that `reason` names, as an agent may."""


@dataclass(frozen=True)
class Verdict:
    """The new findings in some changes, and how each oracle's run ended."""

    findings: tuple[Finding, ...] = ()
    outcomes: tuple[Outcome, ...] = ()

    def __add__(self, other: "Verdict") -> "Verdict":
        return Verdict(self.findings + other.findings, self.outcomes + other.outcomes)

    @property
    def blocks(self) -> bool:
        return any(finding.blocks for finding in self.findings)

    @property
    def gaps(self) -> list[Outcome]:
        """The runs that were skipped or failed, even in part, and may have missed findings."""
        return [outcome for outcome in self.outcomes if outcome.status is not Status.RAN]

    @property
    def incomplete_oracles(self) -> set[str]:
        return {outcome.oracle for outcome in self.gaps}

    @property
    def failed(self) -> bool:
        return any(outcome.status is Status.FAILED for outcome in self.outcomes)
