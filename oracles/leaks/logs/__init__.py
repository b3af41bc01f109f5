"""Finds personal data and credentials that are passed to a logging or print call.

`calls` picks out the log calls, `flow` parses the few that mention a sensitive name and follows
their arguments, and `context` checks the surrounding code.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from oracles.core.finding import Severity
from oracles.leaks.file_kinds import is_command_line, is_machine_written, is_sample
from oracles.leaks.leak import Leak
from oracles.leaks.logs import calls, instrumented
from oracles.leaks.logs.calls import Call, Scanned
from oracles.leaks.logs.context import Context
from oracles.leaks.logs.expressions import parse
from oracles.leaks.logs.flow import Additions, Exposure, exposures
from oracles.leaks.logs.loggers import RUST, language_of
from oracles.leaks.logs.names import LOOKUPS, Effect, effect_of, meaning_of
from oracles.leaks.words import joined

_NAME = re.compile(r"\w+")
# The parts of strings that are not prose: what is interpolated, and keys.
_CODE_IN_STRINGS = re.compile(r"""\{[^{}]*|\$\w+(?:->\w+)?|["'`][\w.-]+["'`]""")
_INNER_CALL = re.compile(r"\b(?:(?P<owner>\w++)\.)?(?P<function>\w++)\([^()]++\)")


def find(
    text: str, path: str, names: Sequence[str] = (), maskers: Sequence[str] = ()
) -> list[Leak]:
    """Find the sensitive values that a source file logs or prints, in order."""
    language = language_of(path)
    if language is None or is_machine_written(path, text):
        return []
    source = calls.scan(text, language)
    additions = Additions(frozenset(map(joined, names)), frozenset(map(joined, maskers)))
    in_sample, in_command = is_sample(path), is_command_line(path)
    context = Context(source, additions.maskers)
    leaks: dict[int, Leak] = {}
    for call, exposure in _exposures(source, additions):
        # Showing users their own data is what a command is for.
        only_advises = in_sample or (in_command and calls.is_print(call, source))
        start, end = exposure.start, exposure.end
        severity = context.severity(exposure, text[start:end], call)
        blocks = severity is Severity.BLOCK and not only_advises
        if blocks or (severity and start not in leaks):
            category = exposure.meaning.category
            leaks[start] = Leak(category.rule, category.kind, start, end, blocks)
    return [leaks[start] for start in sorted(leaks)]


def _exposures(source: Scanned, additions: Additions) -> Iterator[tuple[Call, Exposure]]:
    """Yield each logged value that is sensitive, at its offsets in the file, with its call."""
    for call in calls.possible_calls(source):
        if _has_sensitive_name(call, source, additions) and calls.is_log_call(call, source):
            offset = call.opening - 1
            for exposure in exposures(parse(call, source), additions, source.language):
                end = min(offset + exposure.end, call.end)
                yield call, replace(exposure, start=offset + exposure.start, end=end)
    if source.language is RUST:
        yield from instrumented.exposures(source, additions)


def warm() -> None:
    """Load the grammars, so that the first real file does not wait for them."""
    for suffix in (".py", ".ts", ".rs", ".go"):
        find("span.record(email); log.info(email); log.Info(email)", f"warm{suffix}")


def _has_sensitive_name(call: Call, source: Scanned, additions: Additions) -> bool:
    """Look for a sensitive name without parsing, which rules out most calls cheaply."""
    in_strings = _CODE_IN_STRINGS.findall(source.text, call.opening, call.end)
    code = " ".join([source.code[call.opening : call.end], *in_strings])
    return _mentions_sensitive_name(code, additions)


@lru_cache(maxsize=512)
def _mentions_sensitive_name(code: str, additions: Additions) -> bool:
    def unless_hidden(inner: re.Match[str]) -> str:
        effect = effect_of(inner["function"], inner["owner"] or "", additions.maskers)
        is_lookup = joined(inner["function"]) in LOOKUPS
        return "" if effect is Effect.HIDES and not is_lookup else inner.group()

    mentioned = _NAME.findall(_INNER_CALL.sub(unless_hidden, code))
    # In `headers.get("cookie")` the owner of the name comes before the look-up.
    mentioned = [name for name in mentioned if name not in {"get", "Get"}]
    return any(
        meaning_of(name, "", additions.names) or meaning_of(name, owner, additions.names)
        for owner, name in pairwise(["", *mentioned])
    )
