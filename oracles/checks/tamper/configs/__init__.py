"""Weakened checks, known by what a config means before and after."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from contextlib import suppress

from oracles.checks.context import RunContext
from oracles.checks.tamper.configs import ast_grep_rules, tool_table
from oracles.checks.tamper.configs.readers import Side, UnparsedError
from oracles.checks.tamper.configs.tool_table import Tool
from oracles.checks.workspace import Workspace
from oracles.config.compare import Loss
from oracles.config.loader import FILE_NAME
from oracles.config.schema import Table
from oracles.core.change import Change, Source
from oracles.core.finding import Finding, Severity, Tempo
from oracles.core.span import Span
from oracles.system import dirs

_REMEDY = "Unless the user asked for this, undo it and fix the code. It will be reported to them."

_Versions = Sequence[tuple[Source | None, Source | None]]
_Found = tuple[str, str, bool, Loss]
"""The file, the tool, whether that runs our hooks, and what it lost."""


def applies(path: str, workspace: Workspace) -> bool:
    return bool(_tools_of(path, workspace)) or path.endswith(ast_grep_rules.SUFFIXES)


def watched_files(workspace: Workspace) -> list[str]:
    """List the files that can turn checks off. They are watched even where git ignores them."""
    in_project = [FILE_NAME, ".gitattributes"]
    personal = [dirs.config(workspace.env) / FILE_NAME]
    for host in workspace.caller.host_settings:
        in_project += host.project_files
        personal.append(workspace.root / host.user_file)
    return in_project + [str(file) for file in personal if not file.is_relative_to(workspace.root)]


def find(changes: Sequence[Change], context: RunContext) -> Iterator[Finding]:
    changes = [
        c for c in changes if any(applies(s.path, context) for s in (c.before, c.after) if s)
    ]
    if not changes or context.from_scratch:
        return
    # Both are measured from the first text, so the agent is free to take back its own tightening.
    known = set(_losses([(each.first, each.before) for each in changes], context))
    by_path = {change.path: change for change in changes}
    for found in dict.fromkeys(_losses([(each.first, each.after) for each in changes], context)):
        if found not in known:
            path, tool, is_hooks, loss = found
            yield Finding(
                "tamper",
                "hooks-off" if is_hooks else "weakened-check",
                path,
                _place(by_path.get(path), loss.word),
                f"{tool}: {loss.message}",
                _REMEDY,
                Severity.ADVISE,
                Tempo.EDIT,
                identity=loss.message + loss.detail,
                notify_user=True,
                notify_at_once=is_hooks,
                silences=loss.rule or loss.word,
            )


def _losses(versions: _Versions, context: RunContext) -> Iterator[_Found]:
    versions = [(old, new) for old, new in versions if old != new]
    absent = dict.fromkeys(side.path for pair in versions for side in pair if side)
    before = Side(context, absent | {old.path: old for old, _ in versions if old})
    after = Side(context, absent | {new.path: new for _, new in versions if new})
    # A package that is moved takes its config along.
    moved = {
        posixpath.dirname(new.path): posixpath.dirname(old.path)
        for old, new in versions
        if old and new and not _is_there(posixpath.dirname(old.path), context)
    }
    places = ((t, posixpath.dirname(path)) for path in absent for t in _tools_of(path, context))
    for tool, folder in dict.fromkeys(places):
        with suppress(UnparsedError):
            origin = moved.get(folder, folder) if tool.optional else folder
            old, new = _in_force(tool, origin, before), _in_force(tool, folder, after)
            for path, loss in _compared(tool, old, new, _is_there(folder, context)):
                # A deleted config can leave an untouched one in force.
                changed = path if path in absent or not old else old[0]
                yield changed, tool.name, tool.runs_hooks, loss
    rule_files = [path for path in absent if path.endswith(ast_grep_rules.SUFFIXES)]
    for path, loss in ast_grep_rules.losses(rule_files, before, after):
        yield path, "ast-grep", False, loss


def _tools_of(path: str, workspace: Workspace) -> list[Tool]:
    """List the tools that read this file. A host's settings are known by their folder too."""
    name = posixpath.basename(path)
    for host in workspace.caller.host_settings:
        in_project = any(f"/{path}".endswith(f"/{file}") for file in host.project_files)
        is_users = name == host.user_file.name and (
            workspace.root / path == workspace.root / host.user_file
        )
        if in_project or is_users:
            return [tool_table.of_host(host, name)]
    return tool_table.that_read(name)


def _is_there(folder: str, workspace: Workspace) -> bool:
    return os.path.isdir(workspace.root / folder)


_Config = tuple[str, Table]


def _in_force(tool: Tool, folder: str, side: Side) -> _Config | None:
    """The file that configures the tool in `folder`, with its settings."""
    for name, read in tool.files.items():
        path = posixpath.join(folder, name)
        text = side.text(path)
        if text is not None and (settings := read(text)) is not None:
            return path, tool.complete(settings, path, side)
    parent = posixpath.dirname(folder)
    return _in_force(tool, parent, side) if tool.cascades and parent != folder else None


def _compared(
    tool: Tool, old: _Config | None, new: _Config | None, has_code: bool
) -> Iterator[tuple[str, Loss]]:
    latest = new or old
    if latest is None or (tool.optional and not (old and has_code)):
        return
    if new is None and tool.optional:
        yield latest[0], Loss("its config was removed")
    else:
        losses = tool.losses(old[1] if old else {}, new[1] if new else {})
        yield from ((latest[0], loss) for loss in losses)


def _place(change: Change | None, word: str) -> Span:
    """Best of all a changed line with `word`, then any line with it, then any changed line."""
    if change is None or change.after is None:
        return Span.at(1)
    old = set(change.before.lines if change.before else ())
    ranked = (
        (word not in line, line in old, number)
        for number, line in enumerate(change.after.lines, start=1)
    )
    return Span.at(min(ranked)[2])
