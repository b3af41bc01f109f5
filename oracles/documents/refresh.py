"""Lets a command rewrite the managed sections of the notes, and nothing else in them."""

import os
import shutil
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
from oracles.system import dirs, files, locks, process
from oracles.system.deadline import Deadline


@dataclass(frozen=True)
class Refreshed:
    updated: list[str] = field(default_factory=list)
    restored: dict[str, str] = field(default_factory=dict)
    """With what the command had done to each."""
    problems: list[str] = field(default_factory=list)


def guarded(command: Callable[[Path], None], library: Library, env: Mapping[str, str]) -> Refreshed:
    """Runs `command`, and however it ends, takes back what it should not have changed.

    `command` is given a file in which to write the id of its process group.
    """
    # By the vault, since several work trees may share its notes.
    root, name = library.root, f"refresh-{digest(str(library.vault))}"
    saved = dirs.data(env) / "originals" / name
    with locks.one_of([name], env, Deadline()):
        _clear_earlier(saved)
        before = _notes(library)
        links = {part: os.readlink(part) for part in _parts(root, before) if part.is_symlink()}
        try:
            dirs.private(dirs.data(env))
            dirs.private(saved)
            _sync(saved, [_keep(old.data, saved, str(root / path)) for path, old in before.items()])
        except (OraclesError, OSError) as error:
            shutil.rmtree(saved, ignore_errors=True)
            raise OraclesError(f"the notes could not be saved, so nothing ran: {error}") from error
        aside = dirs.data(env) / "rejected" / f"{root.name}-{time.time_ns()}"
        result, failures = Refreshed(), []
        try:
            command(saved / "pid")
        except OraclesError as error:
            result.problems.append(str(error))
        finally:
            # Symlinks last, so that what they lead to is restored by then.
            for path in sorted(before, key=lambda path: root / path in links):
                try:
                    moved = _move_obstacle(root / path, links)
                    _settle(path, before[path], root, aside, result)
                    if moved:
                        result.restored[path] = f"replaced; what stood there is in {moved}"
                except (OraclesError, OSError) as error:
                    copy = f"{saved}{root / path}"
                    failures.append(f"{path} was not restored ({error}); its original is {copy}")
            if not failures:
                _sync(root, before)
                shutil.rmtree(saved, ignore_errors=True)
        result.problems.extend(failures)
    return result


def _clear_earlier(saved: Path) -> None:
    """Removes the originals that an unfinished run left, or raises if they may be needed.

    Nothing is restored from them: what the user has typed since looks like the command's work.
    """
    reasons = []
    group = files.text_or_empty(saved / "pid").strip()
    if group.isdecimal() and process.megabytes_by_group().get(int(group)):
        reasons.append(f"its command is still running, as process group {group}")
    for copy in sorted(saved.rglob("*")):
        if is_markdown(copy.name) and copy.is_file():
            file = "/" / copy.relative_to(saved)
            was, now = (Document(file.name, files.text_or_empty(path)) for path in (copy, file))
            if managed_sections.first_unmanaged_change(was, now) is not None or (
                files.size(copy) and not was.text
            ):
                reasons.append(f"{file} differs from its original, {copy}")
    if reasons:
        hint = f"Copy back what you need, delete {saved} and run this again."
        raise OraclesError("\n".join(["an earlier refresh did not finish:", *reasons, hint]))
    shutil.rmtree(saved, ignore_errors=True)


def _notes(library: Library) -> dict[str, files.Content]:
    notes = {}
    for path in library.markdown:
        file = library.root / path
        if library.holds(file) and (content := files.read_or_none(file)):
            note = Document(path, content.text)
            if library.steers(note) or managed_sections.regions(note):
                notes[path] = notes[library.name(file.resolve())] = content
    return notes


def _move_obstacle(file: Path, links: Mapping[Path, str]) -> Path | None:
    """Renames a new symlink, or the wrong kind of file, in the place of a note or of its folder."""
    for part in (*reversed(file.parents), file):
        fits = part.is_file() if part == file else part.is_dir()
        is_new_link = part.is_symlink() and os.readlink(part) != links.get(part)
        if is_new_link or (part.exists() and not fits):
            return part.rename(f"{part}.rejected-{time.time_ns()}")
    return None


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
    allowed = (
        text
        if managed_sections.first_unmanaged_change(was, now) is None
        else managed_sections.merged(was, now)
    )
    if allowed != old.text:
        result.updated.append(path)
    damage = "deleted"
    if allowed != text and data is not None:
        damage = "changed outside its managed sections; that version "
        try:
            damage += f"is in {_keep(data, aside, path)}"
        except (OraclesError, OSError) as error:
            damage += f"could not be kept ({error})"
    # Line ends and the encoding are the user's too.
    wanted = old.data if allowed == old.text else old.encode_or_widen(allowed)
    if wanted != data:
        files.make_parents(file)
        files.replace(file, wanted, expected=data)
    if allowed != text:
        result.restored[path] = damage


def _keep(data: bytes, aside: Path, path: str) -> Path:
    copy = aside / path.lstrip("/")
    dirs.private(aside)
    files.make_parents(copy)
    files.replace(copy, data, expected=None, mode=0o600)
    return copy


def _parts(root: Path, paths: Iterable[str | Path]) -> set[Path]:
    return {part for path in paths for part in (root / path, *(root / path).parents)}


def _sync(root: Path, paths: Iterable[str | Path]) -> None:
    """Flushes files and their folders to the disk, where the file system allows it."""
    for part in _parts(root, paths):
        with suppress(OSError):
            descriptor = os.open(part, os.O_RDONLY | os.O_NONBLOCK)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
