"""Reads the hooks that a project gives to pre-commit or prek."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from oracles.checks import command_lines
from oracles.checks.workspace import Workspace
from oracles.core import globs, toml
from oracles.core.errors import OraclesError
from oracles.system import dirs

FILES = ("prek.toml", ".pre-commit-config.yaml", ".pre-commit-config.yml")
"""In the order in which prek looks for them."""
INSTALL = {"pre-commit": "install-hooks", "prek": "prepare-hooks"}
"""Each runner, and its subcommand that installs hooks."""

_PUBLIC_ENTRIES = {
    "ruff": "ruff check",
    "ruff-check": "ruff check",
    "ruff-format": "ruff format",
    "black-jupyter": "black",
    "biome-check": "biome check",
    "biome-ci": "biome ci",
    "biome-format": "biome format",
    "biome-lint": "biome lint",
    "go-fmt": "gofmt",
    "golangci-lint-full": "golangci-lint",
    "import-linter": "lint-imports",
    "markdownlint-fix": "markdownlint",
    "sqlfluff-fix": "sqlfluff fix",
    "sqlfluff-lint": "sqlfluff lint",
    "taplo-format": "taplo format",
    "taplo-lint": "taplo lint",
    "ty": "ty check",
    "yapf-diff": "yapf",
}
"""The command of each published hook whose id is not the name of its tool."""

_PUBLIC_ARGS = {"mypy": ["--ignore-missing-imports", "--scripts-are-modules"]}
"""The `args` that a published hook has until a project sets its own."""

_FLAVOUR = re.compile(r"-(docker|system|src|conda|py)$")
_FILE_STAGES = {"pre-commit", "commit", "pre-push", "push", "pre-merge-commit", "merge-commit"}
_FROZEN = re.compile(r"""rev["']?\s*[:=]\s*["']?([0-9a-f]{40})["']?,?\s*#\s*(?:frozen:)?\s*(\S+)""")
_VERSION = re.compile(r"v?(\d+(?:\.\d+)+(?:-?[a-z]+\.?\d+)?)(?:-\d+)?")


class UnreadableConfigError(OraclesError):
    """The file is not a config that pre-commit or prek would accept."""


@dataclass(frozen=True)
class Pattern:
    """The value of `files` or `exclude`: a regular expression, or prek's list of globs."""

    regex: re.Pattern[str] | None = None
    globs: tuple[str, ...] = ()

    def matches(self, path: str) -> bool:
        if self.regex:
            return bool(self.regex.search(path))
        return globs.matches(path, [f"/{glob}" for glob in self.globs])


@dataclass(frozen=True)
class Hook:
    """One entry of a config. What a published hook's own manifest sets is left empty."""

    config: Path
    id: str
    repo: str
    rev: str
    version: str
    """The version that `rev` stands for. Empty for a branch, or a commit with no comment."""
    entry: str
    language: str
    args: tuple[str, ...]
    additional_dependencies: tuple[str, ...]
    stages: tuple[str, ...]
    """Its own, or else the config's default. Empty means every stage."""
    files: tuple[Pattern, ...]
    """The config's and its own. A path must match all of them."""
    exclude: tuple[Pattern, ...]
    types: tuple[str, ...]
    types_or: tuple[str, ...]
    exclude_types: tuple[str, ...]
    pass_filenames: bool
    always_run: bool

    @property
    def is_automatic(self) -> bool:
        """Whether a commit or a push runs it on files, unlike a `manual` or `commit-msg` hook."""
        return not self.stages or not _FILE_STAGES.isdisjoint(self.stages)

    def arguments(self, *command: str) -> tuple[str, ...] | None:
        """Return what it passes to a command such as `ruff check`. `None` if it runs another."""
        for words in self._commands:
            if words[: len(command)] == command:
                return words[len(command) :]
        return None

    @cached_property
    def _commands(self) -> list[tuple[str, ...]]:
        name = _FLAVOUR.sub("", self.id)
        entry = self.entry or _PUBLIC_ENTRIES.get(name, name)
        return list(command_lines.in_words([*command_lines.split(entry), *self.args]))

    def is_given(self, file: Path) -> bool:
        """Return whether the runner would pass it the file, which need not exist yet."""
        folder = os.path.join(os.path.dirname(self.config), "")
        path = str(file).removeprefix(folder)
        if path == str(file):
            return False
        if not all(pattern.matches(path) for pattern in self.files):
            return False
        if any(pattern.matches(path) for pattern in self.exclude):
            return False
        if not (self.types or self.types_or or self.exclude_types):
            return True
        tags = _tags(file)
        has_one = not self.types_or or not tags.isdisjoint(self.types_or)
        return has_one and tags.issuperset(self.types) and tags.isdisjoint(self.exclude_types)


def above(path: str, workspace: Workspace) -> list[Path]:
    """List the config of each folder above `path` that has one, nearest first."""
    configs = []
    for folder in workspace.parents(path):
        candidates = (dirs.child(folder, name) for name in FILES)
        if config := next(filter(workspace.files.exists, candidates), None):
            configs.append(config)
    return configs


