"""What can happen in an agent session, in no host's terms, and our response to it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from oracles.core.change import Change, Source


@dataclass(frozen=True)
class Capabilities:
    """The ways in which hosts differ. `session` tests these, and never a host's name."""

    turn_end_seconds: float
    """How long the gate may run before the host would kill it."""
    before_shell_seconds: Callable[[Path], float] = lambda root: 30
    """Looks up how long the host waits for the hook before a command, in a project."""
    upgrade_notice: Callable[[Path], str] = lambda root: ""
    """Says what the hooks miss because a project's settings come from an earlier release."""
    notices_with_wake: bool = True
    """The user sees the notices of a response that wakes the agent."""
    reads_without_wake: bool = True
    """At the end of a turn, the agent can be given a text without being woken."""
    marks_every_wake: bool = True
    """`TurnEnd.follows_wake` can be relied on."""
    gives_earlier_text: bool = True
    """An `AfterWrite` has the text that the file held before."""
    user_rules: Path | None = None
    project_rules: str | None = None
    """Folders of path rules, which the host loads only after the agent has written a file."""


@dataclass(frozen=True, kw_only=True)
class Event:
    """The base of all events. A plain `Event` needs no work."""

    name: str
    """What the host calls it, for the event log."""
    session: str
    cwd: Path
    agent: str = ""
    """Tells a session's subagents from one another, and from the main agent."""
    in_background: bool = False
    can_notify: bool = True
    """The host shows the user this response's notices."""
    may_come_twice: bool = False
    """The host may send the same payload to another of our entries in its settings."""
    gap: str = ""
    """What the host can already tell will not be checked."""


@dataclass(frozen=True, kw_only=True)
class InvalidEvent(Event):
    error: Exception


@dataclass(frozen=True, kw_only=True)
class SessionStart(Event):
    is_new: bool
    is_compacted: bool = False
    is_cleared: bool = False
    """It replaces the session that the same host was in."""
    env_file: Path | None = None
    """A script that the host runs before each shell command."""
    host_pid: str = ""


@dataclass(frozen=True, kw_only=True)
class SessionEnd(Event):
    is_cleared: bool
    host_pid: str = ""


@dataclass(frozen=True, kw_only=True)
class Prompt(Event):
    text: str


@dataclass(frozen=True, kw_only=True)
class RuleLoaded(Event):
    file: Path


@dataclass(frozen=True)
class Write:
    file: Path
    before: str | None
    """`None` for a new file."""
    after: str = ""
    """The proposed text. After the write, the file is read instead."""
    unread: str = ""
    """Why `before` is not known, if it is not."""
    moved_from: Path | None = None
    deletes: bool = False

    def change_in(self, root: Path) -> Change:
        new = str(self.file.relative_to(root))
        old = str(self.moved_from.relative_to(root)) if self.moved_from else new
        before = None if self.before is None else Source(old, self.before)
        return Change.between(before, None if self.deletes else Source(new, self.after))


@dataclass(frozen=True, kw_only=True)
class BeforeWrite(Event):
    writes: tuple[Write, ...]


@dataclass(frozen=True, kw_only=True)
class AfterWrite(Event):
    writes: tuple[Write, ...]


@dataclass(frozen=True, kw_only=True)
class ShellCall(Event):
    """A call that may write any file: of the shell, or of a tool that we know nothing about."""

    call_id: str
    command: str | None
    """`None` for such a tool."""
    arguments: tuple[str, ...] = ()
    """That tool's short arguments, which may be paths."""


@dataclass(frozen=True, kw_only=True)
class BeforeShell(ShellCall):
    pass


@dataclass(frozen=True, kw_only=True)
class AfterShell(ShellCall):
    goes_on: bool = False
    """The command is still running, in the background."""
    seconds: float | None = None
    """How long it ran, without the wait for permission."""


@dataclass(frozen=True, kw_only=True)
class Delegation(Event):
    """The agent hands a task to a subagent, whose own start does not carry it."""

    agent_type: str
    task: str


@dataclass(frozen=True, kw_only=True)
class SubagentStart(Event):
    agent_type: str


@dataclass(frozen=True, kw_only=True)
class TurnEnd(Event):
    runs_gate: bool = True
    """If not, another hook runs it, and this one only reports what is known."""
    last_message: str = ""
    follows_wake: bool = False
    has_background_work: bool = False


@dataclass(frozen=True)
class Response:
    to_agent: str = ""
    blocks: bool = False
    """Denies a pending tool call, fails a finished one, or wakes the agent at Stop."""
    notices: Mapping[str, str] = field(default_factory=dict)
    """Lines for the user, by cause. Each cause is reported once in a session."""
    context: str = ""
    """Background for the agent, never a reason to block."""
    afterwards: tuple[Callable[[], None], ...] = ()
    """Work for the daemon once the host has its reply. It is skipped without a daemon."""
    record: Callable[[], None] = lambda: None
    """Bookkeeping that runs before `afterwards`, also without a daemon."""
    gaps: Mapping[str, str] = field(default_factory=dict)
    """Notices of what could not be checked. Where no user is present, the agent gets them too."""

    def __add__(self, other: "Response") -> "Response":
        return Response(
            "\n\n".join(filter(None, [self.to_agent, other.to_agent])),
            self.blocks or other.blocks,
            {**self.notices, **other.notices},
            "\n\n".join(filter(None, [self.context, other.context])),
            self.afterwards + other.afterwards,
            gaps={**self.gaps, **other.gaps},
        )
