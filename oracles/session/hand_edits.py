"""Denies a hand edit of a generated file or a lock file once, and then tells the user of it.

Only the call shows that an edit is by hand, so neither the gate nor `oracles check` can find one.
"""

import os
import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path

from oracles.checks import generated_files, tamper
from oracles.checks.context import RunContext
from oracles.core import globs
from oracles.core.change import Source
from oracles.core.finding import Finding, Tempo
from oracles.core.span import Span
from oracles.engine import exclusions
from oracles.engine.oracle_run import Run
from oracles.git import repo
from oracles.report import agent
from oracles.session import git_commands, guesses, shell_steps
from oracles.session.events import BeforeShell, Response
from oracles.session.hook_call import Call
from oracles.session.saved_findings import SavedFindings
from oracles.system import files

_RULE = "hand-edit"
LET_THROUGH = SavedFindings("hand edits")
_MAY_EDIT = re.compile(r"\b(sed|perl)\b.*\s-\S*i|\b(echo|printf|cat)\b.*>|\btee\b.*<<")
_MAX_FILES = 200
_HEADER_BYTES = 4000


def find(source: Source, context: RunContext) -> list[Finding]:
    """Return the finding for editing this file by hand, if there is one."""
    remedy, path = generated_files.how_to_update(source, context), source.path
    if remedy is None:
        return []
    run = Run(tamper.ORACLE, context, Tempo.WRITE)
    if (
        not run.settings.reports(_RULE)
        or globs.matches(path, run.settings.exclude)
        or globs.matches(path, context.settings.exclude)
        or exclusions.is_marked_hand_written(path, context)
        or exclusions.is_ignored(path, context)
    ):
        return []
    message = "Hand edit of a generated file"
    finding = Finding(tamper.ORACLE.name, _RULE, path, Span.at(1), message, remedy)
    return [run.as_configured(finding)]


def before_command(event: BeforeShell, call: Call) -> Response:
    if not (event.command and _MAY_EDIT.search(event.command)):
        return Response()
    found: dict[Path, list[Finding]] = {}
    opened = cache(call.open)
    for file in islice(_edited_files(event.command, call), _MAX_FILES):
        root = repo.work_tree(file.parent)
        if root and os.access(file, os.R_OK):
            source = Source(str(file.relative_to(root)), files.head_text(file, _HEADER_BYTES))
            found.setdefault(root, []).extend(find(source, opened(root)))
    denying: list[Finding] = []
    for root, findings in found.items():
        denying += call.with_agent_paths(guesses.at_write(findings, call.state), root)
    if denying:
        return Response(agent.denial(denying, outcome="no part of the command ran"), blocks=True)
    for root, findings in found.items():
        LET_THROUGH.save(findings, root, call.state)
    return Response()


def _edited_files(command: str, call: Call) -> Iterator[Path]:
    """Yield the files that a command changes with text of its own, rather than a program's."""
    for step in shell_steps.read(command, call.event.cwd, call.request.env, ("sed", "perl", "tee")):
        program, args = "".join(step.words[:1]), git_commands.arguments(step)
        in_place = program in ("sed", "perl") and args.has("-i", "--in-place")
        is_literal = not any(shell_steps.UNKNOWN in word for word in step.words)
        targets = []
        if in_place or (program == "tee" and step.input):
            targets = [step.folder / word for word in args.operands]
        elif step.output and (step.input if program == "cat" else program in ("echo", "printf")):
            targets = [step.output] if is_literal else []
        yield from (Path(os.path.realpath(file)) for file in targets if os.path.isfile(file))
