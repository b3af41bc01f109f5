"""Reads how a project runs mypy, from its config and pre-commit's, and guards mypy's cache."""

import configparser
import contextlib
import json
import os
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from oracles.checks.python.python_config import PRE_COMMIT, configures
from oracles.checks.workspace import Workspace
from oracles.core.errors import CrashError

CONFIGS = ("mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg")
"""In mypy's order of preference."""

_MIRROR_ARGS = ["--ignore-missing-imports", "--scripts-are-modules"]
"""What pre-commit's mirror of mypy passes unless the entry has `args` of its own."""

_TARGET_OPTIONS = ("-p", "--package", "-m", "--module")
_PATH_OPTIONS = ("--config", "--config-file", "--exclude", "--custom-typeshed-dir")
_NAMED_CONFIG = re.compile(r"(?:^|\0)--config(?:-file)?[=\0]([^\0]+)")


@dataclass(frozen=True)
class Hook:
    """A mypy entry in pre-commit's config. `Hook()` means that there is none."""

    args: tuple[str, ...] = ()
    files: str = ""
    excludes: tuple[str, ...] = ()
    takes_files: bool = True
    has_own_stubs: bool = False

    def matches(self, path: str) -> bool:
        excluded = any(re.search(pattern, path) for pattern in self.excludes)
        return bool(re.search(self.files, path)) and not excluded


@dataclass(frozen=True)
class Setup:
    folder: Path
    config: Path | None
    hook: Hook


def find(path: str, workspace: Workspace) -> Setup | None:
    """Return how the file at `path` is checked, or `None` if its project does not use mypy."""
    key = ("mypy", os.path.dirname(path))
    config = workspace.files.memo(key, lambda: _nearest(path, workspace))
    if setup := _from_settings(path, config, workspace):
        return setup
    hooks = _hooks(workspace.files.text(workspace.root / PRE_COMMIT))
    hook = next((entry for entry in hooks if entry.matches(path)), None)
    if config and config.parent != workspace.root and not (hook and _named_config(hook)):
        # The targets that an entry names are relative to the root.
        return Setup(config.parent, config, hook if hook and hook.takes_files else Hook())
    # A file that no entry checks may still be imported by one that it does.
    if hooks:
        hook = hook or hooks[0]
        named = _named_config(hook)
        return Setup(workspace.root, workspace.root / named if named else config, hook)
    return Setup(workspace.root, config, Hook()) if config else None


def _from_settings(path: str, config: Path | None, workspace: Workspace) -> Setup | None:
    """Follow `[oracle.mypy]`, if it turns mypy on with a command line, as `oracles init` does."""
    settings = workspace.settings.of("mypy")
    if not (settings.opted_in and settings.args):
        return None
    folders = (
        workspace.root / name for name in settings.paths if f"{path}/".startswith(f"{name}/")
    )
    folder = next(filter(Path.is_dir, folders), workspace.root)
    if named := _NAMED_CONFIG.search("\0".join(settings.args)):
        config = folder / named[1]
    elif config is None or config.parent != folder:
        config = next((folder / n for n in CONFIGS if _is_config(folder / n, workspace)), None)
    names_targets = any(
        arg.partition("=")[0] in _TARGET_OPTIONS
        or (before not in _PATH_OPTIONS and os.path.exists(folder / arg))
        for before, arg in zip(("", *settings.args), settings.args, strict=False)
    )
    return Setup(folder, config, Hook(takes_files=not names_targets))


def options(config: Path | None, workspace: Workspace) -> dict[str, Any]:
    """Return the global options. Raise if the config does not parse: mypy would ignore it."""
    if config is None:
        return {}
    if config.suffix == ".toml":
        if workspace.files.toml(config) is not None:
            return workspace.files.toml(config, "tool", "mypy") or {}
    elif (section := _ini_section(workspace.files.text(config))) is not None:
        return section
    raise CrashError(f"{config.name} cannot be parsed; fix it")


def _nearest(path: str, workspace: Workspace) -> Path | None:
    candidates = (folder / name for folder in workspace.parents(path) for name in CONFIGS)
    return next((file for file in candidates if _is_config(file, workspace)), None)


def _is_config(file: Path, workspace: Workspace) -> bool:
    if file.name == "pyproject.toml":
        return configures("mypy", file, workspace)
    if file.name == "setup.cfg":
        return "[mypy]" in workspace.files.text(file)
    return workspace.files.exists(file)


def _named_config(hook: Hook) -> str | None:
    named = _NAMED_CONFIG.search("\0".join(hook.args))
    return named[1] if named else None


@lru_cache(maxsize=16)
def _ini_section(text: str) -> dict[str, Any] | None:
    parser = configparser.RawConfigParser()
    try:
        parser.read_string(text)
    except configparser.Error:
        return None
    return dict(parser["mypy"]) if "mypy" in parser else {}


@lru_cache(maxsize=16)
def _hooks(text: str) -> tuple[Hook, ...]:
    if "mypy" not in text:
        return ()
    import yaml

    try:
        document = yaml.safe_load(text)
        return tuple(
            _hook(entry, repo["repo"], document.get("exclude", "^$"))
            for repo in document["repos"]
            for entry in repo["hooks"]
            if entry["id"] == "mypy"
        )
    except (yaml.YAMLError, LookupError, TypeError, ValueError, AttributeError) as error:
        raise CrashError(f"{PRE_COMMIT} cannot be parsed; fix it") from error


def _hook(entry: dict[str, Any], repo: str, global_exclude: str) -> Hook:
    hook = Hook(
        files=entry.get("files", ""),
        excludes=(entry.get("exclude", "^$"), global_exclude),
        has_own_stubs=bool(entry.get("additional_dependencies")),
    )
    words = shlex.split(entry.get("entry", "mypy"))
    start = next((at for at, word in enumerate(words) if os.path.basename(word) == "mypy"), None)
    if start is None:
        return hook  # A script of the project's own, whose arguments need not be mypy's.
    args = [*words[start + 1 :], *entry.get("args", _MIRROR_ARGS if "mirrors-mypy" in repo else [])]
    return replace(hook, args=tuple(map(str, args)), takes_files=entry.get("pass_filenames", True))


@contextlib.contextmanager
def guarded_cache(folder: Path, root: Path, paths: Sequence[str]) -> Iterator[Path]:
    """Yield a cache folder for one run, emptied first if mypy would miss a change to `paths`."""
    cache, record = folder / "mypy", folder / "seen.json"
    now = _versions(root, paths)
    try:
        seen = json.loads(record.read_bytes())
        is_stale = any(seen.get(key, version) != version for key, version in now.items())
    except (OSError, ValueError, AttributeError):
        is_stale = True
    if is_stale:
        shutil.rmtree(cache, ignore_errors=True)
    record.write_text(json.dumps(now))
    try:
        yield cache
    finally:
        # If a file changed during the run, we cannot tell which version mypy read.
        unknown = dict.fromkeys(dict(_versions(root, paths).items() - now.items()), "")
        if unknown:
            record.write_text(json.dumps(now | unknown))


def _versions(root: Path, paths: Sequence[str]) -> dict[str, str]:
    """Map what mypy compares of each file (size and time) to what every write changes."""
    versions = {}
    for path in paths:
        with contextlib.suppress(OSError):
            status = os.stat(f"{root}/{path}")
            key = f"{path}:{status.st_size}:{int(status.st_mtime)}"
            versions[key] = f"{status.st_ino}:{status.st_ctime_ns}"
    return versions
