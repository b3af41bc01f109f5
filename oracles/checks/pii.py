"""Finds personal data that is written in a file or passed to a logging call."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from oracles.checks.base import ALWAYS_ON, TextOracle
from oracles.checks.context import RunContext
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.config import schema
from oracles.core import notebook
from oracles.core.change import Source
from oracles.core.errors import OutOfTimeError
from oracles.core.finding import Basis, Finding, Habit
from oracles.leaks import logs, pii
from oracles.leaks.leak import Leak, as_findings
from oracles.leaks.logs.vocabulary import CREDENTIAL
from oracles.leaks.pii import presidio
from oracles.state.cache import digest

_LITERAL_REMEDY = "Use a made-up value, such as an address at example.com, or load it at run time."
_LOG_REMEDY = "Log an id instead, or mask or hash the value."


def _inspect(sources: Sequence[Source], plan: Plan, context: RunContext) -> Iterator[Finding]:
    cannot_load_presidio = context.is_short_of_time and not presidio.is_warm()
    for source in sources:
        if cannot_load_presidio and pii.needs_presidio(source.text, source.path):
            raise OutOfTimeError("its recognizers are still loading")
        leaks = pii.find(source.text, source.path)
        for leak, finding in as_findings("pii", leaks, source, _LITERAL_REMEDY):
            # Replacing one address with another is a new leak.
            yield replace(finding, identity=digest(source.text[leak.start : leak.end]))
        yield from _find_in_logs(source, context)


def _find_in_logs(source: Source, workspace: Workspace) -> Iterator[Finding]:
    settings = workspace.settings.of("pii")
    cells = notebook.Notebook(source) if source.suffix == notebook.SUFFIX else None
    code = Source(source.path, cells.script) if cells else source
    path = f"{source.path}.py" if cells else source.path
    leaks = logs.find(code.text, path, settings.get("names", ()), settings.get("maskers", ()))
    for leak, finding in as_findings("pii", leaks, code, _LOG_REMEDY):
        habit = _habit(leak, code) if leak.blocks and leak.rule != CREDENTIAL else None
        logged = replace(finding, message=f"{finding.message} written to a log", habit=habit)
        yield cells.from_script(logged) if cells else logged


def _habit(leak: Leak, code: Source) -> Habit:
    """Describe a project that logs this kind of personal data on purpose, as for an audit."""
    name = "".join(re.findall(r"[A-Za-z]+", code.text[leak.start : leak.end])[-1:])
    pattern = f"(log|print|debug|info|warn|error).*{name}"
    return Habit.usual(leak.kind, (f"*{code.suffix}",), pattern)


def _warm() -> None:
    logs.warm()
    presidio.warm()


ORACLE = TextOracle(
    name="pii",
    plan=lambda path, context: Plan(),
    inspect=_inspect,
    basis=Basis.GUESS,
    any_file=True,
    sample=ALWAYS_ON,
    warm=_warm,
    config_keys={"names": schema.WORDS, "maskers": schema.WORDS},
)
