"""Works out what a call of Edit, Write or NotebookEdit does to its file."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from oracles.core.change import replace_lone_surrogates
from oracles.hosts.payload_fields import required_text
from oracles.session.events import Write
from oracles.system import files

PATH_KEYS = {"Edit": "file_path", "Write": "file_path", "NotebookEdit": "notebook_path"}
_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


def proposed(tool: str, file: Path, tool_input: Mapping[str, Any]) -> Write:
    """Apply the call to the file's text. If it does not apply, return only the replaced part."""
    content = files.read_or_none(file)
    current = content.text if content else None
    if tool == "Write":
        return Write(file, current, required_text(tool_input, "content"))
    if tool == "NotebookEdit":
        return Write(file, *_edit_notebook(current, tool_input))

    old, new = required_text(tool_input, "old_string"), required_text(tool_input, "new_string")
    if not old:
        return Write(file, current, new)
    if current and old not in current:
        # Claude Code lets a straight quote match a curly one.
        start = current.translate(_STRAIGHT_QUOTES).find(old.translate(_STRAIGHT_QUOTES))
        if start >= 0:
            old = current[start : start + len(old)]
    if current is None or old not in current:
        return Write(file, old, new)
    count = -1 if tool_input.get("replace_all") else 1
    return Write(file, current, current.replace(old, new, count))


def completed(tool: str, file: Path, result: Mapping[str, Any]) -> Write:
    """Read the file's earlier text from the tool's result."""
    if tool == "NotebookEdit":
        return Write(file, required_text(result, "original_file"))
    if result.get("type") == "create":
        return Write(file, None)
    if result.get("type") == "update" and result.get("originalFile", "") is None:
        # Claude Code leaves out a text of many megabytes.
        return Write(file, None, unread=files.TOO_LARGE)
    return Write(file, required_text(result, "originalFile") or None)


def _edit_notebook(current: str | None, tool_input: Mapping[str, Any]) -> tuple[str | None, str]:
    mode = tool_input.get("edit_mode") or "replace"
    source = "" if mode == "delete" else required_text(tool_input, "new_source")
    try:
        notebook = json.loads(current or "")
        cells = notebook["cells"]
        index = _cell_index(cells, tool_input.get("cell_id"))
        if mode == "insert":
            cell = {"cell_type": tool_input.get("cell_type", "code"), "source": source}
            cells.insert(index + 1, cell)
        elif mode == "delete":
            del cells[index]
        else:
            cells[index]["source"] = source
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None, source
    written = json.dumps(notebook, indent=1, ensure_ascii=False)
    if len(written) > files.SIZE_LIMIT:
        return None, source
    return current, replace_lone_surrogates(written)


def _cell_index(cells: list[dict[str, Any]], cell_id: str | None) -> int:
    if not cell_id:
        return -1
    ids = [cell.get("id") for cell in cells]
    # In a notebook without ids, the host calls the cells `cell-0`, `cell-1` and so on.
    return ids.index(cell_id) if cell_id in ids else int(cell_id.removeprefix("cell-"))
