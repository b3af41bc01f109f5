"""Answers one question, in the daemon or in the process that asked."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from oracles.checks.lsp import lsp_oracle
from oracles.config.caller import Caller
from oracles.core.errors import OraclesError
from oracles.daemon.protocol import Reply, Request
from oracles.engine import project_loader
from oracles.leaks.mask import mask
from oracles.queries import file_diagnostics, health, navigation, targets
from oracles.queries.query_context import QueryContext
from oracles.queries.request import Query, Verb
from oracles.queries.targets import Target
from oracles.report.lines import one_line
from oracles.state import error_log
from oracles.system.deadline import Deadline

_SECONDS = 100
"""Less than the two minutes after which an agent's shell gives up on a command."""

_READERS: dict[Verb, Callable[[str, Path], Target]] = {
    Verb.SYMBOLS: targets.either,
    Verb.DIAGNOSTICS: targets.whole_file,
    Verb.STATUS: lambda written, cwd: Target(),
}
_NAVIGATORS = {Verb.HOVER: navigation.hover, Verb.SYMBOLS: navigation.symbols}


def handle(request: Request) -> Reply:
    notices: list[str] = []
    try:
        lines, status = _answer(Query.of(request), request, notices)
    except Exception as error:
        notices.append(
            str(error)
            if isinstance(error, OraclesError)
            else error_log.log_fault(error, request.env)
        )
        lines, status = [], 2
    told = [one_line(line) for notice in notices for line in mask(notice).split("\n")]
    return Reply(
        "".join(f"{line}\n" for line in lines),
        "".join(f"oracles: {line}\n" for line in told),
        status,
    )


def _answer(question: Query, request: Request, notices: list[str]) -> tuple[list[str], int]:
    cwd = Path(request.cwd)
    target = _READERS.get(question.verb, targets.symbol)(question.target, cwd)
    if target.file:
        targets.check_readable(target.file)
    folder = target.file.parent if target.file else cwd
    context = project_loader.open_project(folder, cwd, request.env, Caller(question.by_agent))
    context.settings.require_valid()
    if context.settings.trust_notice:
        notices.append(context.settings.trust_notice)
    seconds = context.settings.of(lsp_oracle.NAME).timeout_s or _SECONDS
    deadline = Deadline(abandoned=request.abandoned).within(seconds)
    inquiry = QueryContext(replace(context, deadline=deadline))

    if question.verb is Verb.STATUS:
        found = health.survey(inquiry)
        failed = any(each.has_failed for each in found)
        return [mask(line) for line in health.table(found, inquiry)], 2 if failed else 0
    if question.verb is Verb.DIAGNOSTICS and target.file:
        return file_diagnostics.report(target.file, question.as_json, inquiry)
    lines = _NAVIGATORS.get(question.verb, navigation.places)(question, target, inquiry)
    return [
        *lines,
        *(f"This may be incomplete: {one_line(mask(d))}" for d in inquiry.doubts),
    ], 0
