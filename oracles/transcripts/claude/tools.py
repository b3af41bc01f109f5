"""Works out what a finished tool call showed of a file, or did to it."""

import os
import re

from oracles.core.change import replace_lone_surrogates
from oracles.system import files
from oracles.transcripts.claude.rows import MALFORMED, string
from oracles.transcripts.events import FileRead, FileWrite, ShellRun, ToolResult

_NUMBERED = re.compile(r"^ *(\d{1,9})[\t→](.*)$", re.MULTILINE)
_SURELY_UNCUT_CHARS = 25_000
_SURELY_UNCUT_LINES = 2000
_STALE = "modified on disk"
_CREATED = "File created successfully"
"""A subagent's results have no details, only these words."""

Effect = FileRead | FileWrite | ShellRun


def effect(result: ToolResult) -> Effect | None:
    """Return what the call did. Raise `ValueError` for a call of a shape that we do not know."""
    name, fields = result.call.name, result.call.input
    try:
        if name == "Bash" and not result.is_denied:
            return ShellRun(string(fields["command"]), result.folder)
        if name == "Read" and not result.is_error:
            return _read(result)
        if name in ("Edit", "Write", "NotebookEdit", "MultiEdit") and not result.is_error:
            return _write(result)
    except MALFORMED as error:
        raise ValueError from error
    return None


def _read(result: ToolResult) -> FileRead:
    text = _text(result.text)
    lines = {int(number): line for number, line in _NUMBERED.findall(text)}
    length = result.details.get("file", {}).get("totalLines")
    is_short = len(text) < _SURELY_UNCUT_CHARS and len(lines) < _SURELY_UNCUT_LINES
    if length is None and is_short and 1 in lines and "limit" not in result.call.input:
        length = len(lines)
    return FileRead(_file(result), lines, length)


def _write(result: ToolResult) -> FileWrite:
    name, fields, details = result.call.name, result.call.input, result.details
    file = _file(result)
    original = details.get("originalFile", details.get("original_file"))
    before = None if original is None else _text(original)
    is_stale = _STALE in result.text
    if name == "NotebookEdit":
        return FileWrite(file, _text(details["updated_file"]), before=before)
    if name == "Write":
        creates = details.get("type") == "create" or result.text.startswith(_CREATED)
        new = _text(fields["content"])
        return FileWrite(file, new, before=before, creates=creates, is_stale=is_stale)
    # The details have the strings as they matched, which may be with curly quotes.
    old = _text(details.get("oldString", fields["old_string"]))
    new = _text(details.get("newString", fields["new_string"]))
    if not old:
        return FileWrite(file, new, creates=True)
    return FileWrite(file, new, old, bool(fields.get("replace_all")), before, is_stale=is_stale)


def _file(result: ToolResult) -> str:
    return os.path.normpath(os.path.join(result.folder, result.call.subject))


def _text(value: object) -> str:
    return files.normalise(replace_lone_surrogates(string(value)))
