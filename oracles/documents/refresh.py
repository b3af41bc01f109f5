"""Run a command that may rewrite the managed sections of notes, and undo its other edits."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from oracles.core.errors import OraclesError
from oracles.documents import managed_sections
from oracles.documents.collection import Library
from oracles.documents.document import Document, is_markdown
from oracles.state.cache import digest
from oracles.system import dirs, files, locks, process, safe_write
from oracles.system.deadline import Deadline


@dataclass(frozen=True)
class Refreshed:
    updated: list[str] = field(default_factory=list)
    restored: dict[str, str] = field(default_factory=dict)
    """What the command had done to each restored note."""
    problems: list[str] = field(default_factory=list)


def guarded(command: Callable[[Path], None], library: Library, env: Mapping[str, str]) -> Refreshed:
    """Run `command` and, however it ends, revert what it should not have changed.

    `command` is given a file in which to write the id of its process group.
    """
    # Lock by vault, since several work trees may share its notes.
    root, name = library.root, f"refresh-{digest(str(library.vault))}"
    backups = dirs.data(env) / "originals" / name
    with locks.acquire_any([name], env, Deadline()):
        _clear_old_backups(backups)
        before = _notes(library)
        links = {path: os.readlink(path) for path in _lineage(root, before) if path.is_symlink()}
        try:
            dirs.private(dirs.data(env))
            dirs.private(backups)
            copies = [_save(old.data, backups, str(root / path)) for path, old in before.items()]
            _sync(backups, copies)
        except (OraclesError, OSError) as error:
            shutil.rmtree(backups, ignore_errors=True)
            raise OraclesError(f"the notes could not be saved, so nothing ran: {error}") from error
        rejected = dirs.data(env) / "rejected" / f"{root.name}-{time.time_ns()}"
        result, failures = Refreshed(), []
        try:
            command(backups / "pid")
        except OraclesError as error:
            result.problems.append(str(error))
        finally:
            # Symlinks last, so that their targets are restored by then.
            for path in sorted(before, key=lambda path: root / path in links):
                try:
                    moved = _move_obstacle(root / path, links)
                    _restore(path, before[path], root, rejected, result)
                    if moved:
                        result.restored[path] = f"replaced; the rejected version is in {moved}"
                except (OraclesError, OSError) as error:
                    copy = f"{backups}{root / path}"
                    failures.append(f"{path} was not restored ({error}); its original is {copy}")
            if not failures:
                _sync(root, before)
                shutil.rmtree(backups, ignore_errors=True)
        result.problems.extend(failures)
    return result


def _clear_old_backups(backups: Path) -> None:
    """Remove the backups that an unfinished run left, or raise if they may be needed.

    Never restore from them: the user's edits since then look like the command's.
    """
    reasons = []
    group = files.text_or_empty(backups / "pid").strip()
    if group.isdecimal() and process.megabytes_by_group().get(int(group)):
        reasons.append(f"its command is still running, as process group {group}")
    for copy in sorted(backups.rglob("*")):
        if is_markdown(copy.name) and copy.is_file():
            file = "/" / copy.relative_to(backups)
            old, new = (Document(file.name, _text(path)) for path in (copy, file))
            is_unreadable = files.size(copy) and not old.text
            if is_unreadable or managed_sections.first_unmanaged_change(old, new) is not None:
                reasons.append(f"{file} differs from its original, {copy}")
    if reasons:
        hint = f"Copy back what you need, delete {backups} and run this again."
        raise OraclesError("\n".join(["an earlier refresh did not finish:", *reasons, hint]))
    shutil.rmtree(backups, ignore_errors=True)


def _notes(library: Library) -> dict[str, files.Content]:
    notes = {}
    for path in library.markdown:
        file = library.root / path
        if library.holds(file) and (content := _read(file)):
            note = Document(path, content.text, library.vocabulary)
            if note.is_human_owned or library.steers(note) or managed_sections.regions(note):
                notes[path] = notes[library.name(file.resolve())] = content
    return notes


def _read(file: Path) -> files.Content | None:
    """Read a note of any size. The user is waiting for this, not a hook."""
    try:
        data = files.head(file, files.size(file) + 1)
        return None if data is None else files.decode(data, limit=sys.maxsize)
    except files.UnreadableError:
        return None


def _text(file: Path) -> str:
    content = _read(file)
    return content.text if content else ""


def _move_obstacle(file: Path, links: Mapping[Path, str]) -> Path | None:
    """Move aside a new symlink or wrong file type that replaced a note or one of its folders."""
    for part in (*reversed(file.parents), file):
        fits = part.is_file() if part == file else part.is_dir()
        is_new_link = part.is_symlink() and os.readlink(part) != links.get(part)
        if is_new_link or (part.exists() and not fits):
            return part.rename(f"{part}.rejected-{time.time_ns()}")
    return None


def _restore(path: str, old: files.Content, root: Path, rejected: Path, result: Refreshed) -> None:
    file = root / path
    data = file.read_bytes() if file.exists() else None
    if data == old.data:
        return
    try:
        text = files.decode(data or b"", limit=sys.maxsize).text
    except files.UnreadableError:
        text = ""
    original, current = Document(path, old.text), Document(path, text)
    allowed = text = current.text
    if managed_sections.first_unmanaged_change(original, current) is not None:
        allowed = managed_sections.merge(original, current)
    if allowed != original.text:
        result.updated.append(path)
    damage = "deleted"
    if allowed != text and data is not None:
        damage = "changed outside its managed sections; that version "
        try:
            damage += f"is in {_save(data, rejected, path)}"
        except (OraclesError, OSError) as error:
            damage += f"could not be kept ({error})"
    # Preserve the user's line endings and encoding too.
    wanted = old.data if allowed == original.text else old.encode_or_widen(allowed)
    if wanted != data:
        safe_write.make_parents(file)
        safe_write.replace(file, wanted, expected=data)
    if allowed != text:
        result.restored[path] = damage


def _save(data: bytes, folder: Path, path: str) -> Path:
    copy = folder / path.lstrip("/")
    dirs.private(folder)
    safe_write.make_parents(copy)
    safe_write.replace(copy, data, expected=None, mode=0o600)
    return copy


def _lineage(root: Path, paths: Iterable[str | Path]) -> set[Path]:
    """Return the paths and all the folders above them."""
    return {part for path in paths for part in (root / path, *(root / path).parents)}


def _sync(root: Path, paths: Iterable[str | Path]) -> None:
    """Flush files and their folders to disk, where the file system allows it."""
    for part in _lineage(root, paths):
        with suppress(OSError):
            descriptor = os.open(part, os.O_RDONLY | os.O_NONBLOCK)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
