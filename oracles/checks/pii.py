"""Personal data: written out in a file, or passed to a logging call."""

from collections.abc import Iterator, Sequence

from oracles.checks.oracle import TextOracle
from oracles.checks.project import Plan, Project
from oracles.core import notebook
from oracles.core.change import Source
from oracles.core.errors import OutOfTimeError
from oracles.core.finding import Finding, Severity
from oracles.core.place import LineIndex
from oracles.leaks import logs, personal
from oracles.leaks.leak import Leak
from oracles.state.cache import digest

_LOADING_SECONDS = 5
"""With less time than this, it is not worth starting to import presidio."""

_LITERAL_REMEDY = "Use a made-up value, such as an address at example.com, or load it at run time."
_LOG_REMEDY = "Log an id instead, or mask or hash the value."


def _inspect(sources: Sequence[Source], plan: Plan, project: Project) -> Iterator[Finding]:
    hurried = project.deadline.remaining < _LOADING_SECONDS and not personal.is_warm()
    for source in sources:
        if hurried and personal.needs_presidio(source.text, source.path):
            raise OutOfTimeError("its recognizers are still loading")
        literals = personal.find(source.text, source.path)
        yield from _findings(source, literals, "{} in the text", _LITERAL_REMEDY)
        yield from _in_logs(source, project)


def _in_logs(source: Source, project: Project) -> Iterator[Finding]:
    settings = project.settings.of("pii")
    cells = notebook.Notebook(source) if source.suffix == notebook.SUFFIX else None
    code = Source(source.path, cells.script) if cells else source
    path = f"{source.path}.py" if cells else source.path
    leaks = logs.find(code.text, path, settings.names, settings.maskers)
    for finding in _findings(code, leaks, "{} is written to a log", _LOG_REMEDY):
        yield cells.from_script(finding) if cells else finding


def _findings(source: Source, leaks: list[Leak], message: str, remedy: str) -> Iterator[Finding]:
    index = LineIndex(source.text if leaks else "")
    for leak in leaks:
        yield Finding(
            "pii",
            leak.rule,
            source.path,
            index.place(leak.start, leak.end),
            message.format(leak.kind[:1].upper() + leak.kind[1:]),
            remedy,
            Severity.BLOCK if leak.blocks else Severity.ADVISE,
            # One person's address in place of another's is a new leak.
            identity=digest(source.text[leak.start : leak.end])
            if remedy is _LITERAL_REMEDY
            else "",
        )


def _warm() -> None:
    logs.warm()
    personal.warm()


ORACLE = TextOracle(
    name="pii", plan=lambda path, project: Plan(), inspect=_inspect, any_file=True, warm=_warm
)
