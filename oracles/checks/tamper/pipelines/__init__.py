"""Finds the checks in a pipeline or a git hook that no longer run, or can no longer fail."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from oracles.checks.context import RunContext
from oracles.checks.tamper import runner_options, weakening
from oracles.checks.tamper.configs.readers import UnparsedError
from oracles.checks.tamper.pipelines import formats
from oracles.checks.tamper.pipelines.scripts import Command
from oracles.checks.workspace import Workspace
from oracles.config.compare import Loss
from oracles.core.change import Change, Source, paths_of
from oracles.core.finding import Finding, Tempo
from oracles.core.span import Span
from oracles.git import repo

_PREPARES = re.compile("^actions/|install|setup|cache|checkout")
"""A new step with one of these in it does not take the place of a check."""


def applies(path: str) -> bool:
    return formats.reader_of(path) is not None


def installed_hooks(workspace: Workspace) -> list[str]:
    """List the hooks in git's own folder, which git does not track."""
    root = workspace.root
    folder = workspace.files.memo(("hooks", root), lambda: repo.common_folder(root) / "hooks")
    folder = folder.relative_to(root) if folder.is_relative_to(root) else folder
    return [str(folder / name) for name in formats.HOOK_NAMES]


def find(changes: Sequence[Change], context: RunContext) -> Iterator[Finding]:
    changes = [change for change in changes if any(map(applies, paths_of([change])))]
    # The end of the turn does not see an untracked hook, so it is checked at once.
    installed = installed_hooks(context) if changes else []
    read: list[tuple[Change, tuple[Command, ...], tuple[Command, ...]]] = []
    for change in changes:
        is_due = context.tempo is Tempo.STOP or change.path in installed
        if is_due and not _went_with_its_package(change, context):
            with suppress(UnparsedError):
                read.append((change, _commands(change.before), _commands(change.after)))
    arrived = [command for _, old, new in read for command in _gained(old, new)]
    for change, old, new in read:
        report = weakening.at_edit if change.path in installed else weakening.at_stop
        for loss in dict.fromkeys(_losses(old, new, arrived, formats.is_hook(change.path))):
            yield report("weakened-check", change.path, _locate(change, loss.word), loss.message)


def _went_with_its_package(change: Change, context: RunContext) -> bool:
    top = change.path.partition("/.")[0] if "/." in change.path else posixpath.dirname(change.path)
    is_own_folder = change.path.startswith(".") or formats.is_hook(change.path)
    return not change.after and not is_own_folder and not os.path.isdir(context.root / top)


@lru_cache(maxsize=32)
def _commands(source: Source | None) -> tuple[Command, ...]:
    if source is None or (read := formats.reader_of(source.path)) is None:
        return ()
    return tuple(command for command in read(source.text) if command.words)


def _gained(old: Sequence[Command], new: Sequence[Command]) -> list[Command]:
    """List the commands that can fail and that their job did not have."""
    return [command for command in new if not command.excuse and command not in old]


def _losses(
    old: Sequence[Command], new: Sequence[Command], arrived: list[Command], is_hook: bool
) -> Iterator[Loss]:
    """Compare one file. `arrived` holds what any of the changed files gained."""

    def name_of(command: Command) -> str:
        # Whatever a hook runs is there to refuse something.
        return command.checker or (posixpath.basename(command.words[0]) if is_hook else "")

    was, now = (Counter(name_of(c) for c in side if not c.excuse) for side in (old, new))
    excused = {name_of(c): c for c in new if c.excuse and c not in old}
    for command in _gained(new, old):
        name = name_of(command)
        if not name:
            continue
        if name in excused and now[name] < was[name]:
            yield Loss(f"`{name}` can no longer fail: {excused[name].excuse}", name)
        elif any(other.words == command.words and not other.excuse for other in (*new, *arrived)):
            continue
        elif successors := [other for other in arrived if name_of(other) == name]:
            yield from _option_losses(command, successors, name)
        elif not (is_hook and now[name]) and not _is_replaced(command, old, new, arrived):
            where = f" in `{command.job}`" if command.job else ""
            yield Loss(f"`{name}` no longer runs{where}", command.job)


def _option_losses(command: Command, successors: list[Command], name: str) -> Iterator[Loss]:
    """Compare with the successor that lost least. A suite that was split in parts lost nothing."""
    compared = [list(runner_options.losses(command.words, other.words)) for other in successors]
    in_job = [other for other in successors if other.job == command.job]
    if len(successors) == 1 or (len(in_job) == 1 and all(compared)):
        losses = compared[successors.index(in_job[0])] if in_job else compared[0]
        yield from (replace(loss, message=f"{name}: {loss.message}") for loss in losses)


def _is_replaced(
    command: Command, old: Sequence[Command], new: Sequence[Command], arrived: list[Command]
) -> bool:
    """Return whether a new kind of check, or a script in its job, may have taken its place."""
    if {other.checker for other in arrived} - {other.checker for other in old} - {""}:
        return True
    known = {other.checker or other.words[:2] for other in old if other.job == command.job}
    in_job = (other for other in _gained(old, new) if other.job == command.job)
    unknown = (other for other in in_job if (other.checker or other.words[:2]) not in known)
    return any(not _PREPARES.search(" ".join(other.words)) for other in unknown)


def _locate(change: Change, word: str) -> Span:
    """Pick a new line with `word`, else any new line, else any line with it."""
    old = set(change.before.lines if change.before else ())
    lines = enumerate(change.after.lines if change.after else [""], start=1)
    return Span.at(min((line in old, word not in line, number) for number, line in lines)[2])
