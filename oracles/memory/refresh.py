"""Lets a command rewrite the managed sections of the notes, and nothing else in them."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from oracles.core.errors import OraclesError
from oracles.memory import managed
from oracles.memory.document import Document
from oracles.memory.library import Library
from oracles.system import files, folders


@dataclass(frozen=True)
class Refreshed:
    updated: list[str] = field(default_factory=list)
    restored: dict[str, Path | None] = field(default_factory=dict)
    """With where the rejected version is kept, unless the note had been deleted."""
    problems: list[str] = field(default_factory=list)


def guarded(command: Callable[[], None], library: Library, env: Mapping[str, str]) -> Refreshed:
    """Runs `command`, and however it ends, takes back what it should not have changed."""
    before = _notes(library)
    aside = folders.data(env) / "rejected" / f"{library.root.name}-{time.time_ns()}"
    result = Refreshed()
    try:
        command()
    except OraclesError as error:
        result.problems.append(str(error))
    finally:
        for path, old in before.items():
            try:
                _settle(path, old, library.root, aside, result)
            except (OraclesError, OSError) as error:
                kept = _keep(old.data, aside / "originals", path)
                result.problems.append(f"{path} was not restored ({error}); it was as in {kept}")
    return result


def _notes(library: Library) -> dict[str, files.Content]:
    notes = {}
    for path in library.markdown:
        file = library.root / path
        if library.holds(file) and (content := files.read_or_none(file)):
            note = Document(path, content.text)
            if library.steers(note) or managed.regions(note):
                notes[path] = content
    return notes


def _settle(path: str, old: files.Content, root: Path, aside: Path, result: Refreshed) -> None:
    file = root / path
    data = file.read_bytes() if file.exists() else None
    if data == old.data:
        return
    try:
        text = files.decode(data or b"").text
    except files.UnreadableError:
        text = ""
    was, now = Document(path, old.text), Document(path, text)
    allowed = text if managed.trespass(was, now) is None else managed.merged(was, now)
    if allowed != old.text:
        result.updated.append(path)
    if allowed != text:
        result.restored[path] = None if data is None else _keep(data, aside, path)
    # Line ends and the encoding are the person's too.
    wanted = old.data if allowed == old.text else old.encode_or_widen(allowed)
    if wanted != data:
        files.make_parents(file)
        files.replace(file, wanted, expected=data)


def _keep(data: bytes, aside: Path, path: str) -> Path:
    copy = aside / path.lstrip("/")
    folders.private(aside)
    files.make_parents(copy)
    files.replace(copy, data, expected=None, mode=0o600)
    return copy
