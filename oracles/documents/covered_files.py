"""Match documents with the code that they describe."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from oracles.core import globs
from oracles.documents.collection import Library
from oracles.documents.document import MODULE_FILE, Document, Role, is_markdown


def covers(document: Document, path: str) -> bool:
    return globs.matches(path, document.paths)


def is_code(path: str) -> bool:
    return not is_markdown(path) and not path.startswith(".oracles/")


def module_of(path: str, library: Library) -> str | None:
    """Return the nearest folder above the file that the config lists as a module."""
    folders = map(str, PurePosixPath(path).parents[:-1])
    return next((folder for folder in folders if library.is_module(folder)), None)


def nearest_guide(path: str, library: Library) -> Document | None:
    guides = (library.read(str(folder / MODULE_FILE)) for folder in PurePosixPath(path).parents)
    return next((guide for guide in guides if guide), None)


def has_code(document: Document, library: Library) -> bool:
    if document.role is Role.MODULE:
        return library.is_module(str(PurePosixPath(document.path).parent))
    return document.type == "spec" and bool(document.paths)


def code_of(document: Document, paths: Iterable[str], library: Library) -> list[str]:
    """Return those of `paths` that the document must stay in step with."""
    if not has_code(document, library):
        return []
    if document.role is Role.MODULE:
        folder = str(PurePosixPath(document.path).parent)
        inside = (path for path in paths if path.startswith(f"{folder}/"))
        return [path for path in inside if is_code(path) and module_of(path, library) == folder]
    return [path for path in paths if is_code(path) and covers(document, path)]
