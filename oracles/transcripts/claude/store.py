"""Finds Claude Code's transcripts, and streams a session's files as one series of events."""

import heapq
import json
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from operator import attrgetter
from pathlib import Path

from oracles.system import dirs, files
from oracles.transcripts.claude import rows
from oracles.transcripts.events import Entry, Prompt, UnreadRow

_LATEST_COMMIT = re.compile(r"\nRecent commits:\n([0-9a-f]{7,64}) ")
_MAX_OPENING_ROWS = 200
_PROGRESS_BYTES = 1_000_000

Advance = Callable[[int], None]
"""Is told how many more bytes have been read."""


@dataclass(frozen=True)
class Opening:
    """What the rows before a session's first reply say."""

    branch: str = ""
    commit: str = ""
    """The commit that was checked out, shortened."""
    forked_from: str = ""
    offset: int = 0
    """Where its own rows start. A fork begins with copies of its parent's."""


@dataclass(frozen=True)
class Transcript:
    file: Path

    @property
    def id(self) -> str:
        return self.file.stem

    @cached_property
    def folder(self) -> Path | None:
        """Where the session was started. The name of the file's own folder cannot tell."""
        with self.file.open("rb") as stream:
            for row in islice(rows.read(stream), _MAX_OPENING_ROWS):
                cwd = row and row.get("cwd")
                if isinstance(cwd, str) and os.path.isabs(cwd):
                    with suppress(ValueError):
                        return Path(os.path.realpath(cwd))
        return None

    @cached_property
    def opening(self) -> Opening:
        branch = commit = parent = ""
        offset = row_start = 0
        with self.file.open("rb") as stream:
            for row in rows.read(stream):
                with suppress(*rows.MALFORMED):
                    row = row or {}
                    branch = rows.string(row.get("gitBranch")) or branch
                    if row.get("type") == "assistant":
                        if row.get("requestSessionId") in (None, row.get("sessionId")):
                            break
                        parent, offset = rows.string(row["requestSessionId"]), stream.tell()
                    elif parent and _is_prompt(row):
                        offset = row_start
                    elif found := _LATEST_COMMIT.search(row["attachment"]["context"]["gitStatus"]):
                        commit = found[1]
                row_start = stream.tell()
        return Opening(branch, commit, parent, offset)

    @cached_property
    def _side_files(self) -> list[Path]:
        """The files of subagents, and of the client's own calls such as a compaction."""
        found = (self.file.with_suffix("") / "subagents").rglob("*.jsonl*")
        return sorted(filter(os.path.isfile, found))

    @property
    def size(self) -> int:
        return sum(map(files.size, [self.file, *self._side_files]))

    def entries(self, advance: Advance) -> Iterator[Entry]:
        """Stream the events of the agent and its subagents, in the order of time."""
        streams = [_entries(self.file, "", self.opening.offset, advance)]
        names: Counter[str] = Counter()
        for file in sorted(self._side_files, key=_start_of):
            name = _agent_name(file)
            names[name] += 1
            name += f" ({names[name]})" if names[name] > 1 else ""
            streams.append(_entries(file, name, 0, advance))
        merged = heapq.merge(*streams, key=attrgetter("at"))
        return (entry for entry in merged if entry.event is not _WAITING)


def find_all(env: Mapping[str, str]) -> list[Transcript]:
    """List every project's transcripts."""
    home = dirs.expand(env.get("CLAUDE_CONFIG_DIR") or "~/.claude", env, Path())
    found = home.glob("projects/*/*.jsonl")
    # Older clients kept a subagent's file beside the sessions.
    own = (file for file in sorted(found) if not file.name.startswith("agent-"))
    return [Transcript(file) for file in own if os.path.isfile(file)]


_WAITING = UnreadRow("unknown")
"""Holds a file's place in the merge, so that hundreds of subagents' files are not open at once."""


def _entries(file: Path, agent: str, offset: int, advance: Advance) -> Iterator[Entry]:
    at = _start_of(file, offset)
    yield Entry(at, agent, _WAITING)
    translator, counted = rows.Translator(), 0
    with file.open("rb") as stream:
        stream.seek(offset)
        for row in rows.read(stream):
            if events := translator.events(row):
                at = max(at, rows.time_of(row))
            for event in events:
                yield Entry(at, agent, event)
            if stream.tell() - counted > _PROGRESS_BYTES:
                advance(stream.tell() - counted)
                counted = stream.tell()
        advance(stream.tell() - counted)


def _start_of(file: Path, offset: int = 0) -> float:
    with file.open("rb") as stream:
        stream.seek(offset)
        times = map(rows.time_of, islice(rows.read(stream), _MAX_OPENING_ROWS))
        return next(filter(None, times), file.stat().st_mtime)


def _agent_name(file: Path) -> str:
    with suppress(*rows.MALFORMED):
        facts = json.loads(files.text_or_empty(file.with_suffix(".meta.json")))
        return rows.string(facts.get("description") or facts["agentType"])
    return file.stem


def _is_prompt(row: rows.Row) -> bool:
    return any(isinstance(event, Prompt) for event in rows.Translator().events(row))
