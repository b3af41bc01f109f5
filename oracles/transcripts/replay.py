"""Puts a past session's edits through the oracles, as the hooks would have after each one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from oracles.checks import secrets
from oracles.checks.base import Oracle
from oracles.checks.context import RunContext
from oracles.core.change import Change, Source
from oracles.core.errors import OraclesError
from oracles.core.finding import Finding, Outcome, Tempo, Verdict
from oracles.engine import exclusions
from oracles.engine.replay import able_to_block, as_edit
from oracles.engine.runner import enabled_oracles
from oracles.git import diffs, texts
from oracles.state.finding_log import kind_of
from oracles.system import files
from oracles.transcripts import file_texts, shell_writes
from oracles.transcripts.catalog import Catalog
from oracles.transcripts.claude import tools
from oracles.transcripts.claude.store import Advance, Transcript
from oracles.transcripts.events import (
    Entry,
    Failure,
    FileRead,
    FileWrite,
    ShellRun,
    ToolCall,
    ToolResult,
    UnreadRow,
)
from oracles.transcripts.safe_text import last_line, safe

_NO_TEXT = "the file's earlier text is in neither the transcript nor git"
_BY_SHELL = "a shell command made it"
_OUTSIDE = "the file is outside this project"
_UNKNOWN_SHAPE = "the call is of a kind that this version cannot read"


@dataclass
class Mistake:
    session: str
    at: float
    call: int
    """The number of the tool call that made it, from 1."""
    finding: Finding
    has_line: bool
    """False if it was found in the edit's own text, without the rest of the file."""
    calls_sooner: int = 0
    """The calls that the agent went on to make until it fixed it, or until the session ended."""
    outcome: Literal["fixed", "left", "unknown"] = "left"
    """It is unknown if the file's last change could not be followed."""


@dataclass
class Replayed:
    session: str
    checked: int = 0
    unchecked: Counter[str] = field(default_factory=Counter)
    """How many edits could not be checked in full, by reason."""
    mistakes: list[Mistake] = field(default_factory=list)
    gaps: dict[Outcome, None] = field(default_factory=dict)
    """The oracles that were skipped or failed."""
    failures: Counter[tuple[str, str]] = field(default_factory=Counter)
    """The commands and hooks that failed, each with its last words."""
    unread_rows: int = 0


def replay(
    transcript: Transcript, catalog: Catalog, context: RunContext, advance: Advance
) -> Replayed:
    player = _Player(transcript, catalog, context)
    for entry in transcript.entries(advance):
        player.play(entry)
    return player.finish()


