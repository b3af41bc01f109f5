"""The tool folders that a stripped PATH lacks.

An editor or a launcher starts Claude Code without the shell's start-up files, and so without the
PATH entries that version managers add there.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from oracles.system import dirs, files

PROJECT_FOLDERS = (".venv/bin", "venv/bin", "node_modules/.bin")

_MANAGERS: tuple[tuple[str, tuple[str, ...], str], ...] = (
    # The variable that moves a tool's home, its usual homes, and its programs' folder in there.
    ("CARGO_HOME", ("~/.cargo",), "bin"),
    ("GOBIN", (), ""),
    ("GOPATH", ("~/go",), "bin"),
    ("GOROOT", ("/usr/local/go",), "bin"),
    ("XDG_BIN_HOME", ("~/.local/bin",), ""),
    (
        "FNM_DIR",
        ("$XDG_DATA_HOME/fnm", "~/.fnm", "~/Library/Application Support/fnm"),
        "aliases/default/bin",
    ),
    ("VOLTA_HOME", ("~/.volta",), "bin"),
    ("PNPM_HOME", ("$XDG_DATA_HOME/pnpm", "~/Library/pnpm"), ""),
    ("PNPM_HOME", ("$XDG_DATA_HOME/pnpm", "~/Library/pnpm"), "bin"),
    ("BUN_INSTALL", ("~/.bun",), "bin"),
    ("DENO_INSTALL", ("~/.deno",), "bin"),
    ("PYENV_ROOT", ("~/.pyenv",), "shims"),
    ("PYENV_ROOT", ("~/.pyenv",), "bin"),
    ("MISE_DATA_DIR", ("$XDG_DATA_HOME/mise",), "shims"),
    ("ASDF_DATA_DIR", ("~/.asdf",), "shims"),
    ("ASDF_DIR", ("~/.asdf",), "bin"),
    (
        "HOMEBREW_PREFIX",
        ("/opt/homebrew", "/home/linuxbrew/.linuxbrew", "~/.linuxbrew", "/usr/local"),
        "bin",
    ),
)

_ALIAS_HOPS = 8
"""nvm's aliases point at each other, and nothing keeps them from doing so in a circle."""


def missing(env: Mapping[str, str], folder: Path, root: Path, extras: Sequence[str]) -> list[str]:
    """The folders to put at the end of PATH for work in `folder`, most specific first.

    At the end, they cannot change which program a name already resolves to.
    """
    above = list(dirs.upwards(folder, root))
    candidates = [
        *(os.path.join(parent, name) for parent in above for name in PROJECT_FOLDERS),
        *(str(dirs.expand(extra, env, root)) for extra in extras),
        *map(str, _nvm(env, above)),
        *_managed(
            str(dirs.home(env)),
            str(dirs.data(env).parent),
            *(env.get(variable, "") for variable, _, _ in _MANAGERS),
        ),
    ]
    present = {os.path.normpath(entry) for entry in env.get("PATH", "").split(os.pathsep)}
    return [
        name
        for name in dict.fromkeys(candidates)
        # PATH has no way to quote its separator.
        if name not in present and os.pathsep not in name and os.access(f"{name}/", os.F_OK)
    ]


def extended(env: Mapping[str, str], additions: Sequence[str]) -> dict[str, str]:
    return {**env, "PATH": os.pathsep.join([env.get("PATH") or os.defpath, *additions])}


@lru_cache(maxsize=16)
def _managed(user_home: str, data_home: str, *values: str) -> tuple[str, ...]:
    """Where each manager would keep its programs, given the value of its variable."""
    found: list[str] = []
    for value, (_, defaults, programs) in zip(values, _MANAGERS, strict=True):
        chosen = list(filter(os.path.isabs, value.split(os.pathsep)))
        usual = (
            each.replace("~", user_home).replace("$XDG_DATA_HOME", data_home) for each in defaults
        )
        found += (os.path.normpath(os.path.join(home, programs)) for home in chosen or usual)
    return tuple(found)


def _nvm(env: Mapping[str, str], above: Sequence[Path]) -> Iterator[Path]:
    homes = (env.get("NVM_DIR"), dirs.home(env) / ".nvm", dirs.config(env).parent / "nvm")
    nvm = next((Path(home) for home in homes if home and os.path.isdir(home)), None)
    if nvm is None:
        return
    pins = (_first_word(folder / ".nvmrc") for folder in above)
    for wanted in (next(filter(None, pins), "default"), "default", "node"):
        if version := _installed_node(nvm, wanted):
            yield version / "bin"
            return


def _installed_node(nvm: Path, wanted: str) -> Path | None:
    for _ in range(_ALIAS_HOPS):
        wanted = _first_word(nvm / "alias" / wanted) or wanted
    prefix = [] if wanted in {"node", "stable"} else wanted.removeprefix("v").split(".")
    matching = [
        version
        for version in (nvm / "versions/node").glob("v*")
        if version.name[1:].split(".")[: len(prefix)] == prefix
    ]
    return max(matching, key=_version_numbers, default=None)


def _version_numbers(version: Path) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version.name)]


def _first_word(path: Path) -> str:
    words = re.sub("#.*", "", files.text_or_empty(path)).split()
    return words[0] if words else ""
