"""The `edit` tempo: formats and judges a file that the agent has just written."""

import os
from dataclasses import dataclass, replace

from oracles.checks.oracle import Formatter, Oracle
from oracles.checks.project import Project
from oracles.core.change import Change, Source, Unread
from oracles.core.errors import UnavailableError
from oracles.core.finding import Tempo, Verdict
from oracles.engine import formatting, scope, tasks
from oracles.engine.judge import enabled, judge
from oracles.engine.run import Run
from oracles.state.ledger import Ledger
from oracles.system import files

_JUDGING_SECONDS = 0.12
"""Kept back from a formatter, for the other oracles to judge the text that it leaves."""


@dataclass(frozen=True)
class Edited:
    verdict: Verdict
    rewrite: Change | None = None
    """From the text that the agent wrote to the one that a formatter left."""
    notices: tuple[str, ...] = ()


def review(path: str, before: str | None, project: Project, ledger: Ledger) -> Edited:
    try:
        content = files.read(project.root / path)
    except files.UnreadableError as error:
        return pass_over(Unread(path, str(error), isinstance(error, files.BinaryError)), project)
    if content is None:
        return pass_over(Unread(path, "it is no longer there"), project)
    if content.text.startswith("#!") or os.access(project.root / path, os.X_OK):
        ledger.record_program(project.root / path, content.text)
    if scope.is_ignored(path, project):
        return Edited(Verdict())

    earlier = None if before is None else Source(path, before)
    change = Change.between(earlier, Source(path, content.text))
    change = ledger.recall(project.root, change, project.git)
    edited = _settle(change, project, content)
    left = edited.rewrite.after if edited.rewrite else change.after
    ledger.record(project.root, replace(change, after=left), project.git)

    if content.encoding == "utf-8":
        return edited
    notice = f"{path} is not UTF-8; it was read as {content.encoding} and is not reformatted"
    return replace(edited, notices=(notice,))


def pass_over(file: Unread, project: Project) -> Edited:
    if scope.is_ignored(file.path, project):
        return Edited(Verdict())
    return Edited(judge([], project, Tempo.EDIT, enabled(project, Tempo.EDIT), [file]))


def rehearse(change: Change, project: Project, ledger: Ledger) -> None:
    """Fills the cache for an edit that the host is about to make. It writes nothing."""
    if change.after and not scope.is_ignored(change.after.path, project):
        _settle(ledger.recall(project.root, change, project.git), project, on_disk=None)


def _settle(change: Change, project: Project, on_disk: files.Content | None) -> Edited:
    assert change.after
    oracles = enabled(project, Tempo.EDIT)
    fixers = [each for each in oracles if _fixes(each, project)]
    judges = [each for each in oracles if each not in fixers]
    # The formatter seldom changes anything, so the others do not wait for it.
    as_written = tasks.start(lambda: judge([change], project, Tempo.EDIT, judges))

    formatted, verdict = None, Verdict()
    if not scope.unlinted([change.after.path], [change], project):
        sooner = replace(project.deadline, at=project.deadline.at - _JUDGING_SECONDS)
        for fixer in fixers:
            assert isinstance(fixer, Formatter)
            run = Run(fixer, replace(project, deadline=sooner), Tempo.EDIT)
            formatted = formatted or _fix(change, run, on_disk)
            verdict += Verdict(outcomes=run.outcomes())

    if formatted is None:
        return Edited(verdict + as_written.result())
    verdict += judge([replace(change, after=formatted)], project, Tempo.EDIT, judges)
    as_written.result()
    return Edited(verdict, Change.between(change.after, formatted))


def _fixes(oracle: Oracle, project: Project) -> bool:
    return isinstance(oracle, Formatter) and project.settings.format == "fix"


def _fix(change: Change, run: Run[Formatter], on_disk: files.Content | None) -> Source | None:
    if on_disk and on_disk.encoding != "utf-8":
        return None
    formatted = formatting.reformatted(change, run)
    if formatted is None or on_disk is None:
        return formatted
    with run.noting_errors():
        if on_disk.encode(on_disk.text) != on_disk.data:
            raise UnavailableError(f"{formatted.path} has mixed line ends; save it with one kind")
        data = on_disk.encode(formatted.text)
        files.replace(run.project.root / formatted.path, data, expected=on_disk.data)
        return formatted
    return None
