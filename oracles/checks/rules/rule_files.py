"""Reads ast-grep's YAML files, collecting errors instead of stopping at the first."""

import os
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from oracles.checks.workspace import Workspace
from oracles.core import languages
from oracles.core.change import Source
from oracles.system import files


@dataclass(frozen=True)
class Document:
    """A rule, a utility or a rule's examples."""

    id: str
    file: Path
    text: str
    """The original YAML. PyYAML would write `severity: off` back as a boolean."""
    fields: dict[str, Any]


@dataclass(frozen=True)
class Defect:
    text: str
    id: str | None = None
    """The rule that it concerns, if that could be read."""


@dataclass(frozen=True)
class Reader:
    workspace: Workspace
    overrides: Mapping[Path, Source | None] = field(default_factory=dict)
    """Files to read in place of those on disk. `None` means absent.

    The workspace's own overrides do not apply, since a catalogue is cached across requests.
    """
    files: list[Path] = field(default_factory=list)
    folders: list[Path] = field(default_factory=list)
    defects: list[Defect] = field(default_factory=list)

    def config(self, file: Path) -> dict[str, Any]:
        for _, config in self._parts(file):
            if _is_config(config):
                return dict(config)
            self.report(file, "`ruleDirs` must be a list, and `languageGlobs` a mapping of lists")
        return {}

    def documents(
        self, folders: Iterable[Path], passing_over: Container[Path] = ()
    ) -> Iterator[Document]:
        found = (file for folder in folders for file in self._yaml_files(folder, passing_over))
        for file in dict.fromkeys(found):
            for text, fields in self._parts(file):
                name = fields.get("id") if isinstance(fields, dict) else None
                if name and isinstance(name, str):
                    yield Document(name, file, text, fields)
                else:
                    self.report(file, "it needs an `id`")

    def has_folder(self, folder: Path) -> bool:
        return os.path.exists(folder) or any(self._overrides_under(folder))

    def report(self, file: Path, problem: str, rule_id: str | None = None) -> None:
        self.defects.append(Defect(f"{shown(file, self.workspace)}: {problem}", rule_id))

    def _yaml_files(self, folder: Path, passing_over: Container[Path]) -> Iterator[Path]:
        def report(error: OSError) -> None:
            self.files.append(folder)
            self.report(Path(error.filename), f"this rule folder cannot be read ({error.strerror})")

        added = self._overrides_under(folder)
        yield from (file for file in added if not any(map(passing_over.__contains__, file.parents)))
        for parent, children, names in os.walk(folder, onerror=None if added else report):
            self.folders.append(Path(parent))
            # Hidden names are editors' lock and backup files; ast-grep skips them too.
            children[:] = sorted(
                child
                for child in children
                if not child.startswith(".") and Path(parent, child) not in passing_over
            )
            for name in sorted(names):
                if name.endswith(languages.YAML) and not name.startswith("."):
                    yield Path(parent, name)

    def _overrides_under(self, folder: Path) -> list[Path]:
        folder = Path(os.path.normpath(folder))
        inside = (file for file in self.overrides if file.is_relative_to(folder))
        visible = (file for file in inside if "/." not in f"/{file.relative_to(folder)}")
        return [file for file in visible if file.suffix in languages.YAML]

    def _parts(self, file: Path) -> tuple[tuple[str, Any], ...]:
        self.files.append(file)
        try:
            content = self.overrides[file] if file in self.overrides else files.read(file)
            return _split(content.text if content else "")
        except (files.UnreadableError, ValueError) as error:
            self.report(file, str(error))
            return ()


def shown(file: Path, workspace: Workspace) -> str:
    """Format a path for a message, relative to the root if it is in the project."""
    return str(file.relative_to(workspace.root) if file.is_relative_to(workspace.root) else file)


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _is_config(config: object) -> bool:
    if not isinstance(config, dict):
        return False
    rule_dirs, globs = config.get("ruleDirs") or [], config.get("languageGlobs") or {}
    if not isinstance(globs, dict):
        return False
    return all(isinstance(value, list) for value in [rule_dirs, *globs.values()])


@lru_cache(maxsize=2048)
def _split(text: str) -> tuple[tuple[str, Any], ...]:
    """Return the text and the fields, as strings, of each non-empty YAML document."""
    # At the `write` tempo, a cold hook should not pay for this import.
    from oracles.core import yaml_loader

    documents = []
    with yaml_loader.explained():
        loader = yaml_loader.Loader(text)
        while loader.check_node():
            node = loader.get_node()
            if node and node.value:
                indent = " " * node.start_mark.column
                original = indent + text[node.start_mark.index : node.end_mark.index]
                documents.append((original, loader.construct_document(node)))
    return tuple(documents)
