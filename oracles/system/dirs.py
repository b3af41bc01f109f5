"""Locates the folders that oracles uses.

Each function takes the environment, since one daemon serves hooks with different ones.
"""

import os
import pwd
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from oracles.core.errors import OraclesError

_PACKAGE = Path(__file__).resolve().parent.parent


def home(env: Mapping[str, str]) -> Path:
    return Path(env.get("HOME") or pwd.getpwuid(os.getuid()).pw_dir)


def expand(path: str, env: Mapping[str, str], base: Path) -> Path:
    """Resolve a path from a config: under `~`, absolute, or relative to `base`."""
    if path == "~" or path.startswith("~/"):
        return home(env) / path[2:]
    return base / path


def config(env: Mapping[str, str]) -> Path:
    return _xdg(env, "XDG_CONFIG_HOME", ".config")


def data(env: Mapping[str, str]) -> Path:
    return _xdg(env, "XDG_DATA_HOME", ".local/share")


def state(env: Mapping[str, str]) -> Path:
    return _xdg(env, "XDG_STATE_HOME", ".local/state")


def cache(env: Mapping[str, str]) -> Path:
    return _xdg(env, "XDG_CACHE_HOME", ".cache")


def temporary(env: Mapping[str, str]) -> str | None:
    """Return TMPDIR, or `None` for the system default if it is unset, relative or missing."""
    chosen = env.get("TMPDIR", "")
    return chosen if os.path.isabs(chosen) and os.path.isdir(chosen) else None


def _xdg(env: Mapping[str, str], variable: str, default: str) -> Path:
    chosen = env.get(variable, "")
    return _ours_in(chosen if os.path.isabs(chosen) else f"{home(env)}/{default}")


@lru_cache(maxsize=32)
def _ours_in(folder: str) -> Path:
    return Path(folder, "oracles")


@lru_cache(maxsize=4096)
def child(folder: Path, name: str) -> Path:
    """Return `folder / name`. Each edit asks for the same paths, and `Path` is slow to build."""
    return folder / name


def private(folder: Path, *below: str) -> Path:
    """Make `folder`, and a path `below` it, for this user alone. Return the innermost."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return private(folder / below[0], *below[1:]) if below else folder


@contextmanager
def naming_failures() -> Iterator[None]:
    """Turn an `OSError` in one of our folders into an error that the user can act on."""
    try:
        yield
    except OSError as error:
        raise OraclesError(f"{error.filename} cannot be used: {error.strerror}") from error


@lru_cache
def bundled(name: str) -> Path:
    """Locate a data folder: inside the package in a wheel, beside it in a checkout."""
    installed = _PACKAGE / "_bundled" / name
    return installed if installed.is_dir() else _PACKAGE.parent / name


def site_packages(environment: Path) -> list[Path]:
    """Return the folders that change when a package is installed in a Python environment."""
    return sorted(environment.glob("lib/python*/site-packages"))


def upwards(folder: Path, root: Path) -> Iterator[Path]:
    """Yield `folder` and its parents, nearest first, up to and including `root`."""
    yield folder
    yield from folder.parents[: len(folder.parts) - len(root.parts)]


def newest_first(folder: Path) -> list[tuple[float, Path]]:
    """List a folder's entries with their mtimes, while other processes may be removing some."""
    found = []
    with suppress(FileNotFoundError):
        for path in folder.iterdir():
            with suppress(FileNotFoundError):
                found.append((path.lstat().st_mtime, path))
    return sorted(found, reverse=True)
