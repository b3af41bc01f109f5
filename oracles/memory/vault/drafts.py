"""Documents that an agent writes start as drafts, and the user accepts them."""

from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path

from oracles.core.errors import OraclesError
from oracles.core.span import LineIndex
from oracles.documents import doc_types, file_names, frontmatter, validate
from oracles.documents.collection import Library
from oracles.documents.doc_types import Type
from oracles.documents.document import Document
from oracles.leaks import secrets
from oracles.memory.vault import lessons
from oracles.memory.vault.store import Vault
from oracles.system import files

MAX_CHARS = 100_000

_RESERVED_KEYS = frozenset(
    {"type", "status", "owner", "origin", "created", "recalled"}
    | {"project", "repository", "checkout"}
)


def every(vault: Vault) -> list[Document]:
    return [draft for draft in vault.documents("drafts") if draft.is_draft]


def add(
    name: str, title: str, content: str, lists: Mapping[str, Sequence[str]], vault: Vault
) -> str:
    """Write a draft and return its path. `lists` holds extra frontmatter keys, such as `paths`."""
    if len(title) + len(content) > MAX_CHARS:
        raise OraclesError(f"nothing was written, as the text is over {MAX_CHARS} characters")
    type_, title = _type(name, vault.library), " ".join(title.split())
    file_name = file_names.for_title(title)
    parsed = Document(
        "draft.md", files.normalise(content).replace("\0", ""), vault.library.vocabulary
    )
    _refuse(validate.flaws(parsed, None), "nothing was written")
    if not parsed.body:
        raise OraclesError("nothing was written, as the content is empty")

    front: dict[str, object] = {"type": type_.name, "status": "draft", "created": date.today()}
    front |= {key: value for key, value in parsed.front.fields.items() if key not in _RESERVED_KEYS}
    front |= vault.library.project_fields
    front |= {key: list(value) for key, value in lists.items() if value}
    if type_.name == lessons.TYPE:
        front |= lessons.provenance("add_memory")
    heading = "" if parsed.body.startswith("# ") else f"# {title}\n\n"
    draft = Document(file_name, f"{frontmatter.render(front)}\n{heading}{parsed.body}\n")
    # The title names the file, even where the content has a heading of its own.
    titled = Document(file_name, f"{draft.text}\n{title}", parsed.vocabulary)
    _check(titled, type_, "nothing was written")
    return vault.add(f"drafts/{file_name}", draft.text)


def accept(name: str, vault: Vault) -> str:
    """Publish the draft whose path ends with `name`, and return its new path."""
    drafts = every(vault)
    ends = (f"/{name}", f"/{name}.md")
    draft = next((draft for draft in drafts if f"/{draft.path}".endswith(ends)), None)
    if draft is None:
        known = ", ".join(draft.stem for draft in drafts) or "none"
        raise OraclesError(f'there is no draft "{name}"; there are: {known}')
    type_ = _type(draft.declared_type, vault.library)
    _check(draft, type_, f"{draft.path} stays a draft")
    path = vault.move(draft.path, type_.folder, {"status": None})
    if type_.name == lessons.TYPE:
        vault.record_recall(Path(path).stem, date.today())  # Its thirty days start now.
    return path


def _type(name: str, library: Library) -> Type:
    lesson = Type(lessons.TYPE, lessons.FOLDER, ())
    return doc_types.named(name, {lesson.name: lesson, **library.types}, library.vocabulary)


def _check(draft: Document, type_: Type, consequence: str) -> None:
    index = LineIndex(draft.text)
    leaks = [
        validate.Flaw("secret", index.position(leak.start)[0], f"{leak.kind}; take it out")
        for leak in secrets.find(draft.text, "draft.txt")
        if leak.blocks
    ]
    # A flaw may quote the text, so none is reported if there is a secret.
    _refuse(leaks or validate.flaws(draft, type_), consequence)


def _refuse(flaws: list[validate.Flaw], consequence: str) -> None:
    if flaws:
        lines = (f"line {flaw.line}: {flaw.message}" for flaw in flaws[:20])
        raise OraclesError("\n".join([f"{consequence}:", *lines]))
