"""The texts on either side of a call to Edit, Write or NotebookEdit."""

import json
from collections.abc import Mapping
from typing import Any

from oracles.core.change import whole
from oracles.hosts.claude.payload import Payload, text
from oracles.system import files

_STRAIGHT = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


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
    return now, whole(written)


def _cell_index(cells: list[dict[str, Any]], cell_id: str | None) -> int:
    if not cell_id:
        return -1
    ids = [cell.get("id") for cell in cells]
    # In a notebook without ids, the host calls the cells `cell-0`, `cell-1` and so on.
    return ids.index(cell_id) if cell_id in ids else int(cell_id.removeprefix("cell-"))
