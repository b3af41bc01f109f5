"""Lessons: what an agent learnt, where it came from, and when it was last used."""

import contextlib
from collections.abc import Iterable, Sequence
from datetime import date, timedelta

from oracles.core.errors import OraclesError
from oracles.documents import file_names, frontmatter
from oracles.documents.document import Document
from oracles.documents.markdown import folded
from oracles.memory.vault import similar
from oracles.memory.vault.store import Vault

TYPE = "lesson"
FOLDER = "lessons"

_ARCHIVE_AFTER = timedelta(days=30)
_MAX_BEARING = 3


def every(vault: Vault) -> list[Document]:
    """Return the lessons, most recently used first. A user's lesson needs no frontmatter."""
    lessons = [doc for doc in vault.documents(FOLDER) if doc.body and doc.type in (TYPE, "")]
    return sorted(lessons, key=lambda lesson: last_used(lesson, vault) or date.min, reverse=True)


def bearing_on(text: str, vault: Vault | None, shared: Sequence[Document] = ()) -> list[Document]:
    """Return the few lessons in force that are about the same thing as a task or a discovery."""
    known = [*(every(vault) if vault else ()), *shared]
    candidates = [lesson for lesson in known if lesson.is_current and not lesson.is_draft]
    return similar.ranked(text, candidates)[:_MAX_BEARING]


def last_used(lesson: Document, vault: Vault) -> date | None:
    # Version 0.1.0 kept the day in the lesson, as `recalled`.
    days = [*lesson.days("created"), *lesson.days("recalled")]
    return max([*days, *vault.recall_days.get(lesson.stem, {}).values()], default=None)


def record_use(lesson: Document, day: date, vault: Vault) -> None:
    vault.lasting().record_recall(lesson.stem, day)


def provenance(origin: str) -> dict[str, object]:
    return {"owner": "machine", "origin": [origin], "created": date.today()}


def create(title: str, note: Document, vault: Vault) -> str:
    if made := _made_from(note, vault):
        return made
    fields = {"type": TYPE, **provenance(note.stem), **vault.library.project_fields}
    front = frontmatter.render(fields)
    name = f"{FOLDER}/{file_names.for_title(title)}"
    return vault.add(name, f"{front}\n# {title}\n\n{note.body}\n")


def improve(name: str, note: Document, vault: Vault) -> str:
    if made := _made_from(note, vault):
        return made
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
        text = old.with_fields({"origin": origin})
        return f"{text.rstrip()}\n\n{note.body}\n"

    vault.update(lesson.path, improved)
    vault.record_recall(lesson.stem, date.today())
    return lesson.path


def _made_from(note: Document, vault: Vault) -> str:
    """Return the lesson that has this note already, from a `sort` that failed halfway."""
    return next((doc.path for doc in every(vault) if note.stem in doc.front.words("origin")), "")


def recall(paths: Iterable[str], vault: Vault) -> None:
    """Record that the machine-owned lessons among `paths` were used today. Ignore failures."""
    today, lasting = date.today(), vault.lasting()
    for path in paths:
        file = vault.library.root / path
        if not file.is_relative_to(vault.folder / FOLDER):
            continue
        lesson = lasting.read(lasting.folder / file.relative_to(vault.folder))
        if _is_machine_owned(lesson) and last_used(lesson, lasting) != today:
            with contextlib.suppress(OraclesError):
                record_use(lesson, today, lasting)


def archive_unused(vault: Vault) -> None:
    """Archive unused lessons that can be moved, and revive those that the user moved back."""
    if vault.is_copy:
        return
    for lesson in filter(_is_machine_owned, every(vault)):
        used = last_used(lesson, vault)
        with contextlib.suppress(OraclesError):
            if lesson.status == "archived":
                record_use(lesson, date.today(), vault)
                vault.set_fields(lesson.path, {"status": None})
            elif used and date.today() - used >= _ARCHIVE_AFTER:
                vault.move(lesson.path, "archive", {"status": "archived"})


def _is_machine_owned(lesson: Document) -> bool:
    is_valid = lesson.type == TYPE and not lesson.front.error
    return is_valid and lesson.front.text("owner") == "machine"
