"""Which values in log calls are reported, and which of those block."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from oracles.leaks.leak import Leak
from oracles.leaks.logs import calls, functions, vocabulary
from oracles.leaks.logs.calls import Call, Source
from oracles.leaks.logs.flow import Additions, Exposure, exposures
from oracles.leaks.logs.languages import GO, language_of
from oracles.leaks.logs.names import joined, meaning_of, words_of
from oracles.leaks.logs.syntax import parse
from oracles.leaks.places import is_machine_written, is_sample

# How far around a call we look for what its variables are.
_SURROUNDINGS = 1500

_NAME = re.compile(r"\w+")
# The parts of strings that are not prose: what is interpolated, and keys.
_CODE_IN_STRINGS = re.compile(r"""\{[^{}]*|["'`][\w.-]+["'`]""")
_INNER_CALL = re.compile(r"\b(?:(?P<owner>\w++)\.)?(?P<function>\w++)\([^()]++\)")

_AUTHENTICATION = vocabulary.word_set("""
    auth authenticated authentication authenticating authorization authorized bearer jwt oauth login
    logged signin session password reset issued refresh refreshed credential connexion
""")
_OTHER_TOKENS = re.compile(
    r"lexe[rm]|lexing|tokeni[sz]|parser|grammar|syntax|unexpected|vocab|paginat|cursor|stream|cancel"
)
_LOOKS_LIKE_A_MESSAGE = r"\.(?:subject|body|send|attach|html|Subject|Body)\b"


def find(
    text: str, path: str, names: Sequence[str] = (), maskers: Sequence[str] = ()
) -> list[Leak]:
    """The sensitive values that a source file logs or prints, in order."""
    language = language_of(path)
    if language is None or is_machine_written(path, text):
        return []
    source = calls.read(text, language)
    additions = Additions(frozenset(map(joined, names)), frozenset(map(joined, maskers)))
    may_block = not is_sample(path)
    leaks: dict[int, Leak] = {}
    for call in calls.possible_calls(source):
        if _mentions_sensitive_name(call, source, additions) and calls.logs(call, source):
            for leak in _leaks(call, source, additions, may_block):
                if leak.blocks or leak.start not in leaks:
                    leaks[leak.start] = leak
    return [leaks[start] for start in sorted(leaks)]


def warm() -> None:
    """Load the grammars, so that the first real file does not wait for them."""
    for suffix in (".py", ".ts", ".rs", ".go"):
        find("span.record(email); log.info(email); log.Info(email)", f"warm{suffix}")


def _mentions_sensitive_name(call: Call, source: Source, additions: Additions) -> bool:
    """A quick test that spares most calls the parser."""
    code = source.code[call.opening : call.end]
    in_strings = _CODE_IN_STRINGS.findall(source.text, call.opening, call.end)

    def unless_hidden(inner: re.Match[str]) -> str:
        effect = functions.effect_of(inner["function"], inner["owner"] or "", additions.maskers)
        hides = effect is functions.Effect.HIDES and not functions.looks_up(inner["function"])
        return "" if hides else inner.group()

    mentioned = _NAME.findall(_INNER_CALL.sub(unless_hidden, " ".join([code, *in_strings])))
    return any(
        meaning_of(name, "", additions.names) or meaning_of(name, owner, additions.names)
        for owner, name in pairwise(["", *mentioned])
    )


def _leaks(call: Call, source: Source, additions: Additions, may_block: bool) -> Iterator[Leak]:
    offset = call.opening - 1
    has_pairs = source.language is GO
    for exposure in exposures(parse(call, source), additions, has_pairs=has_pairs):
        start, end = offset + exposure.start, min(offset + exposure.end, call.end)
        expression = source.text[start:end]
        if _was_masked_before(expression, call, source, additions):
            continue
        blocks = _weigh(exposure, expression, call, source)
        if blocks is not None:
            category = exposure.meaning.category
            yield Leak(category.rule, category.kind, start, end, blocks and may_block)


def _weigh(exposure: Exposure, expression: str, call: Call, source: Source) -> bool | None:
    """True to block, False to advise, None to say nothing."""
    around = source.text[max(0, call.start - _SURROUNDINGS) : call.end + _SURROUNDINGS]
    meaning = exposure.meaning
    if meaning.is_certain:
        is_message = meaning.category.kind == "e-mail address" and re.search(
            rf"{re.escape(expression)}{_LOOKS_LIKE_A_MESSAGE}", around
        )
        return not (exposure.is_wrapped or is_message)
    if exposure.is_wrapped:
        return None
    if meaning.category.rule == vocabulary.CREDENTIAL:
        if not _AUTHENTICATION.isdisjoint(words_of(source.text[call.opening : call.end])):
            return True
        if meaning.category.kind == "token" and _OTHER_TOKENS.search(around.lower()):
            return None
    return False


def _was_masked_before(expression: str, call: Call, source: Source, additions: Additions) -> bool:
    """Whether the last assignment above the call is like `email = mask(email)`."""
    above = source.code[max(0, call.start - _SURROUNDINGS) : call.start]
    name = re.escape(expression)
    # With the name before the look-behind, the search can skip straight to it.
    assignments = re.findall(rf"{name}(?<![\w.]{name}) ?:?= ?(?!=)([\w.:]*\(?)", above)
    if not assignments or not assignments[-1].endswith("("):
        return False
    *owners, function = re.split(r"[.:]+", assignments[-1])
    return functions.is_masker(function, "".join(owners[-1:]), additions.maskers)
