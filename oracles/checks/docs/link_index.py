"""Indexes the files and documents that a reference can point to."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from oracles.core.change import Source
from oracles.documents import covered_files, rule_codes
from oracles.documents.collection import Library
from oracles.documents.document import Document
from oracles.documents.markdown import folded

_ByName = Mapping[str, set[str]]
"""Paths, keyed by base name."""


@dataclass(frozen=True)
class LinkIndex:
    library: Library
    overrides: Mapping[str, Source | None] = field(default_factory=dict)
    """The files that differ from the library, for an index of an earlier state."""

    @cached_property
    def files(self) -> list[str]:
        paths = {*self.library.files, *self.overrides}
        return sorted(path for path in paths if self.overrides.get(path, True))

    @cached_property
    def documents(self) -> list[Document]:
        library = self.library
        docs = {doc.path: doc for doc in library.documents if doc.path not in self.overrides}
        for source in self.overrides.values():
            if doc := steering_document(source, library):
                docs[doc.path] = doc
        # `CLAUDE.md` is often a symlink to `AGENTS.md`, and they are one document.
        return [doc for path, doc in docs.items() if symlink_target(path, library) not in docs]

    @cached_property
    def definitions(self) -> dict[str, set[str]]:
        """The documents that define each rule code."""
        found = defaultdict(set)
        for document in self.documents:
            for code in defined_codes(document, self.library):
                found[code].add(document.path)
        return dict(found)

    @cached_property
    def withdrawn(self) -> set[str]:
        """The documents whose successors may use their codes again."""
        return {document.path for document in self.documents if document.is_withdrawn}

    @cached_property
    def modules(self) -> set[str]:
        if not self.library.settings.docs.modules:
            return set()
        by_dir = {os.path.dirname(path): path for path in self.files if covered_files.is_code(path)}
        modules = (covered_files.module_of(path, self.library) for path in by_dir.values())
        return {module for module in modules if module}

    @cached_property
    def families(self) -> set[str]:
        return set(map(rule_codes.family, self.definitions))

    @cached_property
    def names(self) -> set[str]:
        """The titles and aliases that a wikilink may use."""
        return {name for document in self.documents for name in link_names(document)}

    def has(self, path: str) -> bool:
        """Return whether a file or folder exists. An ignored one counts if it is on disk."""
        if path in self._overlaid:
            return path in self._files_and_folders.get(os.path.basename(path), ())
        return os.path.lexists(self.library.root / path)

    def has_one_ending_in(self, tail: str) -> bool:
        """Match by suffix, because prose often gives a path relative to some package."""
        return _ends_in(tail, self._files_and_folders)

    def has_note(self, name: str) -> bool:
        """Look up a note as Obsidian does: by alias or path suffix, ignoring case."""
        wanted = re.sub(r"^(\.{0,2}/)+", "", _caseless(name))
        found = (_ends_in(wanted + suffix, self._linkable) for suffix in ("", ".md"))
        return any(found) or folded(name) in self.names

    @cached_property
    def _overlaid(self) -> set[str]:
        return with_folders([*self.library.overlay, *self.overrides])

    @cached_property
    def _files_and_folders(self) -> _ByName:
        return _by_name(with_folders(self.files))

    @cached_property
    def _linkable(self) -> _ByName:
        vault = self.library.under(self.library.vault)
        notes = (path for path in vault if self.overrides.get(path, True))
        return _by_name(map(_caseless, {*self.files, *notes}))


def steering_document(source: Source | None, library: Library) -> Document | None:
    """Parse the source as a document, if it is one that steers the agent."""
    document = library.parse(source)
    return document if document and library.steers(document) else None


def symlink_target(path: str, library: Library) -> str | None:
    file = library.root / path
    return library.name(Path(os.path.realpath(file))) if os.path.islink(file) else None


def defined_codes(document: Document, library: Library) -> dict[str, int]:
    """Return the rule codes that a document defines, with their line indexes."""
    type_ = library.type_of(document)
    return dict(rule_codes.defined(document, type_)) if type_ else {}


def link_names(document: Document) -> set[str]:
    return {folded(name) for name in (document.title, *document.front.words("aliases"))}


def with_folders(paths: Iterable[str]) -> set[str]:
    found = set()
    for path in paths:
        while path and path not in found:
            found.add(path)
            path = path.rpartition("/")[0]
    return found


def _by_name(paths: Iterable[str]) -> _ByName:
    found = defaultdict(set)
    for path in paths:
        found[path.rpartition("/")[2]].add(path)
    return found


def _ends_in(tail: str, paths: _ByName) -> bool:
    return any(f"/{path}".endswith(f"/{tail}") for path in paths.get(tail.rpartition("/")[2], ()))


def _caseless(name: str) -> str:
    # macOS may store accents in file names as separate characters.
    return unicodedata.normalize("NFC", name).casefold()
