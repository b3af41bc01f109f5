"""Collects the bundled, personal and project rules that apply to a file."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from oracles.checks.rules.rule_files import Defect, Document, Reader, listed, shown
from oracles.checks.workspace import Workspace
from oracles.core.change import Source
from oracles.system import dirs

CONFIG_NAMES = ("sgconfig.yml", "sgconfig.yaml")
OWN_FOLDER = ".oracles"
RULES_FOLDER = "rules"


class Origin(StrEnum):
    BUNDLED = "bundled"
    PERSONAL = "personal"
    PROJECT = "project"
    ADDED = "rule_dirs"


@dataclass(frozen=True)
class Rule(Document):
    base: Path
    """The folder that its globs are relative to."""
    origin: Origin

    @property
    def files(self) -> list[str]:
        return _names(self.fields.get("files"))

    @property
    def ignores(self) -> list[str]:
        return _names(self.fields.get("ignores"))

    @property
    def severity(self) -> str:
        return str(self.fields.get("severity") or "hint")


@dataclass(frozen=True)
class Catalogue:
    rules: tuple[Rule, ...]
    overridden: tuple[Rule, ...]
    utilities: tuple[Rule, ...]
    languages: dict[str, Any]
    """The keys of the project's sgconfig.yml that map files to languages."""
    files: tuple[Path, ...]
    """Every file that was read to build it."""
    folders: tuple[Path, ...]
    """Every folder where a new rule could appear."""
    defects: tuple[Defect, ...]


def load(
    sgconfig: Path | None,
    workspace: Workspace,
    overrides: Mapping[Path, Source | None] | None = None,
) -> Catalogue:
    """Load all rules. Of two with the same id, the one from the later origin wins."""
    reader = Reader(workspace, overrides or {})
    config = reader.config(sgconfig) if sgconfig else {}
    root = workspace.root
    base = sgconfig.parent if sgconfig else root
    optional = (dirs.config(workspace.env) / RULES_FOLDER, root / OWN_FOLDER / RULES_FOLDER)
    personal, local = ([folder] if reader.has_folder(folder) else [] for folder in optional)

    found = [
        *_rules(reader, [dirs.bundled("rules") / RULES_FOLDER], root, Origin.BUNDLED),
        *_rules(reader, personal, root, Origin.PERSONAL),
        *_rules(reader, named_folders(config, "ruleDirs", base), base, Origin.PROJECT),
        *_rules(reader, local, root, Origin.PROJECT),
    ]
    for folder in workspace.settings.rule_dirs:
        found += _rules(reader, [folder], root, Origin.ADDED)
    utilities = _rules(reader, named_folders(config, "utilDirs", base), base, Origin.PROJECT)

    winners = {rule.id: rule for rule in found}
    return Catalogue(
        tuple(winners.values()),
        # One file may be reached twice, as when sgconfig.yml lists our own folder.
        tuple(rule for rule in found if rule.file != winners[rule.id].file),
        tuple(utilities),
        {key: config[key] for key in ("languageGlobs", "languageInjections") if config.get(key)},
        tuple(reader.files),
        (*reader.folders, *optional),
        tuple(dict.fromkeys(reader.defects)),
    )


def named_folders(config: dict[str, Any], key: str, base: Path) -> list[Path]:
    return [base / name for name in _names(config.get(key))]


def duplicate(rule: Document, other: Document, workspace: Workspace) -> str:
    return f"the id `{rule.id}` is already used in {shown(other.file, workspace)}"


def _names(value: object) -> list[str]:
    """Read a list of folders or globs. A glob may also be written as `{glob: …}`."""
    return [str(item.get("glob") if isinstance(item, dict) else item) for item in listed(value)]


def _rules(reader: Reader, folders: list[Path], base: Path, origin: Origin) -> list[Rule]:
    found: dict[str, Rule] = {}
    for rule in reader.documents(folders):
        if rule.id in found:
            reader.report(rule.file, duplicate(rule, found[rule.id], reader.workspace), rule.id)
        else:
            found[rule.id] = Rule(rule.id, rule.file, rule.text, rule.fields, base, origin)
    return list(found.values())
