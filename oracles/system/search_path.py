"""Finds the tool folders that a minimal PATH lacks.

An editor or a launcher starts Claude Code without the shell's start-up files, and so without the
PATH entries that version managers add there.
"""

import os
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from oracles.system import dirs, files

PROJECT_FOLDERS = (".venv/bin", "venv/bin", "node_modules/.bin")

_FNM_HOMES = ("$XDG_DATA_HOME/fnm", "~/.fnm", "~/Library/Application Support/fnm")
_PNPM_HOMES = ("$XDG_DATA_HOME/pnpm", "~/Library/pnpm")
_HOMEBREW_HOMES = ("/opt/homebrew", "/home/linuxbrew/.linuxbrew", "~/.linuxbrew", "/usr/local")
_MANAGERS: tuple[tuple[str, tuple[str, ...], str], ...] = (
    # The variable that overrides a tool's home, its default homes, and its programs' subfolder.
    ("CARGO_HOME", ("~/.cargo",), "bin"),
    ("GOBIN", (), ""),
    ("GOPATH", ("~/go",), "bin"),
    ("GOROOT", ("/usr/local/go",), "bin"),
    ("XDG_BIN_HOME", ("~/.local/bin",), ""),
    ("FNM_DIR", _FNM_HOMES, "aliases/default/bin"),
    ("VOLTA_HOME", ("~/.volta",), "bin"),
    ("PNPM_HOME", _PNPM_HOMES, ""),
    ("PNPM_HOME", _PNPM_HOMES, "bin"),
    ("BUN_INSTALL", ("~/.bun",), "bin"),
    ("DENO_INSTALL", ("~/.deno",), "bin"),
    ("PYENV_ROOT", ("~/.pyenv",), "shims"),
    ("PYENV_ROOT", ("~/.pyenv",), "bin"),
    ("MISE_DATA_DIR", ("$XDG_DATA_HOME/mise",), "shims"),
    ("ASDF_DATA_DIR", ("~/.asdf",), "shims"),
    ("ASDF_DIR", ("~/.asdf",), "bin"),
    ("HOMEBREW_PREFIX", _HOMEBREW_HOMES, "bin"),
)

_ALIAS_HOPS = 8
"""nvm's aliases point at each other, and can form a cycle."""


def missing(env: Mapping[str, str], folder: Path, root: Path, extras: Sequence[str]) -> list[str]:
    """List the folders to append to PATH for work in `folder`, most specific first.

    Appending cannot change which program a name already resolves to.
    """
    parents = list(dirs.upwards(folder, root))
    overrides = tuple(env.get(variable, "") for variable, _, _ in _MANAGERS)
    candidates = [
        *(f"{parent}/{name}" for parent in parents for name in PROJECT_FOLDERS),
        *(str(dirs.expand(extra, env, root)) for extra in extras),
        *_nvm_folders(env, parents),
        *_manager_folders(str(dirs.home(env)), os.path.dirname(dirs.data(env)), overrides),
    ]
    present = _entries(env.get("PATH", ""))
    return [
        name
        for name in dict.fromkeys(candidates)
        # PATH has no way to quote its separator.
        if name not in present and os.pathsep not in name and os.access(f"{name}/", os.F_OK)
    ]


def extended(env: Mapping[str, str], additions: Sequence[str]) -> dict[str, str]:
    return {**env, "PATH": os.pathsep.join([env.get("PATH") or os.defpath, *additions])}


@lru_cache(maxsize=16)
def _entries(path: str) -> frozenset[str]:
    return frozenset(map(os.path.normpath, path.split(os.pathsep)))


@lru_cache(maxsize=16)
def _manager_folders(user_home: str, data_home: str, overrides: tuple[str, ...]) -> tuple[str, ...]:
    """List where each manager would keep its programs, given the value of its variable."""
    folders = []
    for override, (_, defaults, programs) in zip(overrides, _MANAGERS, strict=True):
        homes = [home for home in override.split(os.pathsep) if os.path.isabs(home)]
        usual = [d.replace("~", user_home).replace("$XDG_DATA_HOME", data_home) for d in defaults]
        folders += [os.path.normpath(os.path.join(home, programs)) for home in homes or usual]
    return tuple(folders)


def _nvm_folders(env: Mapping[str, str], parents: Sequence[Path]) -> list[str]:
    homes = (
        env.get("NVM_DIR"),
        f"{dirs.home(env)}/.nvm",
        f"{os.path.dirname(dirs.config(env))}/nvm",
    )
    nvm = next((Path(home) for home in homes if home and os.path.isdir(home)), None)
    if nvm is None:
        return []
    pins = (_first_word(folder / ".nvmrc") for folder in parents)
    nearest_pin = next((pin for pin in pins if pin), "default")
    for wanted in (nearest_pin, "default", "node"):
        if version := _installed_node(nvm, wanted):
            return [str(version / "bin")]
    return []


def _installed_node(nvm: Path, wanted: str) -> Path | None:
    for _ in range(_ALIAS_HOPS):
        wanted = _first_word(nvm / "alias" / wanted) or wanted
    prefix = [] if wanted in {"node", "stable"} else wanted.removeprefix("v").split(".")
    versions = (nvm / "versions/node").glob("v*")
    matching = [path for path in versions if path.name[1:].split(".")[: len(prefix)] == prefix]
    return max(matching, key=_version_numbers, default=None)


def _version_numbers(version: Path) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version.name)]


def _first_word(path: Path) -> str:
    words = re.sub("#.*", "", files.text_or_empty(path)).split()
    return words[0] if words else ""
