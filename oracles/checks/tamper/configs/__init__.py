"""Finds weakened checks by comparing what a config means before and after a change."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from oracles.checks.context import RunContext
from oracles.checks.tamper import weakening
from oracles.checks.tamper.configs import ast_grep_rules, tool_table
from oracles.checks.tamper.configs.readers import Side, UnparsedError
from oracles.checks.tamper.configs.tool_table import Tool
from oracles.checks.workspace import Workspace
from oracles.config.compare import Loss
from oracles.config.loader import FILE_NAME
from oracles.core import languages
from oracles.core.change import Change, Source, paths_of
from oracles.core.finding import Finding
from oracles.core.span import Span
from oracles.core.tables import Table
from oracles.system import dirs

_Versions = Sequence[tuple[Source | None, Source | None]]
_Found = tuple[str, str, bool, Loss]
"""The path, the tool's name, whether that tool runs our hooks, and the loss."""
_Config = tuple[str, Table]
"""The path of a config, and its settings."""


def applies(path: str, workspace: Workspace) -> bool:
    return bool(_tools_of(path, workspace)) or path.endswith(languages.YAML)


def watched_files(workspace: Workspace) -> list[str]:
    """List the files that can turn checks off. They are watched even where git ignores them."""
    in_project = [FILE_NAME, ".gitattributes"]
    personal = [dirs.config(workspace.env) / FILE_NAME]
    for host in workspace.caller.host_settings:
        if host.is_watched:
            in_project += host.project_files
            personal.append(workspace.root / host.user_file)
    return in_project + [str(file) for file in personal if not file.is_relative_to(workspace.root)]


def find(changes: Sequence[Change], context: RunContext) -> Iterator[Finding]:
    changes = [
        change for change in changes if any(applies(path, context) for path in paths_of([change]))
    ]
    if not changes or context.from_scratch:
        return
    # Both are measured from the first version, so the agent may undo its own tightening.
    known = set(_losses([(change.first, change.before) for change in changes], context))
    current = _losses([(change.first, change.after) for change in changes], context)
    by_path = {change.path: change for change in changes}
    for path, tool, runs_hooks, loss in dict.fromkeys(current):
        if (path, tool, runs_hooks, loss) in known:
            continue
        rule = "hooks-off" if runs_hooks else "weakened-check"
        span, identity = _locate(by_path.get(path), loss.word), loss.message + loss.detail
        finding = weakening.at_edit(rule, path, span, f"{tool}: {loss.message}", identity)
        yield replace(finding, notify_at_once=runs_hooks, silences=loss.rule or loss.word)


def _losses(versions: _Versions, context: RunContext) -> Iterator[_Found]:
    versions = [(old, new) for old, new in versions if old != new]
    absent = dict.fromkeys(side.path for pair in versions for side in pair if side)
    before = Side(context, absent | {old.path: old for old, _ in versions if old})
    after = Side(context, absent | {new.path: new for _, new in versions if new})
    # A package that is moved takes its config along.
    moved = {
        posixpath.dirname(new.path): posixpath.dirname(old.path)
        for old, new in versions
        if old and new and not os.path.isdir(context.root / posixpath.dirname(old.path))
    }
    configs = ((t, posixpath.dirname(path)) for path in absent for t in _tools_of(path, context))
    for tool, folder in dict.fromkeys(configs):
        with suppress(UnparsedError):
            origin = moved.get(folder, folder) if tool.optional or tool.goes_with_code else folder
            old, new = _active_config(tool, origin, before), _active_config(tool, folder, after)
            for path, loss in _compare(tool, old, new, os.path.isdir(context.root / folder)):
                # A deleted config can leave an untouched one active.
                changed = path if path in absent or not old else old[0]
                yield changed, tool.name, tool.runs_hooks, loss
    rule_files = [path for path in absent if path.endswith(languages.YAML)]
    for path, loss in ast_grep_rules.losses(rule_files, before, after):
        yield path, "ast-grep", False, loss


def _tools_of(path: str, workspace: Workspace) -> list[Tool]:
    """List the tools that read this file. A host's settings are matched by folder too."""
    name = posixpath.basename(path)
    for host in workspace.caller.host_settings:
        in_project = any(f"/{path}".endswith(f"/{file}") for file in host.project_files)
        same_name = name == host.user_file.name
        if in_project or (same_name and workspace.root / path == workspace.root / host.user_file):
            return [tool_table.for_host(host, name)]
    return tool_table.for_file(name)


def _active_config(tool: Tool, folder: str, side: Side) -> _Config | None:
    """Return the path and settings of the file that configures the tool in `folder`."""
    for name, read in tool.files.items():
        path = posixpath.join(folder, name)
        text = side.text(path)
        if text is not None and (settings := read(text)) is not None:
            return path, tool.complete(settings, path, side)
    parent = posixpath.dirname(folder)
    return _active_config(tool, parent, side) if tool.cascades and parent != folder else None


def _compare(
    tool: Tool, old: _Config | None, new: _Config | None, has_code: bool
) -> Iterator[tuple[str, Loss]]:
    latest = new or old
    if latest is None or (tool.optional and not (old and has_code)):
        return
    if tool.goes_with_code and not has_code:
        return
    if new is None and tool.optional:
        yield latest[0], Loss("its config was removed")
    else:
        losses = tool.losses(old[1] if old else {}, new[1] if new else {})
        yield from ((latest[0], loss) for loss in losses)


def _locate(change: Change | None, word: str) -> Span:
    """Pick a changed line with `word`, else any line with it, else any changed line."""
    if change is None or change.after is None:
        return Span.at(1)
    old = set(change.before.lines if change.before else ())
    ranked = (
        (word not in line, line in old, number)
        for number, line in enumerate(change.after.lines, start=1)
    )
    return Span.at(min(ranked)[2])
