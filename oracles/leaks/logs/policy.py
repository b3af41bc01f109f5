"""Which values in log calls are reported, and which of those block."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from oracles.leaks.file_kinds import is_command_line, is_machine_written, is_sample
from oracles.leaks.leak import Leak
from oracles.leaks.logs import calls, functions
from oracles.leaks.logs.calls import Call, Scanned
from oracles.leaks.logs.context import Context
from oracles.leaks.logs.expressions import parse
from oracles.leaks.logs.flow import Additions, exposures
from oracles.leaks.logs.loggers import GO, language_of
from oracles.leaks.logs.names import meaning_of
from oracles.leaks.words import joined

_NAME = re.compile(r"\w+")
# The parts of strings that are not prose: what is interpolated, and keys.
_CODE_IN_STRINGS = re.compile(r"""\{[^{}]*|["'`][\w.-]+["'`]""")
_INNER_CALL = re.compile(r"\b(?:(?P<owner>\w++)\.)?(?P<function>\w++)\([^()]++\)")


def find(
    text: str, path: str, names: Sequence[str] = (), maskers: Sequence[str] = ()
) -> list[Leak]:
    """The sensitive values that a source file logs or prints, in order."""
    language = language_of(path)
    if language is None or is_machine_written(path, text):
        return []
    source = calls.read(text, language)
    additions = Additions(frozenset(map(joined, names)), frozenset(map(joined, maskers)))
    may_block, in_command = not is_sample(path), is_command_line(path)
    context = Context(source, additions.maskers)
    leaks: dict[int, Leak] = {}
    for call in calls.possible_calls(source):
        if _mentions_sensitive_name(call, source, additions) and calls.logs(call, source):
            # Showing people their own data is what a command is for.
            is_output = in_command and calls.prints(call, source)
            for leak in _leaks(call, context, additions, may_block and not is_output):
                if leak.blocks or leak.start not in leaks:
                    leaks[leak.start] = leak
    return [leaks[start] for start in sorted(leaks)]


def warm() -> None:
    """Load the grammars, so that the first real file does not wait for them."""
    for suffix in (".py", ".ts", ".rs", ".go"):
        find("span.record(email); log.info(email); log.Info(email)", f"warm{suffix}")


def _mentions_sensitive_name(call: Call, source: Scanned, additions: Additions) -> bool:
    """A quick test that spares most calls the parser."""
    code = source.code[call.opening : call.end]
    in_strings = _CODE_IN_STRINGS.findall(source.text, call.opening, call.end)

    def unless_hidden(inner: re.Match[str]) -> str:
        effect = functions.effect_of(inner["function"], inner["owner"] or "", additions.maskers)
        hides = effect is functions.Effect.HIDES and not functions.looks_up(inner["function"])
        return "" if hides else inner.group()

    mentioned = _NAME.findall(_INNER_CALL.sub(unless_hidden, " ".join([code, *in_strings])))
    # In `headers.get("cookie")` the owner of the name comes before the look-up.
    mentioned = [name for name in mentioned if name not in {"get", "Get"}]
    return any(
        meaning_of(name, "", additions.names) or meaning_of(name, owner, additions.names)
        for owner, name in pairwise(["", *mentioned])
    )


def _leaks(call: Call, context: Context, additions: Additions, may_block: bool) -> Iterator[Leak]:
    source, offset = context.source, call.opening - 1
    for exposure in exposures(parse(call, source), additions, has_pairs=source.language is GO):
        start, end = offset + exposure.start, min(offset + exposure.end, call.end)
        blocks = context.weigh(exposure, source.text[start:end], call)
        if blocks is not None:
            category = exposure.meaning.category
            yield Leak(category.rule, category.kind, start, end, blocks and may_block)
