"""What a transcript says has happened. The texts are raw: `safe_text` prepares one for a reader."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple


class Tokens(NamedTuple):
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0

    def plus(self, other: "Tokens") -> "Tokens":
        return Tokens(*map(int.__add__, self, other))

    def minus(self, other: "Tokens") -> "Tokens":
        return Tokens(*map(int.__sub__, self, other))

    def largest(self, other: "Tokens") -> "Tokens":
        return Tokens(*map(max, self, other))


@dataclass(frozen=True)
class Prompt:
    text: str
    is_command: bool = False
    """It is a slash command, which may be meant for the client and not for the model."""


@dataclass(frozen=True)
class Reply:
    """Part of a model's reply. Each part repeats the reply's id, and its usage so far."""

    id: str
    model: str
    """Empty for a call that the client made for itself, such as a compaction."""
    tokens: Tokens
    answer: str = ""
    """The words with which it ends a turn."""


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    subject: str
    """Its file, command, pattern or task."""
    input: Mapping[str, Any]
    starts_subagent: bool = False


@dataclass(frozen=True)
class ToolResult:
    call: ToolCall
    text: str
    is_error: bool
    is_denied: bool
    details: Mapping[str, Any]
    folder: str
    """Where the call started."""


@dataclass(frozen=True)
class Compaction:
    is_manual: bool
    tokens_before: int
    tokens_after: int


@dataclass(frozen=True)
class Feedback:
    """Something that one of our hooks said. It is empty if the hook only ran."""

    text: str = ""
    to_user: bool = False


@dataclass(frozen=True)
class Failure:
    """A request to the model, or anybody's hook, failed."""

    name: str
    text: str
    is_hook: bool = False


@dataclass(frozen=True)
class Exit:
    """The client's own totals as it exits. They cover all the session's runs so far."""

    tokens: Tokens
    dollars: float | None


@dataclass(frozen=True)
class UnreadRow:
    reason: Literal["unknown", "broken"]


Event = Prompt | Reply | ToolCall | ToolResult | Compaction | Feedback | Failure | Exit | UnreadRow


class Entry(NamedTuple):
    at: float
    """Seconds since the epoch. It never steps back, as the client's timestamps do at times."""
    agent: str
    """The subagent's name, or empty for the main agent."""
    event: Event


@dataclass(frozen=True)
class FileRead:
    file: str
    lines: Mapping[int, str]
    """The lines that the agent was shown, by number."""
    length: int | None
    """How many lines the file had, if that is known."""


@dataclass(frozen=True)
class FileWrite:
    file: str
    new: str
    old: str | None = None
    """The part that `new` replaced. `None` if `new` is the whole file."""
    everywhere: bool = False
    before: str | None = None
    """The file's earlier text, if the transcript has it."""
    creates: bool = False
    is_stale: bool = False
    """The file had changed since the agent last saw it."""


@dataclass(frozen=True)
class ShellRun:
    command: str
    folder: str
