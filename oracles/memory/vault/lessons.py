"""Lessons: what an agent learnt, where it came from, and when it was last used."""

import contextlib
from collections.abc import Iterable
from datetime import date, timedelta

from oracles.core.errors import OraclesError
from oracles.documents import doc_types, frontmatter
from oracles.documents.document import Document
from oracles.documents.markdown import folded
from oracles.memory.vault.store import Vault

TYPE = "lesson"
FOLDER = "lessons"

_ARCHIVE_AFTER = timedelta(days=30)


def every(vault: Vault) -> list[Document]:
    """Return the lessons, most recently used first. A user's lesson needs no frontmatter."""
    lessons = [doc for doc in vault.documents(FOLDER) if doc.body and doc.type in (TYPE, "")]
    return sorted(lessons, key=lambda lesson: _last_used(lesson) or date.min, reverse=True)


def provenance(origin: str) -> dict[str, object]:
    return {"owner": "machine", "origin": [origin], "created": date.today()}


def create(title: str, note: Document, vault: Vault) -> str:
    front = frontmatter.render({"type": TYPE, **provenance(note.stem)})
    name = f"{FOLDER}/{doc_types.file_name(title)}"
    return vault.add(name, f"{front}\n# {title}\n\n{note.body}\n")


def improve(name: str, note: Document, vault: Vault) -> str:
    for lesson in every(vault):
        if folded(name) in map(folded, (lesson.title, lesson.path, lesson.stem)):
            break
    else:
        known = ", ".join(lesson.stem for lesson in every(vault)[:20]) or "none"
        raise OraclesError(f'there is no lesson "{name}"; there are: {known}')
    if not _is_machine_owned(lesson):
        raise OraclesError(f"{lesson.path} was written by a user; make a new lesson, or tell them")

    def improved(old: Document) -> str:
        origin = [*old.front.words("origin"), note.stem]
        text = old.with_fields({"origin": origin, "recalled": date.today()})
        return f"{text.rstrip()}\n\n{note.body}\n"

    vault.update(lesson.path, improved)
    return lesson.path


def recall(paths: Iterable[str], vault: Vault) -> None:
    """Record that the machine-owned lessons among `paths` were used today. Ignore failures."""
    today, lasting = date.today(), vault.lasting()
    for path in paths:
        file = vault.library.root / path
        if not file.is_relative_to(vault.folder / FOLDER):
            continue
        lesson = lasting.read(lasting.folder / file.relative_to(vault.folder))
        if _is_machine_owned(lesson) and lesson.front.text("recalled") != str(today):
            with contextlib.suppress(OraclesError):
                lasting.set_fields(lesson.path, {"recalled": today})


def archive_unused(vault: Vault) -> None:
    """Archive unused lessons that can be moved, and revive those that the user moved back."""
    if vault.is_copy:
        return
    for lesson in filter(_is_machine_owned, every(vault)):
        used = _last_used(lesson)
        with contextlib.suppress(OraclesError):
            if lesson.front.text("status") == "archived":
                vault.set_fields(lesson.path, {"status": None, "recalled": date.today()})
            elif used and date.today() - used >= _ARCHIVE_AFTER:
                vault.move(lesson.path, "archive", {"status": "archived"})


def _is_machine_owned(lesson: Document) -> bool:
    is_valid = lesson.type == TYPE and not lesson.front.error
    return is_valid and lesson.front.text("owner") == "machine"


def _last_used(lesson: Document) -> date | None:
    return max([*lesson.days("created"), *lesson.days("recalled")], default=None)
