"""What was learnt, where it came from, and when it was last of use."""

import contextlib
from collections.abc import Iterable
from datetime import date, timedelta
from functools import partial
from pathlib import PurePosixPath

from oracles.core.errors import OraclesError
from oracles.documents import doc_types, edit_frontmatter, frontmatter
from oracles.documents.document import Document
from oracles.documents.markdown import folded
from oracles.memory.vault.store import Vault

TYPE = "lesson"
FOLDER = "lessons"

_UNUSED = timedelta(days=30)


def every(vault: Vault) -> list[Document]:
    """The most recently used first. A person's needs no frontmatter."""
    found = (each for each in vault.documents(FOLDER) if each.body and each.type in (TYPE, ""))
    return sorted(found, key=lambda each: _last_used(each) or date.min, reverse=True)


def provenance(origin: str) -> dict[str, object]:
    return {"owner": "machine", "origin": [origin], "created": date.today()}


def create(title: str, note: Document, vault: Vault) -> str:
    front = frontmatter.render({"type": TYPE, **provenance(_name(note))})
    return vault.add(
        f"{FOLDER}/{doc_types.file_name(title)}", f"{front}\n# {title}\n\n{note.body}\n"
    )


def improve(name: str, note: Document, vault: Vault) -> str:
    wanted = folded(name)
    lesson = next(
        (d for d in every(vault) if wanted in map(folded, (d.title, d.path, _name(d)))), None
    )
    if lesson is None:
        known = ", ".join(map(_name, every(vault)[:20])) or "none"
        raise OraclesError(f'there is no lesson "{name}"; there are: {known}')
    if not _is_machines(lesson):
        raise OraclesError(f"{lesson.path} was written by a user; make a new lesson, or tell them")

    def improved(old: Document) -> str:
        origin = [*old.front.words("origin"), _name(note)]
        text = edit_frontmatter.changed(old, {"origin": origin, "recalled": date.today()})
        return f"{text.rstrip()}\n\n{note.body}\n"

    vault.update(lesson.path, improved)
    return lesson.path


def recall(paths: Iterable[str], vault: Vault) -> None:
    """Dates those of `paths` that are a machine's lessons. No answer fails for want of that."""
    today = date.today()
    for path in paths:
        file = vault.library.root / path
        lesson = vault.read(file) if file.is_relative_to(vault.folder / FOLDER) else None
        if lesson and _is_machines(lesson) and lesson.front.text("recalled") != str(today):
            with contextlib.suppress(OraclesError):
                vault.update(path, lambda old: edit_frontmatter.changed(old, {"recalled": today}))


def archive_unused(vault: Vault) -> None:
    """One that cannot be moved stays, as does one that a person has brought back."""
    for lesson in filter(_is_machines, every(vault)):
        used = _last_used(lesson)
        with contextlib.suppress(OraclesError):
            if lesson.front.text("status") == "archived":
                back = {"status": None, "recalled": date.today()}
                vault.update(lesson.path, partial(edit_frontmatter.changed, fields=back))
            elif used and date.today() - used >= _UNUSED:
                name = f"archive/{PurePosixPath(lesson.path).name}"
                vault.move(
                    lesson.path,
                    name,
                    partial(edit_frontmatter.changed, fields={"status": "archived"}),
                )


def _is_machines(lesson: Document) -> bool:
    is_sound = lesson.type == TYPE and not lesson.front.error
    return is_sound and lesson.front.text("owner") == "machine"


def _last_used(lesson: Document) -> date | None:
    dates = []
    for key in ("created", "recalled"):
        with contextlib.suppress(ValueError):
            dates.append(date.fromisoformat(lesson.front.text(key)[:10]))
    return max(dates, default=None)


def _name(document: Document) -> str:
    return PurePosixPath(document.path).stem
