"""`oracles install` and `oracles uninstall`."""

import difflib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from oracles.core.errors import OraclesError
from oracles.git import repo
from oracles.hosts.claude import lsp_plugin, plugin_folder, settings_file, wiring
from oracles.hosts.claude.settings_file import Scope
from oracles.leaks.mask import mask

_Scope = Annotated[
    Scope, typer.Option(help="Your own settings, the project's shared ones, or its local ones.")
]
_DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the change, and write nothing.")]
_Servers = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="Give Claude Code's LSP tool this server too, from now on."),
]


def install(scope: _Scope = Scope.USER, dry_run: _DryRun = False, lsp: _Servers = None) -> None:
    """Add the hooks and our plugin to Claude Code."""
    executable = wiring.own_executable()
    path = _settings_path(scope)
    cli, folder = executable.with_name("oracles"), plugin_folder.locate(path)
    servers = lsp_plugin.declare(lsp or (), cli, folder, Path.cwd(), os.environ)
    contents = plugin_folder.contents(cli) | servers.files
    if scope is Scope.LOCAL and not _sharer(path):
        contents[".gitignore"] = b"*\n"
    plugin = plugin_folder.update(folder, contents)
    if not _revise(path, lambda settings: wiring.with_ours(settings, executable), dry_run):
        print(f"The hooks are already in {path}.")
    elif not dry_run:
        print(f"Added the hooks to {path}. They apply from Claude Code's next start.")
        if scope is Scope.PROJECT:
            print("They name this installation by its path, which may differ on other machines.")
    _apply(plugin, f"Installed the plugin in {plugin.folder}.", dry_run)
    for remark in servers.remarks:
        print(mask(remark))


def uninstall(scope: _Scope = Scope.USER, dry_run: _DryRun = False) -> None:
    """Take the hooks and our plugin out of Claude Code."""
    path = _settings_path(scope)
    plugin = plugin_folder.update(plugin_folder.locate(path), {})
    if not _revise(path, wiring.without_ours, dry_run):
        print(f"There are no hooks of ours in {path}.")
    elif not dry_run:
        print(f"Removed the hooks from {path}.")
    if plugin.steps and (sharer := _sharer(path)):
        print(f"The plugin stays, since {sharer} still has the hooks.")
    else:
        _apply(plugin, f"Removed the plugin from {plugin.folder}.", dry_run)


def _sharer(path: Path) -> Path | None:
    """Another settings file with our hooks in the same folder, as a project's two scopes are."""
    for other in map(_settings_path, Scope):
        if other != path and other.parent == path.parent:
            with suppress(OraclesError):
                if settings_file.revise(other, wiring.without_ours):
                    return other
    return None


def _apply(update: plugin_folder.Update, done: str, dry_run: bool) -> None:
    if dry_run:
        for step in update.steps:
            print(f"Would {'remove' if step.new is None else 'write'} {step.path}")
    elif update.steps:
        update.save()
        print(done)
    for path in update.kept:
        print(f"{path} is not as we wrote it, so it stays as it is.")


def _settings_path(scope: Scope) -> Path:
    return settings_file.locate(scope, repo.work_tree(Path.cwd()) or Path.cwd(), os.environ)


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
