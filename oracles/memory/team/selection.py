"""Choose the documents of a commit that the team may read, and mask them."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from oracles.documents import frontmatter
from oracles.documents.collection import Library
from oracles.documents.document import Document, is_markdown
from oracles.git import diffs, texts
from oracles.git.repo import Git
from oracles.memory.index import ingest
from oracles.memory.team.copies import SHARED_BY, TYPES
from oracles.memory.vault import lessons
from oracles.system import files

_PRIVATE_FOLDERS = ("journal", "drafts", "archive")
"""Of the vault. Nothing in them is shared, whatever type it declares."""


@dataclass(frozen=True)
class Shared:
    path: str
    type: str
    text: str
    is_as_on_disk: bool
    """The index then has the same chunks as the team, and can give their vectors."""

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()


def at_commit(commit: str, git: Git, library: Library) -> tuple[list[Shared], list[str]]:
    """Return the documents, and the paths that could not be read."""
    blobs = {
        version.path: version.blob
        for _, version in diffs.between(git, None, commit)
        if version and version.blob and _is_candidate(version.path, library)
    }
    # As they are stored, so that a file which git encrypts stays unreadable.
    contents = texts.blobs(git, list(blobs.values()))
    shared, unread = [], []
    for path, blob in blobs.items():
        try:
            text = files.decode(contents[blob]).text
        except (KeyError, files.UnreadableError):
            unread.append(path)
            continue
        if type_ := _shared_type(ingest.Markdown(path, text, library.vocabulary), library):
            is_as_on_disk = text == files.text_or_empty(library.root / path)
            shared.append(Shared(path, type_, _for_team(path, text, type_, library), is_as_on_disk))
    return shared, unread


def _is_candidate(path: str, library: Library) -> bool:
    if not is_markdown(path) or path.encode(errors="replace").decode() != path:
        return False
    return not library.excludes(path) and _vault_folder(path, library) not in _PRIVATE_FOLDERS


def _vault_folder(path: str, library: Library) -> str:
    vault = Path(os.path.realpath(library.root / library.settings.memory.vault))
    return os.path.relpath(library.root / path, vault).partition("/")[0]


def _shared_type(document: Document, library: Library) -> str | None:
    is_with_lessons = _vault_folder(document.path, library) == lessons.FOLDER
    type_ = document.type or (lessons.TYPE if is_with_lessons else "")
    if type_ not in TYPES or not document.body or not library.counts(document):
        return None
    is_draft = document.is_draft or document.front.text("draft").lower() == "true"
    return None if is_draft or document.status == "archived" else type_


def _for_team(path: str, text: str, type_: str, library: Library) -> str:
    """Mask the text, and have its frontmatter name its type and project."""
    document = ingest.parse(path, text.replace("\0", ""), library.vocabulary)
    fields = {**document.front.fields, "type": type_}
    fields["project"] = fields[SHARED_BY] = library.project
    for key in ("repository", "checkout"):
        fields.pop(key, None)
    return frontmatter.render(fields) + "\n".join(document.lines[document.front.length :])
