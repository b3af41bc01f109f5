"""Turns a call of a tool into an event, for any host."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from oracles.core.tables import table
from oracles.hosts import apply_patch
from oracles.hosts.payload_fields import Fields, PayloadError, required_text, target
from oracles.session import events
from oracles.session.events import Write
from oracles.system import files

_MAX_PATH_CHARS = 250
_ABOUT_FILES = re.compile(r"path|file|patch|diff|edit", re.IGNORECASE)
_WRITING = re.compile(r"write|edit|patch|diff|creat|replac|insert|save|content|text", re.IGNORECASE)


@dataclass(frozen=True)
class ToolCall:
    tool: str
    input: Any
    is_over: bool
    """The hook comes after the call."""
    common: Fields
    """The fields of every event."""
    id: object = None

    def text(self, key: str) -> str:
        return required_text(table(self.input), key)

    def file(self, key: str) -> Path:
        return target(table(self.input), key, self.common["cwd"])

    def read(self, file: Path) -> Write:
        """Return a write that leaves the file as it is. After the call its text is of no use."""
        try:
            content = None if self.is_over else files.read(file)
        except files.UnreadableError as error:
            is_binary = isinstance(error, files.BinaryError)
            return Write(file, None, unread="" if is_binary else str(error))
        return Write(file, content.text, content.text) if content else Write(file, None)

    def as_nothing(self) -> events.Event:
        return events.Event(**self.common)

    def as_writes(self, writes: Sequence[Write]) -> events.Event:
        kind = events.AfterWrite if self.is_over else events.BeforeWrite
        return kind(writes=tuple(writes), **self.common)

    def as_new_text(self, file: Path, text: str) -> events.Event:
        return self.as_writes([replace(self.read(file), after=text)])

    def as_replacement(self, file: Path, old: str, new: str, count: int = 1) -> events.Event:
        write = self.read(file)
        if old and old in write.after:
            text = write.after.replace(old, new, count)
        else:
            # The client may match more loosely than we do, so the new lines must still be read.
            known = set(map(str.strip, old.split("\n")))
            added = [line for line in new.split("\n") if line.strip() not in known]
            text = "\n".join([write.after, *added]) if write.after else new
        return self.as_writes([replace(write, after=text)])

    def as_patch(self, patch: str) -> events.Event:
        if self.is_over and not apply_patch.names_a_file(patch):
            raise PayloadError("has a patch that names no file")
        return self.as_writes(apply_patch.writes(patch, self.common["cwd"], self.read))

    def as_command(self, command: str | None, **ending: Any) -> events.Event:
        """Watch the work tree during the call. `ending` has the fields of an `AfterShell`."""
        call = {"call_id": self._call_id(), "command": command, **self.common}
        if command is None:
            texts = (value for value in table(self.input).values() if isinstance(value, str))
            call["arguments"] = tuple(text for text in texts if len(text) < _MAX_PATH_CHARS)
        return events.AfterShell(**call, **ending) if self.is_over else events.BeforeShell(**call)

    def as_unknown(self, *, writes: bool = False) -> events.Event:
        """Watch it like a command. If it is an editing tool, say what that misses."""
        event = self.as_command(None)
        gap = (
            f"this call of {self.tool[:80]} is of a kind that oracles does not know, so what it "
            "writes is checked only once it is on the disk, secrets too; upgrade oracles"
        )
        return replace(event, gap=gap) if writes or self.seems_to_write else event

    @property
    def seems_to_write(self) -> bool:
        words = " ".join([self.tool, *table(self.input)])
        return bool(_ABOUT_FILES.search(words) and _WRITING.search(words))

    def _call_id(self) -> str:
        if self.id is not None:
            return ascii(self.id)
        # Both hooks get the same input. It may hold a secret, so only its hash is stored.
        data = json.dumps([self.tool, self.input, self.common["agent"]], sort_keys=True)
        return hashlib.sha256(data.encode()).hexdigest()
