"""The files and documents that a reference can lead to, today or before some changes."""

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
from oracles.documents.collection import Library, walk
from oracles.documents.document import Document, as_document
from oracles.documents.markdown import folded

_ByName = Mapping[str, set[str]]
"""Paths, by their last part."""


@dataclass(frozen=True)
class World:
    library: Library
    instead: Mapping[str, Source | None] = field(default_factory=dict)
    """Where it differs from the library."""

    @cached_property
    def files(self) -> list[str]:
        return sorted(p for p in {*self.library.files, *self.instead} if self.instead.get(p, True))

    @cached_property
    def documents(self) -> list[Document]:
        kept = [each for each in self.library.documents if each.path not in self.instead]
        others = filter(None, map(as_document, self.instead.values()))
        found = {each.path: each for each in (*kept, *filter(self.library.steers, others))}
        # `CLAUDE.md` is often a symlink to `AGENTS.md`, and they are one document.
        return [each for path, each in found.items() if target_of(path, self.library) not in found]

    @cached_property
    def definitions(self) -> dict[str, set[str]]:
        """For each rule's code, the documents that define it."""
        found = defaultdict(set)
        for document in self.documents:
            for code in codes_of(document, self.library):
                found[code].add(document.path)
        return dict(found)

    @cached_property
    def modules(self) -> set[str]:
        if not self.library.settings.docs.modules:
            return set()
        one_in_each_folder = {os.path.dirname(p): p for p in self.files if covered_files.is_code(p)}
        found = (
            covered_files.module_of(path, self.library) for path in one_in_each_folder.values()
        )
        return set(filter(None, found))

    @cached_property
    def families(self) -> set[str]:
        return set(map(rule_codes.family, self.definitions))

    @cached_property
    def names(self) -> set[str]:
        """The titles and aliases that a wikilink may use."""
        return {name for document in self.documents for name in names_of(document)}

    def has(self, path: str) -> bool:
        """Whether a file or a folder exists. One that git ignores counts if it is on the disk."""
        if path in self._overlaid:
            return path in self._files_and_folders.get(os.path.basename(path), ())
        return os.path.lexists(self.library.root / path)

    def has_one_ending_in(self, tail: str) -> bool:
        """Whether any path ends so: prose often gives one from the package that it is about."""
        return _ends_in(tail, self._files_and_folders)

    def has_note(self, name: str) -> bool:
        """As Obsidian finds one: by an alias or the end of its path, whatever the case."""
        wanted = re.sub(r"^(\.{0,2}/)+", "", _caseless(name))
        found = (_ends_in(wanted + suffix, self._linkable) for suffix in ("", ".md"))
        return any(found) or folded(name) in self.names

    @cached_property
    def _overlaid(self) -> set[str]:
        return with_folders([*self.library.overlay, *self.instead])

    @cached_property
    def _files_and_folders(self) -> _ByName:
        return _by_name(with_folders(self.files))

    @cached_property
    def _linkable(self) -> _ByName:
        vault = map(self.library.name, walk(self.library.vault))
        notes = (path for path in vault if self.instead.get(path, True))
        return _by_name(map(_caseless, {*self.files, *notes}))


def target_of(path: str, library: Library) -> str | None:
    """Where it leads, if it is a symlink."""
    file = library.root / path
    return library.name(Path(os.path.realpath(file))) if os.path.islink(file) else None


def codes_of(document: Document, library: Library) -> dict[str, int]:
    """The rules that it defines, with their lines."""
    type_ = library.type_of(document)
    return dict(rule_codes.defined(document, type_)) if type_ else {}


def names_of(document: Document) -> set[str]:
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
    # A file's name from macOS may have its accents apart from their letters.
    return unicodedata.normalize("NFC", name).casefold()