class _Player:
    def __init__(self, transcript: Transcript, catalog: Catalog, context: RunContext) -> None:
        self._transcript, self._catalog = transcript, catalog
        self._context = replace(context, by_agent=True, base=lambda: self._start_commit or "HEAD")
        self._oracles = able_to_block(enabled_oracles(context, Tempo.EDIT), context)
        self._result = Replayed(safe(transcript.id))
        self._texts = file_texts.FileTexts()
        self._first: dict[str, Source | None] = {}
        self._open: defaultdict[str, list[Mistake]] = defaultdict(list)
        self._calls = 0
        self._numbers: dict[str, int] = {}
        self._now = (0.0, 0)
        """The time and the number of the call that is being played."""

    def play(self, entry: Entry) -> None:
        match event := entry.event:
            case ToolCall():
                self._calls += 1
                self._numbers[event.id] = self._calls
            case ToolResult():
                self._now = (entry.at, self._numbers.pop(event.call.id, self._calls))
                self._play_result(event)
            case Failure(is_hook=True):
                self._result.failures[safe(event.name), last_line(event.text)] += 1
            case UnreadRow():
                self._result.unread_rows += 1

    def finish(self) -> Replayed:
        for mistake in self._result.mistakes:
            if mistake.outcome != "fixed":
                mistake.calls_sooner = self._calls - mistake.call
        return self._result

    @cached_property
    def _start_commit(self) -> str | None:
        return self._catalog.start_commit(self._transcript)

    def _committed(self, path: str) -> str | None:
        """Return a file's text in the commit on which the session began."""
        with suppress(OraclesError):
            if (git := self._catalog.git) and self._start_commit:
                versions = diffs.versions_at(git, self._start_commit, [path])
                return next((source.text for source in texts.sources(git, versions)), None)
        return None

    def _play_result(self, result: ToolResult) -> None:
        try:
            effect = tools.effect(result)
        except ValueError:
            self._result.unchecked[_UNKNOWN_SHAPE] += 1
            return
        match effect:
            case FileRead():
                self._texts.note_read(effect)
            case FileWrite():
                self._play_write(effect)
            case ShellRun():
                # The first line is only the exit status.
                if result.is_error and (output := result.text.partition("\n")[2].strip()):
                    self._result.failures[safe(effect.command), last_line(output)] += 1
                for write in shell_writes.find(effect):
                    self._texts.lose(write.file)
                    path = self._catalog.project_path(write.file, self._transcript)
                    if path and not exclusions.is_ignored(path, self._context):
                        self._check_for_secrets(write, path, _BY_SHELL)

    def _play_write(self, write: FileWrite) -> None:
        path = self._catalog.project_path(write.file, self._transcript)
        if not path:
            self._result.unchecked[_OUTSIDE] += 1
            return
        if exclusions.is_ignored(path, self._context):
            return
        sides = self._texts.apply(write, lambda: self._committed(path))
        if sides is None:
            self._check_for_secrets(write, path, _NO_TEXT)
        elif len(sides[1]) > files.SIZE_LIMIT:
            self._result.unchecked[files.TOO_LARGE] += 1
        else:
            before = None if sides[0] is None else Source(path, sides[0])
            first = self._first.setdefault(write.file, before)
            self._check_edit(write.file, Change(before, Source(path, sides[1]), first))

    def _check_edit(self, file: str, change: Change) -> None:
        self._result.checked += 1
        self._note_fixes(file, change)
        verdict = self._run(change, self._oracles)
        self._open[file] += self._note_mistakes(verdict, has_line=True)

    def _check_for_secrets(self, write: FileWrite, path: str, reason: str) -> None:
        """Check what can be checked without the file: a secret is plain in the new text alone."""
        self._result.unchecked[reason] += 1
        for mistake in self._open[write.file]:
            mistake.outcome = "unknown"
        change = Change.between(Source(path, write.old or ""), Source(path, write.new))
        oracles = [oracle for oracle in self._oracles if oracle.name == secrets.ORACLE.name]
        if found := self._note_mistakes(self._run(change, oracles), has_line=False):
            self._open[write.file] += found
            # The next text that we learn has the secret, and must not pass for the original.
            self._first.setdefault(write.file, None)

    def _note_mistakes(self, verdict: Verdict, *, has_line: bool) -> list[Mistake]:
        blocking = (finding for finding in verdict.findings if finding.blocks)
        session = self._result.session
        mistakes = [Mistake(session, *self._now, finding, has_line) for finding in blocking]
        self._result.mistakes += mistakes
        return mistakes

    def _note_fixes(self, file: str, change: Change) -> None:
        """Close the file's mistakes that are gone from all that the session has done to it."""
        names = {mistake.finding.oracle for mistake in self._open[file]}
        if not names:
            return
        oracles = [oracle for oracle in self._oracles if oracle.name in names]
        verdict = self._run(Change.between(change.first, change.after), oracles)
        remaining = Counter(map(kind_of, verdict.findings))
        # A file that does not parse hides its other findings.
        is_hidden = any(finding.is_parse_error for finding in verdict.findings)
        for mistake in self._open[file]:
            kind = kind_of(mistake.finding)
            remaining[kind] -= 1
            is_unsure = is_hidden or mistake.finding.oracle in verdict.incomplete_oracles
            if remaining[kind] >= 0:
                mistake.outcome = "left"
            elif is_unsure:
                mistake.outcome = "unknown"
            else:
                mistake.outcome, mistake.calls_sooner = "fixed", self._now[1] - mistake.call
        self._open[file] = [mistake for mistake in self._open[file] if mistake.outcome != "fixed"]

    def _run(self, change: Change, oracles: Sequence[Oracle]) -> Verdict:
        verdict = as_edit([change], self._context, oracles)
        self._result.gaps |= dict.fromkeys(replace(gap, ms=0) for gap in verdict.gaps)
        return verdict
