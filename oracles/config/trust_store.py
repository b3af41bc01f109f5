"""Records what the user has allowed a project's config to do.

Hooks run without a permission prompt, and an agent can edit the config. So a key that could run or
read something of the agent's choosing takes effect only once the user has seen its exact value.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from oracles.config.schema import OracleKeys, is_opt_in
from oracles.config.settings import names_a_folder
from oracles.core.errors import OraclesError
from oracles.core.tables import Table
from oracles.git import repo
from oracles.system import dirs, files, safe_write

_FORMAT = 1
_GUARDED_KEYS = (
    "command",
    "args",
    "env",
    "suites",
    "folder",
    "requires",
    "config_options",
    "check_args",
    "drop_args",
    "file_prefix",
    "formats",
)
_FOLDER_KEYS = (("rule_dirs",), ("memory", "vault"), ("memory", "sources"), ("memory", "model"))
"""These need trust if they lead out of the project."""


@dataclass(frozen=True)
class Grant:
    """One key of a project's config that needs trust."""

    keys: tuple[str, ...]
    value: object

    @property
    def name(self) -> str:
        return ".".join(self.keys)

    @property
    def text(self) -> str:
        # JSON escapes control characters, which could hide part of a value on a terminal.
        return f"{json.dumps(self.name)[1:-1]} = {json.dumps(self.value)}"

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()

    def withdraw_from(self, layer: Table) -> None:
        for key in self.keys[:-1]:
            layer = layer[key]
        if self.value is True:
            del layer[self.keys[-1]]
        else:
            layer[self.keys[-1]] = ()


def grants(layer: Table, root: Path, env: Mapping[str, str], oracles: OracleKeys) -> list[Grant]:
    found = [
        Grant((section, name, key), table[key])
        for section in ("oracle", "lsp")
        for name, table in layer.get(section, {}).items()
        for key in _GUARDED_KEYS
        if key in table
    ]
    for name, table in layer.get("oracle", {}).items():
        if is_opt_in(oracles.get(name, {})) and table.get("enabled") and "command" not in table:
            found.append(Grant(("oracle", name, "enabled"), True))
    if refresh := layer.get("docs", {}).get("refresh"):
        found.append(Grant(("docs", "refresh"), refresh))
    model = layer.get("memory", {}).get("model", "")
    if model not in ("", "auto", "off") and not names_a_folder(model):
        found.append(Grant(("memory", "model"), model))
    for keys in _FOLDER_KEYS:
        section = layer.get(keys[0], {}) if len(keys) > 1 else layer
        value = section.get(keys[-1], ())
        names = [value] if isinstance(value, str) else value
        paths = (os.path.realpath(dirs.expand(name, env, root)) for name in names)
        if not all(Path(path).is_relative_to(root) for path in paths):
            found.append(Grant(keys, value))
    return found


def read(root: Path, env: Mapping[str, str]) -> list[str] | None:
    """Return the digests trusted in a project, or `None` if it was never trusted."""
    return _load(env)[1].get(str(repo.common_folder(root)))


def record(root: Path, env: Mapping[str, str], granted: Iterable[Grant]) -> None:
    """Add to what is trusted. Old values stay, as a worktree on another branch may need them."""
    stored, projects = _load(env)
    project = str(repo.common_folder(root))
    projects[project] = sorted({*projects.get(project, ()), *(grant.digest for grant in granted)})
    document = json.dumps({"format": _FORMAT, "projects": projects}, indent=2) + "\n"
    dirs.private(_path(env).parent)
    safe_write.replace(_path(env), document.encode(), expected=stored, mode=0o600)


def _path(env: Mapping[str, str]) -> Path:
    return dirs.data(env) / "trust.json"


def _load(env: Mapping[str, str]) -> tuple[bytes | None, dict[str, list[str]]]:
    try:
        content = files.read(_path(env))
        if content is None:
            return None, {}
        document = json.loads(content.text)
        if document["format"] != _FORMAT:
            raise OraclesError(f"{_path(env)} is from a later version of oracles; upgrade it")
        return content.data, {name: list(hashes) for name, hashes in document["projects"].items()}
    except (files.UnreadableError, ValueError, LookupError, TypeError, AttributeError) as error:
        hint = "fix or remove it, then run `oracles trust` again"
        raise OraclesError(f"{_path(env)} is damaged ({error}); {hint}") from error
