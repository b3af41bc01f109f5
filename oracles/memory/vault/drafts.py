"""The way in for a document that a machine wrote: as a draft, which a person then accepts."""

from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import PurePosixPath

from oracles.core.errors import OraclesError
from oracles.core.span import LineIndex
from oracles.documents import doc_types, edit_frontmatter, frontmatter, validate
from oracles.documents.collection import Library
from oracles.documents.doc_types import Type
from oracles.documents.document import Document
from oracles.leaks import secrets
from oracles.memory.vault import lessons
from oracles.memory.vault.store import Vault
from oracles.system import files

LONGEST = 100_000

_OURS_TO_SET = ("type", "status", "owner", "origin", "created", "recalled")


def every(vault: Vault) -> list[Document]:
    return [each for each in vault.documents("drafts") if each.is_draft]


def add(
    name: str, title: str, content: str, lists: Mapping[str, Sequence[str]], vault: Vault
) -> str:
    """`lists` are more keys of the frontmatter, such as `paths`."""
    if len(title) + len(content) > LONGEST:
        raise OraclesError(f"nothing was written, as the text is over {LONGEST} characters")
    type_, title = _type(name, vault.library), " ".join(title.split())
    file_name = doc_types.file_name(title)
    given = Document("draft.md", files.normalise(content).replace("\0", ""))
    _refuse(validate.flaws(given, None), "nothing was written")
    if not given.body:
        raise OraclesError("nothing was written, as the content is empty")

    front: dict[str, object] = {"type": type_.name, "status": "draft", "created": date.today()}
    front |= {key: each for key, each in given.front.fields.items() if key not in _OURS_TO_SET}
    front |= {key: list(each) for key, each in lists.items() if each}
    front |= lessons.provenance("add_memory") if type_.name == lessons.TYPE else {}
    heading = "" if given.body.startswith("# ") else f"# {title}\n\n"
    draft = Document(file_name, f"{frontmatter.render(front)}\n{heading}{given.body}\n")
    # The title names the file, even where the content has a heading of its own.
    _check(Document(file_name, f"{draft.text}\n{title}"), type_, "nothing was written")
    return vault.add(f"drafts/{file_name}", draft.text)


def accept(name: str, vault: Vault) -> str:
    """`name` is a draft's path or the end of it. Returns where it is published."""
    drafts = every(vault)
    ends = (f"/{name}", f"/{name}.md")
    draft = next((each for each in drafts if f"/{each.path}".endswith(ends)), None)
    if draft is None:
        known = ", ".join(PurePosixPath(each.path).stem for each in drafts) or "none"
        raise OraclesError(f'there is no draft "{name}"; there are: {known}')
    type_ = _type(draft.type, vault.library)
    _check(draft, type_, f"{draft.path} stays a draft")
    # However long it has waited, a lesson's thirty days start now.
    published = {"status": None} | (
        {"recalled": date.today()} if type_.name == lessons.TYPE else {}
    )
    target = f"{type_.folder}/{PurePosixPath(draft.path).name}"
    return vault.move(draft.path, target, lambda old: edit_frontmatter.changed(old, published))


def _type(name: str, library: Library) -> Type:
    lesson = Type(lessons.TYPE, lessons.FOLDER, ())
    return doc_types.named(name, {lesson.name: lesson, **library.types})


def _check(draft: Document, type_: Type, consequence: str) -> None:
    index = LineIndex(draft.text)
    leaks = [
        validate.Flaw("secret", index.position(leak.start)[0], f"{leak.kind}; take it out")
        for leak in secrets.find(draft.text, "draft.txt")
        if leak.blocks
    ]
    # A flaw may quote the text, so none is told beside a secret.
    _refuse(leaks or validate.flaws(draft, type_), consequence)


def _refuse(flaws: list[validate.Flaw], consequence: str) -> None:
    if flaws:
        lines = (f"line {flaw.line}: {flaw.message}" for flaw in flaws[:20])
        raise OraclesError("\n".join([f"{consequence}:", *lines]))
