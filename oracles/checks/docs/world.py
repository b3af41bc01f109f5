"""The files and documents that a reference can lead to, today or before some changes."""

import os
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from oracles.core.change import Source
from oracles.memory import codes, coverage
from oracles.memory.document import Document, as_document
from oracles.memory.library import Library, walk
from oracles.memory.outline import folded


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
        return kept + list(filter(self.library.steers, others))

    @cached_property
    def definitions(self) -> dict[str, set[str]]:
        """For each rule's code, the documents that define it."""
        found = defaultdict(set)
        for document in self.documents:
            type_ = self.library.type_of(document)
            for code, _ in codes.defined(document, type_) if type_ else ():
                found[code].add(document.path)
        return dict(found)

    @cached_property
    def modules(self) -> set[str]:
        if not self.library.settings.docs.modules:
            return set()
        one_in_each_folder = {os.path.dirname(p): p for p in self.files if coverage.is_code(p)}
        found = (coverage.module_of(path, self.library) for path in one_in_each_folder.values())
        return set(filter(None, found))

    def has(self, path: str) -> bool:
        """A file or a folder. One that git ignores counts, as long as it is on the disk."""
        overlaid = {**self.library.overlay, **self.instead}
        if path in overlaid:
            return overlaid[path] is not None
        file = self.library.root / path
        if any(each.startswith(f"{path}/") for each in overlaid):
            return any(each.startswith(f"{path}/") for each in self.files)
        return os.path.lexists(file)

    def has_one_ending_in(self, tail: str) -> bool:
        """Prose often gives a path from the package that it is talking about."""
        return f"/{tail}/" in self._listing

    def has_note(self, name: str) -> bool:
        """As Obsidian finds one: by an alias or the end of its path, whatever the case."""
        wanted = name.casefold().lstrip("./")
        ends = (f"/{wanted}{suffix}/\n" for suffix in ("", ".md"))
        return any(end in self._linkable for end in ends) or folded(name) in self._aliases

    @cached_property
    def _listing(self) -> str:
        return "".join(f"/{path}/\n" for path in self.files)

    @cached_property
    def _linkable(self) -> str:
        vault = map(self.library.name, walk(self.library.vault))
        others = "".join(f"/{path}/\n" for path in vault if self.instead.get(path, 1))
        return (self._listing + others).casefold()

    @cached_property
    def _aliases(self) -> set[str]:
        return {folded(n) for d in self.documents for n in (d.title, *d.front.words("aliases"))}
