"""`oracles install` and `oracles uninstall`."""

import difflib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from oracles.core.errors import OraclesError
from oracles.host import settings_file, wiring
from oracles.host.settings_file import Scope
from oracles.leaks.mask import mask
from oracles.system import git, tools

_Scope = Annotated[
    Scope, typer.Option(help="Your own settings, the project's shared ones, or its local ones.")
]
_DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the change, and write nothing.")]


def install(scope: _Scope = Scope.USER, dry_run: _DryRun = False) -> None:
    """Add the hooks to Claude Code's settings."""
    executable = tools.bundled(wiring.EXECUTABLE)
    if executable is None:
        raise OraclesError(f"{wiring.EXECUTABLE} is not beside this Python; reinstall oracles")
    path = _settings_path(scope)
    if not _revise(path, lambda settings: wiring.with_ours(settings, executable), dry_run):
        print(f"The hooks are already in {path}.")
    elif not dry_run:
        print(f"Added the hooks to {path}. They apply from Claude Code's next start.")
        if scope is Scope.PROJECT:
            print("They name this installation by its path, which may differ on other machines.")


def uninstall(scope: _Scope = Scope.USER, dry_run: _DryRun = False) -> None:
    """Take the hooks out of Claude Code's settings, and nothing else."""
    path = _settings_path(scope)
    if not _revise(path, wiring.without_ours, dry_run):
        print(f"There are no hooks of ours in {path}.")
    elif not dry_run:
        print(f"Removed the hooks from {path}.")


def _settings_path(scope: Scope) -> Path:
    return settings_file.locate(scope, git.work_tree(Path.cwd()) or Path.cwd(), os.environ)


def _revise(
    path: Path, change: Callable[[wiring.Settings], wiring.Settings], dry_run: bool
) -> bool:
    revision = settings_file.revise(path, change)
    if revision is None:
        return False
    if dry_run:
        old = revision.old.text if revision.old else ""
        lines = difflib.unified_diff(
            old.splitlines(), revision.text.splitlines(), str(path), str(path), lineterm=""
        )
        print(mask("\n".join(lines)))
    elif backup := revision.save(os.environ):
        print(f"Saved the previous settings as {backup}.")
    return True
