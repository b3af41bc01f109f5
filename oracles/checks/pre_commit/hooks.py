"""Chooses the hooks to run: those that apply, are installed, and that no other oracle covers."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from oracles.checks import command_lines, pre_commit_config, pre_commit_store
from oracles.checks.base import Formatter, Oracle
from oracles.checks.context import RunContext
from oracles.checks.pre_commit_config import Hook
from oracles.checks.workspace import Workspace
from oracles.core import toml
from oracles.core.errors import OraclesError, UnsupportedError

_SHARED_KEYS = ("files", "exclude", "default_stages", "default_language_version")
_ABOUT_THE_COMMIT = {
    *("no-commit-to-branch", "forbid-new-submodules", "destroyed-symlinks", "commitizen-branch"),
    *("check-branch", "check-author-name", "check-author-email", "uv-sync", "poetry-install"),
}
_ONLINE = {
    *("lychee", "markdown-link-check", "pip-audit", "python-safety-dependencies-check"),
    *("pip-compile", "trufflehog", "ggshield", "terraform_validate", "pre-commit-update"),
}
_COMMANDS = {
    "ruff": ("ruff check",),
    "ruff-format": ("ruff format",),
    "cargo": ("cargo check", "cargo clippy"),
    "rustfmt": ("cargo fmt", "rustfmt"),
    "taplo": ("taplo format", "taplo fmt"),
    "golangci-lint": ("golangci-lint run",),
    "go-vet": ("go vet",),
    "lock-file": ("uv lock", "poetry lock"),
    "django-migrations": (),
    "tests": ("pytest", "jest", "vitest", "go test", "cargo test"),
}
"""What an oracle does the work of, where that is not simply its program."""


@dataclass(frozen=True)
class Entry:
    hook: Hook
    """With what its own repository says of it."""
    config: dict[str, Any]
    """A config that holds only this hook."""
    is_cloned: bool

    @property
    def command(self) -> tuple[object, ...]:
        hook = self.hook
        source = (hook.repo, hook.rev, hook.id, hook.additional_dependencies)
        return (*source, hook.language, hook.entry, hook.args)


def read(config: Path, text: str, runner: str, workspace: Workspace) -> list[Entry]:
    """List the hooks of a config that a commit or a push runs on files."""
    import yaml

    try:
        pre_commit_config.parse(config, text)
        top = toml.loads(text) if config.suffix == ".toml" else yaml.safe_load(text)
        entries = list(_entries(config, top, runner, workspace))
    except (pre_commit_config.UnreadableConfigError, yaml.YAMLError) as error:
        raise UnsupportedError(str(error)) from error
    return [entry for entry in entries if _is_about_files(entry.hook)]


def _entries(
    config: Path, top: dict[str, Any], runner: str, workspace: Workspace
) -> Iterator[Entry]:
    import yaml

    shared = {key: top[key] for key in _SHARED_KEYS if key in top}
    for repo in top.get("repos") or ():
        url, rev = str(repo.get("repo")), str(repo.get("rev"))
        manifest = pre_commit_store.manifest(url, rev, runner, workspace.env)
        published = yaml.safe_load(workspace.files.text(manifest)) if manifest else []
        defaults = {keys["id"]: keys for keys in published}
        for keys in repo.get("hooks") or ():
            merged = defaults.get(keys.get("id"), {}) | keys
            text = json.dumps(shared | {"repos": [repo | {"hooks": [merged]}]}, default=str)
            (hook,) = pre_commit_config.parse(config.with_suffix(".yaml"), text)
            is_cloned = bool(manifest) or url == "local" or (url, runner) == ("builtin", "prek")
            yield Entry(hook, shared | {"repos": [repo | {"hooks": [keys]}]}, is_cloned)


def _is_about_files(hook: Hook) -> bool:
    is_ours = hook.id == "oracles" or hook.arguments("oracles") is not None
    is_about_runner = hook.repo == "meta" or hook.id in _ABOUT_THE_COMMIT
    return hook.is_automatic and not is_ours and not is_about_runner


def is_installed(entry: Entry, runner: str, workspace: Workspace) -> bool:
    hook = entry.hook
    if not entry.is_cloned:
        return False
    if hook.repo == "builtin" or hook.language in pre_commit_store.WITHOUT_ENVIRONMENT:
        return True
    installations = pre_commit_store.installations(hook, workspace.env)
    return any(installation.runner == runner for installation in installations)


def needs_network(hook: Hook) -> bool:
    return hook.id in _ONLINE or hook.language.startswith("docker")


def program(hook: Hook) -> str:
    """Return the program of a hook that brings none along, or "" if it does."""
    is_borrowed = hook.language in ("system", "unsupported")
    is_script = hook.repo == "local" and hook.language in ("script", "unsupported_script")
    words = command_lines.split(hook.entry)
    if not words or not (is_borrowed or is_script):
        return ""
    return os.path.join(".", words[0]) if is_script else words[0]


def is_covered(hook: Hook, paths: Sequence[str], context: RunContext) -> bool:
    """Check whether another oracle runs the hook's tool on all of `paths`."""
    from oracles.checks.registry import ORACLES  # The registry imports this package.

    if not paths or any(separator in hook.entry for separator in ("&&", ";")):
        return False
    others = [oracle for oracle in ORACLES if oracle.name != "pre-commit"]
    return all(any(_covers(oracle, hook, path, context) for oracle in others) for path in paths)


def _covers(oracle: Oracle, hook: Hook, path: str, context: RunContext) -> bool:
    is_off = isinstance(oracle, Formatter) and context.settings.format == "off"
    if is_off or not oracle.is_enabled(context.settings):
        return False

    def find_commands() -> tuple[str, ...]:
        with suppress(OraclesError):
            if plan := oracle.plan(path, context):
                return _COMMANDS.get(oracle.name, (plan.program.name,) if plan.program else ())
        return ()

    commands = context.files.memo(("commands run", oracle.name, path), find_commands)
    return any(hook.arguments(*command.split()) is not None for command in commands)
