"""Finding the program behind an oracle."""

import os
import shutil
import sys
import sysconfig
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from oracles.system.search_path import PROJECT_FOLDERS


def in_project(name: str, folders: Iterable[Path]) -> Path | None:
    """The project's own program, from the first of `folders` that has one."""
    return _first(f"{folder}/{bin_}/{name}" for folder in folders for bin_ in PROJECT_FOLDERS)


def bundled(name: str) -> Path | None:
    """A program that was installed along with us, whether or not its folder is on PATH."""
    return _first(f"{folder}/{name}" for folder in _script_folders())


def on_path(name: str, env: Mapping[str, str]) -> Path | None:
    # A relative entry would be looked up from the daemon's folder, not from the hook's.
    entries = filter(os.path.isabs, env.get("PATH", "").split(os.pathsep))
    found = shutil.which(name, path=os.pathsep.join(entries))
    return Path(found) if found else None


@cache
def _script_folders() -> tuple[Path, ...]:
    # `pip install --user` and `--prefix` put them in `bin` beside `lib/pythonX.Y/site-packages`.
    package = Path(__file__).resolve().parent.parent
    prefixes = package.parents[3:4] if package.parent.name.endswith("-packages") else ()
    return (
        *(prefix / "bin" for prefix in prefixes),
        Path(sys.executable).parent,
        Path(sysconfig.get_path("scripts")),
    )


def _first(candidates: Iterable[str]) -> Path | None:
    # Strings rather than paths, as every edit looks in many places that hold nothing.
    return next((Path(each) for each in candidates if _is_program(each)), None)


def _is_program(path: str) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)
