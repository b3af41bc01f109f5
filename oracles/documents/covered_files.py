"""Match documents with the code that they describe."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from oracles.core import globs
from oracles.documents.collection import Library
from oracles.documents.document import GUIDE_FILES, MODULE_FILE, Document, is_markdown


def covers(document: Document, path: str) -> bool:
    return globs.matches(path, document.paths)


def is_code(path: str) -> bool:
    return not is_markdown(path) and not path.startswith(".oracles/")


def module_of(path: str, library: Library) -> str | None:
    """Return the nearest folder above the file that the config lists as a module."""
    folders = map(str, PurePosixPath(path).parents[:-1])
    return next((folder for folder in folders if library.is_module(folder)), None)


def nearest_guide(path: str, library: Library) -> Document | None:
    """Find the guide for a file. The AGENTS.md at the root is about the project, not a module."""
    folders = PurePosixPath(path).parents[:-1]
    names = [*(f"{folder}/{name}" for folder in folders for name in GUIDE_FILES), MODULE_FILE]
    return next(filter(None, map(library.read, names)), None)


def has_code(document: Document, library: Library) -> bool:
    if document.is_guide:
        folder = PurePosixPath(document.path).parent
        guide = library.read(str(folder / MODULE_FILE)) or document
        return library.is_module(str(folder)) and guide.path == document.path
    return document.type == "spec" and bool(document.paths)


def code_of(document: Document, paths: Iterable[str], library: Library) -> list[str]:
    """Return those of `paths` that the document must stay in step with."""
    if not has_code(document, library):
        return []
    if document.is_guide:
        folder = str(PurePosixPath(document.path).parent)
        inside = (path for path in paths if path.startswith(f"{folder}/"))
        return [path for path in inside if is_code(path) and module_of(path, library) == folder]
    return [path for path in paths if is_code(path) and covers(document, path)]
