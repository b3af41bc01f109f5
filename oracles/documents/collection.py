"""Find a project's Markdown files, and decide which of them steer an agent."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path

from oracles.config.settings import Settings
from oracles.core import globs
from oracles.core.change import Source
from oracles.core.errors import OraclesError
from oracles.core.languages import MARKDOWN
from oracles.documents import doc_types, loading, projects, vocabulary
from oracles.documents.doc_types import Type
from oracles.documents.document import (
    Document,
    Role,
    is_markdown,
    type_by_folder,
)
from oracles.documents.markdown import folded
from oracles.documents.projects import Project
from oracles.documents.templates import Templates
from oracles.documents.vocabulary import Vocabulary
from oracles.git import repo
from oracles.git.repo import Git
from oracles.state.cache import digest
from oracles.system import dirs, files

VAULT_MARKER = ".oracles-vault.json"

_SKIPPED_FOLDERS = frozenset({".git", ".venv", ".obsidian", ".trash", "node_modules"})
_MAX_WITHOUT_GIT = 20_000
"""Outside a repository, the root may be a whole home folder."""


@dataclass(frozen=True)
class Library:
    """The documents as one request sees them. Paths are relative to the root, unless outside it."""

    root: Path
    git: Git | None
    settings: Settings
    overlay: Mapping[str, Source | None] = field(default_factory=dict)
    """Contents that replace those on disk. `None` is a deleted file."""

    @cached_property
    def types(self) -> Mapping[str, Type]:
        return doc_types.with_vocabulary(self._own_types, self._load_vocabulary())

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """Return the project's words. If they are broken, ours still protect a user's notes."""
        try:
            return self._load_vocabulary()
        except OraclesError:
            return vocabulary.load()  # `types` reports it.

    def _load_vocabulary(self) -> Vocabulary:
        own_types = frozenset(doc_types.load(self._own_types)).difference(doc_types.load())
        return vocabulary.load(self.text(vocabulary.FILE), own_types)

    @cached_property
    def _own_types(self) -> str:
        return self.text(doc_types.FILE)

    @property
    def project(self) -> str:
        """Return the project's name, which is the same in every clone and work tree."""
        return self._project.name

    @property
    def project_fields(self) -> dict[str, object]:
        """Return the frontmatter that a new note needs. A vault in the project needs none."""
        return {} if self._is_in_project(self.vault) else self._project.fields

    def other_project(self, document: Document) -> str:
        """Return the name of the document's project, unless it is this one or it gives none."""
        if not document.project:
            return ""
        # In a project's own documents, the key may well mean something else.
        if self._is_in_project(self.root / document.path) and not projects.is_marked(document):
            return ""
        if self._project.owns(document):
            return ""
        is_namesake = document.project == self.project
        where = document.front.text("checkout") or document.front.text("repository")
        return f"{document.project} ({where})" if is_namesake else document.project

    def is_set_aside(self, document: Document) -> bool:
        """Say whether it is for another project of the vault. `project: Redesign` may be none."""
        if not self.other_project(document):
            return False
        names = map(folded, document.front.words("project"))
        return projects.is_marked(document) or not self._vault_projects.isdisjoint(names)

    @cached_property
    def _vault_projects(self) -> frozenset[str]:
        return projects.registered(self.vault)

    def register_project(self) -> None:
        if not self._is_in_project(self.vault):
            projects.register(self.project, self.vault)

    def _is_in_project(self, path: Path) -> bool:
        return path.is_relative_to(self.root) or path.is_relative_to(repo.main_checkout(self.root))

    @cached_property
    def _project(self) -> Project:
        return Project(self.root, self.git, self.settings.memory.project)

    def is_template(self, path: str) -> bool:
        return self._templates.include(path)

    @cached_property
    def _templates(self) -> Templates:
        return Templates(self.root, self.vault, self.vocabulary)

    @cached_property
    def vault(self) -> Path:
        """Return the vault's folder, which need not exist.

        Only the config, never a symlink, can put it outside the project. A linked work tree has no
        copy of an untracked vault, so it shares the main checkout's.
        """
        configured = self.settings.memory.vault
        local = Path(os.path.realpath(self.root / configured))
        if not local.is_relative_to(self.root):
            return local if configured.is_absolute() else self.root / ".git/no-vault"
        return local if os.path.exists(local / VAULT_MARKER) else self._in_main(local) or local

    @cached_property
    def lasting_vault(self) -> Path:
        """Return where journals go. A linked work tree's copy of the vault is removed with it."""
        if not (self.vault.is_relative_to(self.root) and repo.is_linked(self.root)):
            return self.vault
        return self._in_main(self.vault) or self.spare_vault or self.vault

    @cached_property
    def spare_vault(self) -> Path | None:
        """Return the folder for the journals of a repository whose main checkout has no vault."""
        name = digest(str(repo.common_folder(self.root)))
        return (dirs.data(self.git.env) / "vaults" / name).resolve() if self.git else None

    def _in_main(self, local: Path) -> Path | None:
        """Return the main checkout's vault, if it has one at the same place."""
        main = repo.main_checkout(self.root)
        shared = main / local.relative_to(self.root)
        is_vault = os.path.exists(shared / VAULT_MARKER) and shared.resolve() == shared
        return shared if is_vault and main != self.root else None

    @cached_property
    def files(self) -> list[str]:
        """List every file of the project, Markdown or not."""
        return self._listed()

    @cached_property
    def markdown(self) -> list[str]:
        """List the Markdown files of the project, and of the vault even if git ignores it."""
        listed = self._listed(*(f":(icase)*{suffix}" for suffix in MARKDOWN))
        vault = (path for path in self._walk(self.vault) if path not in self.overlay)
        # Obsidian's bin is often committed along with the vault.
        listed = [path for path in listed if "/.trash/" not in f"/{path}"]
        return sorted(filter(is_markdown, {*listed, *vault}))

    @cached_property
    def documents(self) -> list[Document]:
        """Return the documents that steer an agent."""
        return [doc for doc in self._candidates if self.steers(doc) and not self.excludes(doc.path)]

    @cached_property
    def _candidates(self) -> list[Document]:
        return list(filter(None, map(self.read, self.markdown)))

    @cached_property
    def decisions(self) -> list[Document]:
        """Return the project's decisions: those in our format, and records in one of their own."""
        found = [doc for doc in self._candidates if doc.type == "decision"]
        ours = (doc for doc in found if self.counts(doc) and not self.excludes(doc.path))
        return [doc for doc in ours if doc.is_record or self.steers(doc)]

    def steering(self, paths: Iterable[str]) -> list[Document]:
        found = (self.read(path) for path in paths)
        return [doc for doc in found if doc and self.steers(doc) and not self.excludes(doc.path)]

    def steers(self, document: Document) -> bool:
        return self._is_meant_to_steer(document) and self.counts(document)

    def counts(self, document: Document) -> bool:
        """Say whether a document is about this project: neither a template nor another's."""
        is_template = document.has_blank_title or self.is_template(document.path)
        return not (is_template or self.is_set_aside(document))

    def _is_meant_to_steer(self, document: Document) -> bool:
        if document.role or document.is_human_owned or self.type_of(document):
            return True
        if document.paths and document.is_record:
            return True  # A decision record, which `paths` ties to its code.
        is_foreign = (
            document.declared_type or document.is_site_page or document.path.endswith("SKILL.md")
        )
        keys = {"paths", "expires", "agents"}.intersection(document.front.fields)
        is_intended = document.targets_oracles or document.front.error or "agents" in keys
        return bool(keys and is_intended and not is_foreign)

    def type_of(self, document: Document) -> Type | None:
        if document.role is Role.MODULE and self.is_module(os.path.dirname(document.path)):
            return self.types["module"]
        type_ = self.types.get(document.declared_type) if document.declared_type else None
        if type_ and type_by_folder(document.path, self.vocabulary):
            return type_
        if type_ is None or document.is_site_page:
            return None
        is_intended = (
            document.targets_oracles
            or document.front.error
            or doc_types.load(self._own_types)[type_.name] != doc_types.load().get(type_.name)
            or (self.root / document.path).is_relative_to(self.vault)
            or type_.resembles(document)
        )
        return type_ if is_intended else None

    def is_module(self, folder: str) -> bool:
        return globs.matches_folder(folder, self.settings.docs.modules)

    def parse(self, source: Source | None) -> Document | None:
        """Return the source as a document, if it is Markdown."""
        if isinstance(source, Document):
            return source
        if source is None or not is_markdown(source.path):
            return None
        return Document(source.path, source.text, self.vocabulary)

    def read(self, path: str) -> Document | None:
        """Return the document if it may steer an agent. Most files are ruled out by their head."""
        if path in self.overlay:
            return self.parse(self.overlay[path])
        return self.load(path, self.holds, skims=True)

    def load(
        self, path: str, may_follow: Callable[[Path], bool], *, skims: bool = False
    ) -> Document | None:
        """Read a document from the disk. With `skims`, only if its head says that it may steer."""
        prefilter = (lambda: self._prefilter) if skims else None
        return loading.load(self.root, path, may_follow, self.vocabulary, prefilter)

    def under(self, folder: Path) -> list[str]:
        """List the files in a folder and below it, whether or not git ignores them."""
        return list(self._walk(folder))

    def _walk(self, folder: Path) -> Iterator[str]:
        for parent, children, names in os.walk(folder):
            children[:] = sorted(set(children) - _SKIPPED_FOLDERS)
            prefix = f"{self.name(Path(parent))}/".removeprefix("./")
            yield from (prefix + name for name in sorted(names))

    def text(self, path: str) -> str:
        if path in self.overlay:
            source = self.overlay[path]
            return source.text if source else ""
        return files.text_or_empty(self.root / path)

    def holds(self, file: Path) -> bool:
        """Return whether the file, with symlinks resolved, is in the project or the vault."""
        real = Path(os.path.realpath(file))
        return real.is_relative_to(self.root) or real.is_relative_to(self.vault)

    def name(self, file: Path) -> str:
        return str(file.relative_to(self.root) if file.is_relative_to(self.root) else file)

    @cached_property
    def _prefilter(self) -> str:
        return loading.prefilter_for(self.types, self.vocabulary)

    def excludes(self, path: str) -> bool:
        lists = (self.settings.exclude, self.settings.of("docs").exclude)
        return globs.is_vendored(path) or any(globs.matches(path, patterns) for patterns in lists)

    def _listed(self, *patterns: str) -> list[str]:
        if self.git:
            deleted = self.git.fields("ls-files", "-z", "--deleted", "--", *patterns)
            found = set(self.git.list_files(*patterns)).difference(deleted)
        else:
            found = set(islice(self._walk(self.root), _MAX_WITHOUT_GIT))
        return sorted(path for path in {*found, *self.overlay} if self.overlay.get(path, True))
