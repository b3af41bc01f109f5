"""Collects the steps of one session, for `oracles sessions show`."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Literal

from oracles.transcripts.catches import Catch
from oracles.transcripts.events import (
    Compaction,
    Entry,
    Failure,
    Feedback,
    Prompt,
    Reply,
    Tokens,
    ToolCall,
    ToolResult,
)
from oracles.transcripts.safe_text import last_line, safe

Kind = Literal["prompt", "tool", "subagent", "compaction", "finding", "notice", "failure", "answer"]

_MAX_PROSE_CHARS = 1200


@dataclass(slots=True)
class Step:
    """All its texts are safe to print."""

    at: float
    clock: float
    """How long the session had been at work."""
    agent: str
    kind: Kind
    name: str
    text: str
    seconds: float | None = None
    """From a call to its result, hooks included."""
    error: str | None = None
    catch: Catch | None = None
    calls_to_fix: int | None = None


class Timeline:
    def __init__(self, folder: Path | None) -> None:
        self.steps: list[Step] = []
        self.spending: list[tuple[float, Tokens]] = []
        """The tokens of the model's replies, by the session's clock."""
        self._prefix = f"{folder}/"
        self._running: dict[str, Step] = {}

    def add(self, entry: Entry, clock: float) -> None:
        def step(kind: Kind, name: str, text: str) -> Step:
            self.steps.append(Step(entry.at, clock, safe(entry.agent), kind, safe(name), text))
            return self.steps[-1]

        match event := entry.event:
            case Prompt():
                step("prompt", "prompt", safe(event.text, _MAX_PROSE_CHARS))
            case Reply() if event.answer:
                step("answer", "answer", safe(event.answer, _MAX_PROSE_CHARS))
            case ToolCall():
                kind: Kind = "subagent" if event.starts_subagent else "tool"
                subject = safe(event.subject.removeprefix(self._prefix))
                self._running[event.id] = step(kind, event.name, subject)
            case ToolResult() if call := self._running.pop(event.call.id, None):
                call.seconds = round(entry.at - call.at, 3)
                if event.is_error:
                    call.error = "denied" if event.is_denied else last_line(event.text) or "failed"
            case Compaction():
                sizes = f"from {event.tokens_before:,} to {event.tokens_after:,} tokens"
                step("compaction", "compaction", sizes)
            case Feedback(to_user=True):
                text = event.text.removeprefix("oracles: ").replace(":\n", ": ").replace("\n", "; ")
                step("notice", "oracles", safe(text, _MAX_PROSE_CHARS))
            case Failure():
                step("failure", event.name, "").error = safe(event.text) or "failed"

    def add_catches(self, catches: Sequence[Catch]) -> None:
        """Put each finding after the step during which it was reported."""
        times = [step.at for step in self.steps]
        calls = [step.at for step in self.steps if step.kind in ("tool", "subagent")]
        added = []
        for catch in catches:
            clock = 0.0
            if index := bisect_right(times, catch.at):
                previous = self.steps[index - 1]
                clock = previous.clock + catch.at - previous.at
                clock = min([clock, *(step.clock for step in self.steps[index : index + 1])])
            step = Step(catch.at, clock, catch.agent, "finding", catch.rule, catch.message)
            step.catch = catch
            if catch.ended and catch.seconds_to_fix is not None:
                step.calls_to_fix = bisect_right(calls, catch.ended) - bisect_right(calls, catch.at)
            added.append(step)
        self.steps = sorted(self.steps + added, key=attrgetter("at"))
