"""Adds our hooks and our plugin to Claude Code, and takes them out again."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from oracles.core.errors import OraclesError
from oracles.git import repo
from oracles.hosts import hook_table, settings_file
from oracles.hosts.base import Installation, Scope
from oracles.hosts.claude import (
    audit,
    client_version,
    lsp_plugin,
    merged_settings,
    plugin_folder,
    self_test,
    wiring,
)
from oracles.hosts.claude.environment import NAME
from oracles.leaks.mask import mask


def install(scope: Scope, dry_run: bool, servers: Sequence[str]) -> Iterator[str]:
    executable = hook_table.own_executable()
    path = _settings_path(scope)
    cli, folder = executable.with_name("oracles"), plugin_folder.locate(path)
    server_files, messages = lsp_plugin.declare(servers, cli, folder, Path.cwd(), os.environ)
    hooks, version = wiring.without_a_shell(executable), client_version.installed(os.environ)
    too_new = {event: hooks.pop(event) for event in _too_new(version, scope, path)}
    contents = plugin_folder.contents(cli, too_new) | server_files
    if scope is Scope.LOCAL and not _sibling_with_hooks(path):
        contents[".gitignore"] = b"*\n"
    plugin = plugin_folder.update(folder, contents)

    if revision := settings_file.revise(path, lambda old: hook_table.with_ours(old, hooks)):
        note = f"Added the hooks to {path}. They apply from Claude Code's next start."
        if scope is Scope.PROJECT:
            note += "\nThey name this installation by its path, which may differ on other machines."
        yield from revision.apply(note, scope, os.environ, dry_run=dry_run)
    else:
        yield f"The hooks are already in {path}."
    yield from _save_plugin(plugin, f"Installed the plugin in {plugin.folder}.", dry_run)
    if version and (unknown := client_version.unknown_events(version)):
        client, events = f"Claude Code {client_version.text(version)}", ", ".join(unknown)
        yield f"{client} does not know {events}, so no hook runs there until it is upgraded."
    yield from map(mask, messages)


def uninstall(scope: Scope, dry_run: bool) -> Iterator[str]:
    path = _settings_path(scope)
    plugin = plugin_folder.update(plugin_folder.locate(path), {})
    if revision := settings_file.revise(path, hook_table.without_ours):
        note = f"Removed the hooks from {path}."
        yield from revision.apply(note, scope, os.environ, dry_run=dry_run)
    else:
        yield f"There are no oracles hooks in {path}."
    if plugin.steps and (sibling := _sibling_with_hooks(path)):
        yield f"The plugin stays, since {sibling} still has the hooks."
    else:
        yield from _save_plugin(plugin, f"Removed the plugin from {plugin.folder}.", dry_run)


def installation(root: Path, env: Mapping[str, str]) -> Installation:
    setup = merged_settings.read(root, env)
    return Installation(
        NAME,
        any(layer.entries or layer.error for layer in setup.layers),
        setup.env,
        setup.variable("PATH")[0],
        partial(audit.audit, setup),
        partial(self_test.prove, setup),
        setup.plugin_that_starts,
    )


def _too_new(version: client_version.Version | None, scope: Scope, path: Path) -> list[str]:
    """List the events that could make a client ignore the settings at `path`."""
    if version:
        is_shared = scope is Scope.PROJECT
        return client_version.unknown_events(
            min(version, client_version.ASSUMED) if is_shared else version
        )
    # An earlier install may have seen the client, so what it wrote stays.
    hooked = []
    with suppress(OraclesError):
        hooked = [event for event, _, _ in hook_table.ours(settings_file.read(path))]
    unknown = client_version.unknown_events(client_version.ASSUMED)
    return [event for event in unknown if event not in hooked]


def _settings_path(scope: Scope) -> Path:
    return merged_settings.settings_path(
        scope, repo.work_tree(Path.cwd()) or Path.cwd(), os.environ
    )


def _sibling_with_hooks(path: Path) -> Path | None:
    """Find another settings file with our hooks in the same folder, which shares the plugin."""
    for other in map(_settings_path, Scope):
        if other != path and other.parent == path.parent:
            with suppress(OraclesError):
                if settings_file.revise(other, hook_table.without_ours):
                    return other
    return None


def _save_plugin(update: plugin_folder.Update, message: str, dry_run: bool) -> Iterator[str]:
    if dry_run:
        for path, new in {step.path: step.new for step in update.steps}.items():
            yield f"Would {'remove' if new is None else 'write'} {path}"
    elif update.steps:
        update.save()
        yield message
    for path in update.kept:
        yield f"{path} is not as we wrote it, so it stays as it is."
