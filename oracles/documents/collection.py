"""A project's Markdown files: where they are, and which of them steer an agent."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from oracles.config.settings import Settings
from oracles.core import globs
from oracles.core.change import Source
from oracles.documents import doc_types
from oracles.documents.doc_types import Type
from oracles.documents.document import SUFFIXES, Document, Role, as_document, is_markdown, role_of
from oracles.git.repo import Git, main_checkout
from oracles.state.cache import Cache, digest
from oracles.system import files
from oracles.system.deadline import Deadline

VAULT_MARK = ".oracles-vault.json"

_NOT_THE_PROJECTS = frozenset({".git", ".venv", ".obsidian", ".trash", "node_modules"})
_MOST_WITHOUT_GIT = 20_000
"""Outside a repository, the root may be a whole home folder."""

_HEAD_BYTES = 4096

_read: Cache[Document | None] = Cache(4_000_000, lambda each: len(each.text) if each else 100)


@dataclass(frozen=True)
class Library:
    """As one request sees it. A path is relative to the root, or absolute if it lies outside."""

    root: Path
    git: Git | None
    settings: Settings
    overlay: Mapping[str, Source | None] = field(default_factory=dict)
    """Where the files differ from those on the disk."""

    @cached_property
    def types(self) -> Mapping[str, Type]:
        return doc_types.load(self.text(doc_types.FILE))

    @cached_property
    def vault(self) -> Path:
        """It need not exist. Only the config, never a symlink, puts it outside the project.

        A linked work tree has no copy of one that git does not track, and shares the main one's.
        """
        named = self.settings.memory.vault
        own = Path(os.path.realpath(self.root / named))
        if not own.is_relative_to(self.root):
            return own if named.is_absolute() else self.root / ".git/no-vault"
        if not os.path.exists(own / VAULT_MARK):
            main = main_checkout(self.root)
            shared = main / own.relative_to(self.root)
            if os.path.exists(shared / VAULT_MARK) and shared.resolve() == shared:
                return shared
        return own

    @cached_property
    def files(self) -> list[str]:
        """Every file of the project, Markdown or not."""
        return self._listed()

    @cached_property
    def markdown(self) -> list[str]:
        """The project's and the vault's, which git may ignore."""
        listed = self._listed(*(f":(icase)*{suffix}" for suffix in SUFFIXES))
        vault = (path for path in map(self.name, walk(self.vault)) if path not in self.overlay)
        return sorted(filter(is_markdown, {*listed, *vault}))

    @cached_property
    def documents(self) -> list[Document]:
        """Those that steer an agent."""
        return self.steering(self.markdown)

    def steering(self, paths: Iterable[str]) -> list[Document]:
        found = (self.read(path) for path in paths)
        return [each for each in found if each and self.steers(each) and not self._excluded(each)]

    def steers(self, document: Document) -> bool:
        if document.role or document.is_human_owned or self.type_of(document):
            return True
        is_others = document.type or document.is_for_a_site or document.path.endswith("SKILL.md")
        keys = {"paths", "expires", "agents"}.intersection(document.front.fields)
        is_meant = document.is_plainly_ours or document.front.error or "agents" in keys
        return bool(keys and is_meant and not is_others)

    def type_of(self, document: Document) -> Type | None:
        if document.role is Role.MODULE and self.is_module(os.path.dirname(document.path)):
            return self.types["module"]
        type_ = self.types.get(document.type) if document.type else None
        if type_ is None or document.is_for_a_site:
            return None
        is_meant = (
            document.is_plainly_ours
            or document.front.error
            or type_ != doc_types.load().get(type_.name)
            or (self.root / document.path).is_relative_to(self.vault)
            or type_.resembles(document)
        )
        return type_ if is_meant else None

    def is_module(self, folder: str) -> bool:
        return globs.names_exactly(folder, self.settings.docs.modules)

    def read(self, path: str) -> Document | None:
        """`None` unless the file may steer an agent. Most Markdown is never read to its end."""
        if path in self.overlay:
            return as_document(self.overlay[path])
        file = self.root / path
        if os.path.islink(file) and not self.holds(file):
            return None
        signs = "" if role_of(path) else self._signs
        stamp = not os.path.islink(file) and files.stamp(file, settled=True)
        if not stamp:
            return _candidate(file, path, signs)
        key = digest(str(file), path, stamp, signs)
        return _read.get(key, lambda: _candidate(file, path, signs), Deadline())

    def text(self, path: str) -> str:
        if path in self.overlay:
            source = self.overlay[path]
            return source.text if source else ""
        return files.text_or_empty(self.root / path)

    def holds(self, file: Path) -> bool:
        """Whether, behind any symlinks, it lies in the project or the vault."""
        real = Path(os.path.realpath(file))
        return real.is_relative_to(self.root) or real.is_relative_to(self.vault)

    def name(self, file: Path) -> str:
        return str(file.relative_to(self.root) if file.is_relative_to(self.root) else file)

    @cached_property
    def _signs(self) -> str:
        """A pattern that spares a site's thousands of pages the YAML parser."""
        names = "|".join(map(re.escape, self.types))
        return rf"(?mi)^\W?(?:(?:paths|expires|agents)\W*:|owner\W+human|type\W+(?:{names}))"

    def _excluded(self, document: Document) -> bool:
        path = document.path
        patterns = (self.settings.exclude, self.settings.of("docs").exclude)
        return globs.is_vendored(path) or any(globs.matches(path, each) for each in patterns)

    def _listed(self, *patterns: str) -> list[str]:
        if self.git:
            gone = self.git.fields("ls-files", "-z", "--deleted", "--", *patterns)
            found = set(self.git.listed(*patterns)).difference(gone)
        else:
            walked = zip(walk(self.root), range(_MOST_WITHOUT_GIT), strict=False)
            found = {self.name(file) for file, _ in walked}
        return sorted(path for path in {*found, *self.overlay} if self.overlay.get(path, True))


def walk(folder: Path) -> Iterator[Path]:
    for parent, children, names in os.walk(folder):
        children[:] = sorted(set(children) - _NOT_THE_PROJECTS)
        yield from (Path(parent, name) for name in sorted(names))


def _candidate(file: Path, path: str, signs: str) -> Document | None:
    if signs:
        try:
            head = (files.head(file, _HEAD_BYTES) or b"").replace(b"\0", b"")
        except files.UnreadableError:
            return None
        if b"---" not in head[:8] or not re.search(signs, head.decode(errors="ignore")):
            return None
    text = files.text_or_empty(file)
    return Document(path, text) if text or os.path.isfile(file) else None
