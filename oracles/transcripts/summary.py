"""Reads a session's transcript once, as a stream, and sums it up."""

from collections import Counter
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass

from oracles.state.finding_log import Resolution
from oracles.state.session_state import SessionState
from oracles.transcripts.catches import Catch, Catches
from oracles.transcripts.claude.store import Advance, Transcript
from oracles.transcripts.events import (
    Compaction,
    Entry,
    Exit,
    Feedback,
    Prompt,
    Reply,
    ToolCall,
    UnreadRow,
)
from oracles.transcripts.safe_text import safe
from oracles.transcripts.timeline import Timeline
from oracles.transcripts.usage import Meter, Usage

_LONG_WAIT_SECONDS = 1800


@dataclass(frozen=True)
class Session:
    """All its texts are safe to print."""

    id: str
    folder: str
    branch: str
    forked_from: str
    first_prompt: str
    stretches: list[tuple[float, float]]
    """When it started and ended, with a new pair after each long wait for the user."""
    seconds: float
    """The time at work, without the waits for the user's next prompt."""
    models: list[str]
    usage: Usage
    tools: Counter[str]
    counts: Counter[str]
    """How many `prompts`, `subagents` and `compactions` it had."""
    unread: Counter[str]
    """How many rows were `unknown`, and how many `broken`."""
    had_hooks: bool
    catches: list[Catch]

    @property
    def short_id(self) -> str:
        return self.id[:8]

    @property
    def started(self) -> float:
        return self.stretches[0][0]

    @property
    def ended(self) -> float:
        return self.stretches[-1][1]

    @property
    def caught(self) -> int:
        return sum(catch.blocks for catch in self.catches)

    @property
    def left(self) -> int:
        return sum(catch.blocks and catch.resolution is Resolution.LEFT for catch in self.catches)

    @property
    def left_at_least(self) -> bool:
        return any(catch.blocks and catch.resolution is None for catch in self.catches)


def read(
    transcript: Transcript,
    env: Mapping[str, str],
    advance: Advance,
    timeline: Timeline | None = None,
) -> Session:
    """Sum up a session. With a `timeline`, also record each of its steps there."""
    tally = _Tally(timeline, is_fork=bool(transcript.opening.forked_from))
    for entry in transcript.entries(advance):
        tally.add(entry)
    # The hooks file their records under this spelling of the id.
    with closing(SessionState(ascii(transcript.id), env)) as state:
        catches = tally.catches.joined_with(state.findings.all())
        had_hooks = tally.had_hooks or bool(catches or state.ledger.roots())
    if timeline:
        timeline.add_catches(catches)
    modified = transcript.file.stat().st_mtime
    return Session(
        id=safe(transcript.id),
        folder=safe(str(transcript.folder or "")),
        branch=safe(transcript.opening.branch),
        forked_from=safe(transcript.opening.forked_from),
        first_prompt=safe(tally.first_prompt.text if tally.first_prompt else ""),
        stretches=tally.stretches or [(modified, modified)],
        seconds=round(tally.seconds, 3),
        models=[safe(model) for model in tally.models if model],
        usage=tally.meter.usage(),
        tools=_with_safe_names(tally.tools),
        counts=tally.counts,
        unread=tally.unread,
        had_hooks=had_hooks,
        catches=catches,
    )


class _Tally:
    def __init__(self, timeline: Timeline | None, *, is_fork: bool) -> None:
        self.meter = Meter()
        self.catches = Catches()
        self.models: dict[str, None] = {}
        self.tools: Counter[str] = Counter()
        self.counts = Counter(prompts=0, subagents=0, compactions=0)
        self.unread = Counter(unknown=0, broken=0)
        self.first_prompt: Prompt | None = None
        self.had_hooks = False
        self.stretches: list[tuple[float, float]] = []
        self.seconds = 0.0
        self._is_running = False
        self._is_fork = is_fork
        self._timeline = timeline

    def add(self, entry: Entry) -> None:
        self._move_clock(entry)
        match event := entry.event:
            case UnreadRow():
                self.unread[event.reason] += 1
            case Exit() if not self._is_fork:
                # A fork's totals include its parent's.
                self.meter.note_exit(event)
            case Reply():
                self.models[event.model] = None
                added = self.meter.add(event)
                if not entry.agent:
                    self.meter.note_work()
                if self._timeline and any(added):
                    self._timeline.spending.append((self.seconds, added))
            case Prompt():
                self.counts["prompts"] += 1
                if not event.is_command:
                    self.meter.note_work()
                # A command that no model answered, such as /clear, is not what the session is for.
                first = self.first_prompt
                if first is None or (first.is_command and not self.models):
                    self.first_prompt = event
            case ToolCall():
                self.tools[event.name] += 1
                self.counts["subagents"] += event.starts_subagent
            case Compaction():
                self.counts["compactions"] += 1
            case Feedback():
                self.had_hooks = True
                self.catches.add(event, entry.at, entry.agent)
        if self._timeline:
            self._timeline.add(entry, self.seconds)

    def _move_clock(self, entry: Entry) -> None:
        event = entry.event
        if isinstance(event, UnreadRow) or (isinstance(event, Reply) and not event.model):
            return
        by_user = isinstance(event, Prompt) or (isinstance(event, Compaction) and event.is_manual)
        start, latest = self.stretches.pop() if self.stretches else (entry.at, entry.at)
        if self._is_running and not by_user:
            self.seconds += entry.at - latest
        elif entry.at - latest > _LONG_WAIT_SECONDS:
            self.stretches.append((start, latest))
            start = entry.at
        self.stretches.append((start, entry.at))
        self._is_running = not isinstance(event, Exit)


def _with_safe_names(counts: Counter[str]) -> Counter[str]:
    renamed: Counter[str] = Counter()
    for name, count in counts.most_common():
        renamed[safe(name, 80)] += count
    return renamed
