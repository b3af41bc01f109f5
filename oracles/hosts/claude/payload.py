"""Claude Code's hook payloads."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from oracles.core.change import whole
from oracles.core.errors import OraclesError
from oracles.system import files

FILE_TOOLS = {"Edit": "file_path", "Write": "file_path", "NotebookEdit": "notebook_path"}
"""The tools that write one file, and the key that names it."""


class PayloadError(OraclesError):
    def __init__(self, problem: str) -> None:
        super().__init__(f"nothing was checked, as the hook's input {problem}")


@dataclass(frozen=True)
class Payload:
    event: str
    session: str
    cwd: Path
    fields: Mapping[str, Any]

    def text(self, key: str) -> str:
        """Empty if the host left it out."""
        return text(self.fields, key) if isinstance(self.fields.get(key), str) else ""

    @property
    def tool(self) -> str:
        return str(self.fields.get("tool_name", ""))

    @property
    def call(self) -> str:
        """The same before and after one tool call."""
        return ascii(self.fields.get("tool_use_id"))

    @property
    def agent(self) -> str:
        """Tells a session's subagents from one another, and from the main one."""
        return ascii(self.fields.get("agent_id"))

    @property
    def is_from_person(self) -> bool:
        """A wake arrives as a prompt too."""
        return not str(self.fields.get("prompt", "")).lstrip().startswith("<task-notification>")

    @property
    def has_subagents_at_work(self) -> bool:
        tasks = self.fields.get("background_tasks")
        return any(
            task.get("type") == "subagent" and task.get("status") in ("running", "pending")
            for task in map(_table, tasks if isinstance(tasks, list) else [])
        )

    @property
    def tool_input(self) -> Mapping[str, Any]:
        return _table(self.fields.get("tool_input"))

    @property
    def tool_response(self) -> Mapping[str, Any]:
        return _table(self.fields.get("tool_response"))

    @property
    def file(self) -> Path:
        """The file that the tool writes, behind any symlinks."""
        key = FILE_TOOLS[self.tool]
        name = self.tool_input.get(key)
        if not isinstance(name, str) or not name or "\0" in name:
            raise PayloadError(f"has no `{key}`")
        return Path(os.path.realpath(self.cwd / whole(name)))


def parse(data: bytes, cwd: str) -> Payload:
    if not data.strip():
        raise PayloadError("is empty; Claude Code gives it a JSON payload on stdin")
    try:
        fields = json.loads(data.decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError) as error:
        raise PayloadError("is not complete JSON") from error
    event = _table(fields).get("hook_event_name")
    if not isinstance(event, str):
        raise PayloadError("names no event")
    folder = os.path.join(cwd, whole(str(fields.get("cwd") or "")).replace("\0", ""))
    return Payload(event, ascii(fields.get("session_id")), Path(os.path.realpath(folder)), fields)


def text(table: Mapping[str, Any], key: str) -> str:
    """A text of the payload, as it reads once it is on the disk."""
    value = table.get(key)
    if not isinstance(value, str):
        raise PayloadError(f"has no `{key}`")
    return files.normalise(whole(value))


def _table(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}