def runners(config: Path) -> list[str]:
    """List the programs that can read the config."""
    return ["prek"] if config.suffix == ".toml" else list(INSTALL)


def hooks(path: str, workspace: Workspace) -> tuple[Hook, ...]:
    """List the hooks of each config above `path`, nearest first. Skip a config that is broken."""
    return _read_all(path, workspace)[0]


def problems(path: str, workspace: Workspace) -> tuple[str, ...]:
    """Say what is wrong with each config above `path` that cannot be read."""
    return _read_all(path, workspace)[1]


def running(path: str, workspace: Workspace, *command: str) -> list[Hook]:
    """List the hooks above `path` that run a tool, or a subcommand such as `ruff check`."""
    return workspace.files.memo(
        ("hooks running", os.path.dirname(path), command),
        lambda: [hook for hook in hooks(path, workspace) if hook.arguments(*command) is not None],
    )


def _read_all(path: str, workspace: Workspace) -> tuple[tuple[Hook, ...], tuple[str, ...]]:
    def read() -> tuple[tuple[Hook, ...], tuple[str, ...]]:
        found: list[Hook] = []
        reasons = []
        for config in above(path, workspace):
            try:
                found += parse(config, workspace.files.text(config))
            except UnreadableConfigError as error:
                reasons.append(str(error))
                workspace.notices.setdefault(f"unreadable {config}", f"{error}; it is ignored")
        return tuple(found), tuple(reasons)

    return workspace.files.memo(("pre-commit", os.path.dirname(path)), read)


@lru_cache(maxsize=16)
def parse(config: Path, text: str) -> tuple[Hook, ...]:
    """Read the hooks of one config. Raise `UnreadableConfigError`, which names the file."""
    tags = dict(_FROZEN.findall(text))
    try:
        top = _table(toml.loads(text) if config.suffix == ".toml" else _load_yaml(text))
        return tuple(
            _hook(config, top, repo, _table(entry), tags)
            for repo in map(_table, _list(top, "repos"))
            for entry in _list(repo, "hooks")
        )
    except (ValueError, re.error, RecursionError, OverflowError) as error:
        reason = " ".join(str(error).split())
        raise UnreadableConfigError(f"{config} cannot be read: {reason}") from error


def _load_yaml(text: str) -> object:
    from oracles.core import yaml_loader

    return yaml_loader.load(text)


def _hook(
    config: Path,
    top: Mapping[str, Any],
    repo: Mapping[str, Any],
    entry: Mapping[str, Any],
    tags: Mapping[str, str],
) -> Hook:
    name, rev = str(entry.get("id", "")), str(repo.get("rev", ""))
    version = _VERSION.fullmatch(tags.get(rev, rev))
    if repo.get("repo") != "local":
        entry = {"args": _PUBLIC_ARGS.get(name, []), **entry}
    return Hook(
        config=config,
        id=name,
        repo=str(repo.get("repo", "")),
        rev=rev,
        version=version[1] if version else "",
        entry=str(entry.get("entry", "")),
        language=str(entry.get("language", "")),
        args=_strings(entry, "args"),
        additional_dependencies=_strings(entry, "additional_dependencies"),
        stages=_strings(entry, "stages") or _strings(top, "default_stages"),
        files=_patterns("files", top, entry),
        exclude=_patterns("exclude", top, entry),
        types=_strings(entry, "types"),
        types_or=_strings(entry, "types_or"),
        exclude_types=_strings(entry, "exclude_types"),
        pass_filenames=_is_true(entry.get("pass_filenames", True)),
        always_run=_is_true(entry.get("always_run", False)),
    )


def _table(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError("expected a table of keys")
    return value


def _list(table: Mapping[str, Any], key: str) -> list[Any]:
    value = table.get(key) or []
    if not isinstance(value, list):
        raise ValueError(f"`{key}` must be a list")
    return value


def _strings(table: Mapping[str, Any], key: str) -> tuple[str, ...]:
    values = _list(table, key)
    if not all(isinstance(value, str) and "\0" not in value for value in values):
        raise ValueError(f"`{key}` must be a list of strings")
    return tuple(values)


def _is_true(value: object) -> bool:
    return str(value).lower() in ("true", "yes", "on")


def _patterns(key: str, *tables: Mapping[str, Any]) -> tuple[Pattern, ...]:
    patterns = []
    for value in filter(None, (table.get(key) for table in tables)):
        match value:
            case str(regex):
                patterns.append(Pattern(re.compile(regex)))
            case {"glob": str(glob)}:
                patterns.append(Pattern(globs=(glob,)))
            case {"glob": list()}:
                patterns.append(Pattern(globs=_strings(value, "glob")))
            case _:
                raise ValueError(f"`{key}` must be a regular expression")
    return tuple(patterns)


def _tags(file: Path) -> set[str]:
    from identify import identify

    try:
        return identify.tags_from_path(str(file))
    except (ValueError, OSError):
        return {"file", "text", "non-executable"} | identify.tags_from_filename(file.name)
