"""Works out what a call of Edit, Write or NotebookEdit does to its file."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from oracles.core.change import replace_lone_surrogates
from oracles.hosts.payload_fields import PayloadError, required_text
from oracles.session.events import Write
from oracles.system import files

PATH_KEYS = {"Edit": "file_path", "Write": "file_path", "NotebookEdit": "notebook_path"}
_STRAIGHT = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


def target(tool: str, call: Mapping[str, Any], cwd: Path) -> Path:
    """Return the file that the tool writes, behind any symlinks."""
    name = call.get(PATH_KEYS[tool])
    if not isinstance(name, str) or not name or "\0" in name:
        raise PayloadError(f"has no `{PATH_KEYS[tool]}`")
    return Path(os.path.realpath(cwd / replace_lone_surrogates(name)))


def proposed(tool: str, file: Path, call: Mapping[str, Any]) -> Write:
    """Apply the call to the file's text. If it does not apply, return only the replaced part."""
    content = files.read_or_none(file)
    now = content.text if content else None
    if tool == "Write":
        return Write(file, now, required_text(call, "content"))
    if tool == "NotebookEdit":
        return Write(file, *_with_cell(now, call))

    old, new = required_text(call, "old_string"), required_text(call, "new_string")
    if not old:
        return Write(file, now, new)
    if now and old not in now:
        # Claude Code lets a straight quote match a curly one.
        start = now.translate(_STRAIGHT).find(old.translate(_STRAIGHT))
        if start >= 0:
            old = now[start : start + len(old)]
    if now is None or old not in now:
        return Write(file, old, new)
    return Write(file, now, now.replace(old, new, -1 if call.get("replace_all") else 1))


def made(tool: str, file: Path, result: Mapping[str, Any]) -> Write:
    """Read the file's earlier text from the tool's result."""
    if tool == "NotebookEdit":
        return Write(file, required_text(result, "original_file"))
    if result.get("type") == "create":
        return Write(file, None)
    if result.get("type") == "update" and result.get("originalFile", "") is None:
        # Claude Code leaves out a text of many megabytes.
        return Write(file, None, unread=files.TOO_LARGE)
    return Write(file, required_text(result, "originalFile") or None)


def _with_cell(now: str | None, call: Mapping[str, Any]) -> tuple[str | None, str]:
    mode = call.get("edit_mode") or "replace"
    source = "" if mode == "delete" else required_text(call, "new_source")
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
