"""Adds our hooks and our plugin to Claude Code, and takes them out again."""

import difflib
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from oracles.core.errors import OraclesError
from oracles.git import repo
from oracles.hosts.base import Scope
from oracles.hosts.claude import lsp_plugin, plugin_folder, settings_file, wiring
from oracles.leaks.mask import mask


def install(scope: Scope, dry_run: bool, server_names: Sequence[str]) -> Iterator[str]:
    executable = wiring.own_executable()
    path = _settings_path(scope)
    cli, folder = executable.with_name("oracles"), plugin_folder.locate(path)
    server_files, messages = lsp_plugin.declare(server_names, cli, folder, Path.cwd(), os.environ)
    contents = plugin_folder.contents(cli) | server_files
    if scope is Scope.LOCAL and not _sibling_with_hooks(path):
        contents[".gitignore"] = b"*\n"
    plugin = plugin_folder.update(folder, contents)

    if revision := settings_file.revise(path, lambda old: wiring.with_ours(old, executable)):
        note = f"Added the hooks to {path}. They apply from Claude Code's next start."
        if scope is Scope.PROJECT:
            note += "\nThey name this installation by its path, which may differ on other machines."
        yield from _save_settings(revision, note, dry_run)
    else:
        yield f"The hooks are already in {path}."
    yield from _save_plugin(plugin, f"Installed the plugin in {plugin.folder}.", dry_run)
    yield from map(mask, messages)


def uninstall(scope: Scope, dry_run: bool) -> Iterator[str]:
    path = _settings_path(scope)
    plugin = plugin_folder.update(plugin_folder.locate(path), {})
    if revision := settings_file.revise(path, wiring.without_ours):
        yield from _save_settings(revision, f"Removed the hooks from {path}.", dry_run)
    else:
        yield f"There are no oracles hooks in {path}."
    if plugin.steps and (sibling := _sibling_with_hooks(path)):
        yield f"The plugin stays, since {sibling} still has the hooks."
    else:
        yield from _save_plugin(plugin, f"Removed the plugin from {plugin.folder}.", dry_run)


def _settings_path(scope: Scope) -> Path:
    return settings_file.locate(scope, repo.work_tree(Path.cwd()) or Path.cwd(), os.environ)


def _sibling_with_hooks(path: Path) -> Path | None:
    """Find another settings file with our hooks in the same folder, which shares the plugin."""
    for other in map(_settings_path, Scope):
        if other != path and other.parent == path.parent:
            with suppress(OraclesError):
                if settings_file.revise(other, wiring.without_ours):
                    return other
    return None


def _save_settings(revision: settings_file.Revision, message: str, dry_run: bool) -> Iterator[str]:
    if dry_run:
        old = revision.old.text.splitlines() if revision.old else []
        new, name = revision.text.splitlines(), str(revision.path)
        yield mask("\n".join(difflib.unified_diff(old, new, name, name, lineterm="")))
        return
    if backup := revision.save(os.environ):
        yield f"Saved the previous settings as {backup}."
    yield message


def _save_plugin(update: plugin_folder.Update, message: str, dry_run: bool) -> Iterator[str]:
    if dry_run:
        for step in update.steps:
            yield f"Would {'remove' if step.new is None else 'write'} {step.path}"
    elif update.steps:
        update.save()
        yield message
    for path in update.kept:
        yield f"{path} is not as we wrote it, so it stays as it is."
