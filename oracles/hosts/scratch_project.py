"""A temporary repository, and an environment in which a hook touches nothing of the user's."""

import os
import random
import string
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from oracles.daemon import lifecycle
from oracles.git.repo import Git
from oracles.system import executables, temp_tree
from oracles.system.deadline import Deadline

RULE = "planted-rule"
PROOF_FILES = {
    # Nothing is planted for these, and they are slow to start.
    "oracles.toml": "".join(f"oracle.{n}.enabled = false\n" for n in ("lsp", "pii", "vulture")),
    f".oracles/rules/{RULE}.yml": (
        f"id: {RULE}\nlanguage: python\nseverity: error\nrule: {{pattern: eval($CODE)}}\n"
    ),
    "app.py": "total = 1\nprint(total)\n",
    "node_modules/.bin/.keep": "",
}

_GIT_SECONDS = 60
_BUDGET_MS = 25_000
"""Generous, so that a busy machine does not look like a broken installation."""
_MAX_TEMP_FOLDER_BYTES = 35
"""A longer path leaves no room for a socket, and the hook would use the real daemon's."""
_DROPPED_PREFIXES = (
    "ORACLES_",
    "CLAUDE",
    "CODEX_",
    "COPILOT_",
    "GEMINI_",
    "GIT_",
    "RUFF_",
    "VIRTUAL_ENV",
)


def fake_token() -> str:
    """Return a made-up token in GitHub's format."""
    return "ghp_" + "".join(random.Random(0).sample(string.ascii_letters + string.digits, 36))


@contextmanager
def repository(texts: Mapping[str, str]) -> Iterator[Path]:
    """Yield a temporary git repository with `texts`. Its parent has room for a socket."""
    default = tempfile.gettempdir()
    parent = default if len(os.fsencode(default)) <= _MAX_TEMP_FOLDER_BYTES else "/tmp"
    in_project = {f"project/{path}": text for path, text in texts.items()}
    with temp_tree.create(in_project, parent, Deadline()) as folder:
        env = {"PATH": os.environ.get("PATH", os.defpath), "HOME": str(folder)}
        Git(folder / "project", env, Deadline().within(_GIT_SECONDS)).run("init", "--quiet")
        try:
            yield folder / "project"
        finally:
            # The settings may name any installation, and each has an address of its own.
            for lock in folder.glob("oracles-*/*.lock"):
                lifecycle.stop(str(lock.with_suffix(".sock")))


def isolated_env(env: Mapping[str, str], folder: Path) -> dict[str, str]:
    """Give a hook its own config, state and daemon under `folder`.

    HOME stays, since a command or a `pip install --user` may lead through it.
    """
    # A project's settings may have added to the hook's PATH, so do not look for git there.
    git = executables.on_path("git", os.environ)
    kept = {key: value for key, value in env.items() if not key.startswith(_DROPPED_PREFIXES)}
    redirected = ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "CLAUDE_CONFIG_DIR")
    return {
        **kept,
        **{name: str(folder / name.lower()) for name in redirected},
        "XDG_RUNTIME_DIR": str(folder),
        "TMPDIR": str(folder),
        "PATH": os.pathsep.join([os.defpath, *([str(git.parent)] if git else [])]),
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "ORACLES_BUDGET_MS": str(_BUDGET_MS),
    }
