"""Finds the rules that apply to a file, in all the places that they come from."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from oracles.checks.project import Project
from oracles.system import files, folders

CONFIG_NAMES = ("sgconfig.yml", "sgconfig.yaml")


@dataclass(frozen=True)
class Rule:
    id: str
    file: Path
    text: str
    """As it was written: PyYAML would write `severity: off` back as a boolean."""
    fields: dict[str, Any]
    base: Path
    """What its globs are relative to."""

    @property
    def globs(self) -> list[str]:
        return [*_names(self.fields.get("files")), *_names(self.fields.get("ignores"))]


@dataclass(frozen=True)
class Catalogue:
    rules: tuple[Rule, ...]
    utilities: tuple[Rule, ...]
    languages: dict[str, Any]
    """The keys of the project's sgconfig.yml that say which file is in which language."""
    files: tuple[Path, ...]
    """Everything that was read to make it."""
    problems: tuple[str, ...]


def load(sgconfig: Path | None, project: Project) -> Catalogue:
    """A rule from a later place overrides one of the same id from an earlier place."""
    reader = _Reader(project, [], [])
    config = reader.config(sgconfig) if sgconfig else {}
    root = project.root
    base = sgconfig.parent if sgconfig else root
    optional = (folders.config(project.env) / "rules", root / ".oracles/rules")
    personal, own = ([folder] if os.path.exists(folder) else [] for folder in optional)

    rules: dict[str, Rule] = {}
    rules |= reader.rules([folders.bundled("rules") / "rules"], root)
    rules |= reader.rules(personal, root)
    rules |= reader.rules([base / name for name in _names(config.get("ruleDirs"))], base)
    rules |= reader.rules(own, root)
    for folder in project.settings.rule_dirs:
        rules |= reader.rules([folder], root)
    utilities = reader.rules([base / name for name in _names(config.get("utilDirs"))], base)

    return Catalogue(
        tuple(rules.values()),
        tuple(utilities.values()),
        {key: config[key] for key in ("languageGlobs", "languageInjections") if config.get(key)},
        tuple(reader.files),
        tuple(dict.fromkeys(reader.problems)),
    )


def shown(file: Path, project: Project) -> str:
    return str(file.relative_to(project.root) if file.is_relative_to(project.root) else file)


def _names(value: object) -> list[str]:
    """A list of folders or globs. A glob may also be written as `{glob: …}`."""
    entries = value if isinstance(value, list) else []
    return [str(each.get("glob") if isinstance(each, dict) else each) for each in entries]


def _is_config(config: object) -> bool:
    globs = (config.get("languageGlobs") or {}) if isinstance(config, dict) else None
    if not isinstance(config, dict) or not isinstance(globs, dict):
        return False
    return all(isinstance(each, list) for each in [config.get("ruleDirs") or [], *globs.values()])


@dataclass(frozen=True)
class _Reader:
    project: Project
    files: list[Path]
    problems: list[str]

    def config(self, file: Path) -> dict[str, Any]:
        for _, config in self._documents(file):
            if _is_config(config):
                return dict(config)
            self._report(file, "`ruleDirs` must be a list, and `languageGlobs` a mapping of lists")
        return {}

    def rules(self, places: list[Path], base: Path) -> dict[str, Rule]:
        found: dict[str, Rule] = {}
        for file in dict.fromkeys(file for folder in places for file in self._yaml_files(folder)):
            for text, fields in self._documents(file):
                name = fields.get("id") if isinstance(fields, dict) else None
                if not name or not isinstance(name, str):
                    self._report(file, "a rule needs an `id`")
                elif name in found:
                    other = shown(found[name].file, self.project)
                    self._report(file, f"the id `{name}` is already used in {other}")
                else:
                    found[name] = Rule(name, file, text, fields, base)
        return found

    def _yaml_files(self, folder: Path) -> Iterator[Path]:
        def report(error: OSError) -> None:
            self.files.append(folder)
            self._report(
                Path(error.filename), f"this rule folder cannot be read ({error.strerror})"
            )

        for parent, children, names in os.walk(folder, onerror=report):
            # Hidden names are editors' lock and backup files; ast-grep passes over them too.
            children[:] = sorted(child for child in children if not child.startswith("."))
            for name in sorted(names):
                if name.endswith((".yml", ".yaml")) and not name.startswith("."):
                    yield Path(parent, name)

    def _documents(self, file: Path) -> tuple[tuple[str, Any], ...]:
        self.files.append(file)
        try:
            content = files.read(file)
            return _split(content.text if content else "")
        except (files.UnreadableError, ValueError) as error:
            self._report(file, str(error))
            return ()

    def _report(self, file: Path, problem: str) -> None:
        self.problems.append(f"{shown(file, self.project)}: {problem}")


@lru_cache(maxsize=2048)
def _split(text: str) -> tuple[tuple[str, Any], ...]:
    """Each YAML document that is not empty: its own text, and its fields as strings."""
    # At the `write` tempo, a cold hook should not pay for this import.
    import yaml

    documents = []
    try:
        loader = yaml.BaseLoader(text)
        while loader.check_node():
            node = loader.get_node()
            if node and node.value:
                indent = " " * node.start_mark.column
                own_text = indent + text[node.start_mark.index : node.end_mark.index]
                documents.append((own_text, loader.construct_document(node)))
    except yaml.MarkedYAMLError as error:
        line = f" on line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise ValueError(f"not valid YAML{line}: {error.problem}") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(f"not valid YAML: {str(error).splitlines()[0]}") from error
    return tuple(documents)
