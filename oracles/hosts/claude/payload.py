"""Claude Code's hook payloads."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from oracles.core.change import replace_lone_surrogates
from oracles.core.errors import OraclesError
from oracles.system import files

FILE_TOOLS = {"Edit": "file_path", "Write": "file_path", "NotebookEdit": "notebook_path"}
"""The tools that write one file, and the key that names it."""
_STRAIGHT = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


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
        return Path(os.path.realpath(self.cwd / replace_lone_surrogates(name)))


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
    folder = os.path.join(
        cwd, replace_lone_surrogates(str(fields.get("cwd") or "")).replace("\0", "")
    )
    return Payload(event, ascii(fields.get("session_id")), Path(os.path.realpath(folder)), fields)


def text(table: Mapping[str, Any], key: str) -> str:
    """A text of the payload, as it reads once it is on the disk."""
    value = table.get(key)
    if not isinstance(value, str):
        raise PayloadError(f"has no `{key}`")
    return files.normalise(replace_lone_surrogates(value))


def _table(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def proposed(payload: Payload) -> tuple[str | None, str]:
    """The file's text now, and as the call would leave it.

    Where the whole cannot be worked out, the replaced and the new part stand in for it.
    """
    content = files.read_or_none(payload.file)
    now, call = content.text if content else None, payload.tool_input

    if payload.tool == "Write":
        return now, text(call, "content")
    if payload.tool == "NotebookEdit":
        return _with_cell(now, call)
    old, new = text(call, "old_string"), text(call, "new_string")
    if not old:
        return now, new
    if now and old not in now:
        # The host lets a straight quote match a curly one.
        start = now.translate(_STRAIGHT).find(old.translate(_STRAIGHT))
        old = now[start : start + len(old)] if start >= 0 else old
    if now is None or old not in now:
        return old, new
    return now, now.replace(old, new, -1 if call.get("replace_all") else 1)


def original(payload: Payload) -> str | None:
    """The file's text before the call, or `None` if the call created it."""
    response = payload.tool_response
    if payload.tool == "NotebookEdit":
        return text(response, "original_file")
    if response.get("type") == "create":
        return None
    if response.get("type") == "update" and response.get("originalFile", "") is None:
        # The host leaves out a text of many megabytes.
        raise files.UnreadableError(files.TOO_LARGE)
    return text(response, "originalFile") or None


def _with_cell(now: str | None, call: Mapping[str, Any]) -> tuple[str | None, str]:
    mode = call.get("edit_mode") or "replace"
    source = "" if mode == "delete" else text(call, "new_source")
    try:
        notebook = json.loads(now or "")
        cells = notebook["cells"]
        index = _cell_index(cells, call.get("cell_id"))
        if mode == "insert":
            cells.insert(index + 1, {"cell_type": call.get("cell_type", "code"), "source": source})
        elif mode == "delete":
            del cells[index]
        else:
            cells[index]["source"] = source
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None, source
    written = json.dumps(notebook, indent=1, ensure_ascii=False)
    if len(written) > files.SIZE_LIMIT:
        return None, source
    return now, replace_lone_surrogates(written)


def _cell_index(cells: list[dict[str, Any]], cell_id: str | None) -> int:
    if not cell_id:
        return -1
    ids = [cell.get("id") for cell in cells]
    # In a notebook without ids, the host calls the cells `cell-0`, `cell-1` and so on.
    return ids.index(cell_id) if cell_id in ids else int(cell_id.removeprefix("cell-"))
