"""Answers one query, in the daemon or in the calling process."""

from dataclasses import replace
from pathlib import Path

from oracles.checks.lsp import lsp_oracle
from oracles.config.caller import Caller
from oracles.daemon.protocol import Reply, Request
from oracles.engine import project_loader
from oracles.leaks.mask import mask
from oracles.queries import file_diagnostics, health, navigation, targets
from oracles.queries.query_context import QueryContext
from oracles.queries.request import Query, Verb
from oracles.report.lines import one_line
from oracles.state import error_log
from oracles.system.deadline import Deadline

_SECONDS = 100
"""Less than the two minutes after which an agent's shell gives up on a command."""

_TARGET_PARSERS = {Verb.SYMBOLS: targets.file_or_name, Verb.DIAGNOSTICS: targets.whole_file}
_NAVIGATORS = {Verb.HOVER: navigation.hover, Verb.SYMBOLS: navigation.symbols}


def handle(request: Request) -> Reply:
    notices: list[str] = []
    try:
        lines, status = _answer(Query.of(request), request, notices)
    except Exception as error:
        notices.append(error_log.describe(error, request.env))
        lines, status = [], 2
    stderr = ""
    for notice in notices:
        stderr += "".join(f"oracles: {one_line(line)}\n" for line in mask(notice).split("\n"))
    return Reply("".join(f"{line}\n" for line in lines), stderr, status)


def _answer(query: Query, request: Request, notices: list[str]) -> tuple[list[str], int]:
    cwd = Path(request.cwd)
    parse = _TARGET_PARSERS.get(query.verb, targets.symbol)
    target = targets.Target() if query.verb is Verb.STATUS else parse(query.target, cwd)
    if target.file:
        targets.check_readable(target.file)
    folder = target.file.parent if target.file else cwd
    context = project_loader.open_project(folder, cwd, request.env, Caller(query.by_agent))
    context.settings.require_valid()
    if context.settings.trust_notice:
        notices.append(context.settings.trust_notice)
    seconds = context.settings.of(lsp_oracle.NAME).timeout_s or _SECONDS
    deadline = Deadline(abandoned=request.abandoned).within(seconds)
    lookup = QueryContext(replace(context, deadline=deadline))

    if query.verb is Verb.STATUS:
        found = health.survey(lookup)
        failed = any(server.has_failed for server in found)
        return [mask(line) for line in health.describe(found, lookup)], 2 if failed else 0
    if query.verb is Verb.DIAGNOSTICS and target.file:
        return file_diagnostics.report(target.file, query.as_json, lookup)
    lines = _NAVIGATORS.get(query.verb, navigation.locations)(query, target, lookup)
    lines += [f"This may be incomplete: {one_line(mask(doubt))}" for doubt in lookup.doubts]
    return lines, 0
