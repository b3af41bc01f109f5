"""Runs a `Formatter`, only on files that are new or were formatted when they last parsed."""

import contextlib
import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import partial

from oracles.checks.base import Formatter
from oracles.checks.context import RunContext
from oracles.checks.tools import Plan
from oracles.core import diff
from oracles.core.change import Change, Source
from oracles.core.errors import OraclesError
from oracles.core.finding import Finding, Tempo
from oracles.core.span import Span
from oracles.engine.oracle_run import Batch, Run
from oracles.system import files, threads

RULE = "unformatted"

_PLAIN = re.compile(r"[\w.][\w./-]*", re.ASCII)
_IMPORT = re.compile(r"""^import\s[\w\s{},*$]*["'][^"'\n]*["']""", re.MULTILINE)
"""Some of prettier's plugins delete the imports that are not used."""


def reformat(change: Change, run: Run[Formatter]) -> Source | None:
    """Return the formatted text, if the change left the file newly unformatted."""
    after = change.after
    plan = run.plan(after.path) if after and RULE not in run.settings.ignore else None
    if after is None or plan is None:
        return None
    with run.noting_errors():
        was_formatted = partial(_was_formatted, change, after.path, plan, run)
        # Started at once, since two runs of black in a row do not fit in an edit's budget.
        early = None if run.oracle.is_quick else threads.start(was_formatted)
        text = _formatted(after, plan, run)
        if early and not early.result():
            return None
        if text is not None and text != after.text and (early or was_formatted()):
            return Source(after.path, text)
    return None


def check(
    changes: Sequence[Change],
    run: Run[Formatter],
    refused: Callable[[Sequence[Change]], Collection[str]] = lambda _: (),
) -> list[Finding]:
    """Report unformatted files, except those for which `refused` rejects the formatted text."""
    clean = _already_formatted([change.after for change in changes if change.after], run)
    changes = [change for change in changes if change.after not in clean]
    proposals = threads.map_parallel(lambda change: reformat(change, run), changes)
    rewrites = [
        Change.between(change.after, proposal)
        for change, proposal in zip(changes, proposals, strict=True)
        if proposal
    ]
    unwanted = refused(rewrites) if rewrites else ()
    return [
        _finding(run.oracle, rewrite.before, rewrite.after)
        for rewrite in rewrites
        if rewrite.before and rewrite.after and rewrite.path not in unwanted
    ]


def _already_formatted(sources: Sequence[Source], run: Run[Formatter]) -> set[Source]:
    """Find the formatted sources, usually most of them, with one run for each batch."""
    if not run.oracle.check_args or len(sources) == 1:
        return set()
    return set().union(*threads.map_parallel(partial(_check_batch, run), run.batches(sources)))


def _check_batch(run: Run[Formatter], batch: Batch) -> set[Source]:
    plan, sources = batch
    names = {}
    for source in sources:
        name = os.path.relpath(run.context.root / source.path, plan.folder or run.context.root)
        # Any other character might be read as part of a glob or an option, or be printed escaped.
        if _PLAIN.fullmatch(name) and run.context.matches_disk(source):
            names[source] = name
    if not names:
        return set()
    with contextlib.suppress(OraclesError):
        arguments = (*run.oracle.check_args, *names.values())
        completed = run.call(lambda context: context.run(plan, *arguments), plan)
        output = completed.output_text + completed.error_text
        clean = {source for source, name in names.items() if name not in output}
        if completed.status == 0 or (completed.status == 1 and len(clean) < len(names)):
            return clean
    return set()


def _was_formatted(change: Change, path: str, plan: Plan, run: Run[Formatter]) -> bool:
    if change.before is None:
        return True
    for earlier in dict.fromkeys([change.before, change.first]):
        if earlier is None:
            return True
        text = _formatted(Source(path, earlier.text), plan, run)
        if text is not None:
            return text == earlier.text
    return False


def _formatted(source: Source, plan: Plan, run: Run[Formatter]) -> str | None:
    def work(context: RunContext) -> str | None:
        text = run.oracle.format(source, plan, context)
        if text is not None and run.oracle.prints_text and not _is_same_code(source.text, text):
            raise OraclesError("it printed something other than the formatted file")
        return text and files.normalise(text)

    text = run.call(work, plan, [source])
    if text is None or text == source.text:
        return text
    # The next edit may use the import, so its removal waits for the end of the turn.
    if run.tempo < Tempo.STOP and _imported(source.text) - _imported(text):
        return None
    return text


def _imported(text: str) -> set[str]:
    return set(re.findall(r"[\w$]+", " ".join(_IMPORT.findall(text)))) - {"type", "as", "from"}


def _is_same_code(text: str, formatted: str) -> bool:
    """Compare letter counts: a formatter moves spaces and punctuation, but rarely letters."""
    if text == formatted:
        return True
    text, formatted = _IMPORT.sub("", text), _IMPORT.sub("", formatted)
    old, new = (Counter(filter(str.isalpha, side.lower())) for side in (text, formatted))
    differing = (old - new).total() + (new - old).total()
    return differing <= 2 + old.total() // 10 and bool(formatted.strip() or not text.strip())


def _finding(formatter: Formatter, source: Source, formatted: Source) -> Finding:
    line = min(diff.hunks(source.lines, formatted.lines)[0].old.start + 1, len(source.lines))
    message, remedy = "The file is not formatted", f"Run `{formatter.command}` on the file."
    return Finding(formatter.name, RULE, source.path, Span.at(line), message, remedy)
