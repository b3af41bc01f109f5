"""A temporary repository and environment, in which real hooks can be tried without a trace."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from oracles.daemon import lifecycle
from oracles.hosts.claude.hook_entry import PROJECT_VARIABLE
from oracles.hosts.claude.merged_settings import Setup
from oracles.hosts.claude.simulator import make_repository
from oracles.system import executables

REAL_PROJECT = "ORACLES_DOCTOR_PROJECT"
"""The variable that holds the person's project, while the host's own names the temporary one."""

_BUDGET_MS = 25_000
"""Speed is not on trial, and a busy machine is no broken installation."""
_LONGEST_TEMPORARY_FOLDER = 35
"""Below a longer one there is no room for a socket, and the hook would take the real daemon's."""
_LEFT_OUT = ("ORACLES_", "CLAUDE", "GIT_", "RUFF_", "VIRTUAL_ENV")


@contextmanager
def staged(setup: Setup, texts: Mapping[str, str]) -> Iterator[tuple[Path, dict[str, str]]]:
    """A repository with `texts`, and an environment with a config, state and daemon of its own."""
    usual = tempfile.gettempdir()
    parent = usual if len(os.fsencode(usual)) <= _LONGEST_TEMPORARY_FOLDER else "/tmp"
    with tempfile.TemporaryDirectory(prefix="oracles-", dir=parent) as name:
        folder = Path(name).resolve()
        root, env = folder / "project", _environment(setup, folder)
        make_repository(root, texts, env)
        try:
            yield root, env
        finally:
            # The settings may name any installation, and each has an address of its own.
            for lock in folder.glob("oracles-*/*.lock"):
                lifecycle.stop(str(lock.with_suffix(".sock")))


def _environment(setup: Setup, folder: Path) -> dict[str, str]:
    """HOME stays, since a command or a `pip install --user` may lead through it."""
    usual = setup.env
    # A project's settings may have added to the other PATH.
    git = executables.on_path("git", setup.inherited)
    own = ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "CLAUDE_CONFIG_DIR")
    return {
        **{name: value for name, value in usual.items() if not name.startswith(_LEFT_OUT)},
        **{name: str(folder / name.lower()) for name in (*own, "CLAUDE_ENV_FILE")},
        "XDG_RUNTIME_DIR": str(folder),
        "TMPDIR": str(folder),
        "PATH": os.pathsep.join([os.defpath, *([str(git.parent)] if git else [])]),
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "ORACLES_BUDGET_MS": str(_BUDGET_MS),
        PROJECT_VARIABLE: str(folder / "project"),
        REAL_PROJECT: str(setup.root),
    }
