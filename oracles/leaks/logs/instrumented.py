"""Finds the arguments that Rust's `#[tracing::instrument]` records: all that it does not skip."""

import re
from collections.abc import Iterator

from oracles.leaks.logs.calls import Call, Scanned
from oracles.leaks.logs.flow import Additions, Exposure
from oracles.leaks.logs.names import meaning_of

_REACH = 2000
_ATTRIBUTE = re.compile(r"#\[(?:cfg_attr\([^\]]{0,200}?,\s*)?(?:tracing::)?instrument\b")
_FUNCTION = re.compile(r"\bfn\s+\w+\s*(?:<[^{;]*?>\s*)?\(")
_SKIPPED = re.compile(r"\b(?:skip|fields)\(([^\]]*?)\)\s*[,)]")
_NAMED = re.compile(r"(?:^|,)\s*(\w+)\s*(?=[,=]|$)")
_PARAMETER = re.compile(r"[(,]\s*(?:mut\s+)?(?P<name>\w+)\s*:(?!:)\s*(?P<type>[^,]*)")
_REDACTS = re.compile(r"Secret|Redact|Sensitive|Masked|\bbool\b")
_IS_TEXT = re.compile(r"\b(?:str|String|u8)\b")


def exposures(source: Scanned, additions: Additions) -> Iterator[tuple[Call, Exposure]]:
    """Yield each sensitive parameter, at its offsets in the file, with its list of parameters."""
    code = source.code
    for attribute in _ATTRIBUTE.finditer(code):
        end = source.partners.get(attribute.start() + 1, attribute.end())
        options = code[attribute.end() : end]
        function = _FUNCTION.search(code, end, end + _REACH)
        if function is None or "skip_all" in options:
            continue
        # A field with a parameter's name takes its place.
        skipped = {name for names in _SKIPPED.findall(options) for name in _NAMED.findall(names)}
        opening = function.end() - 1
        call = Call("instrument", False, opening, opening, source.partners.get(opening, opening))
        for parameter in _PARAMETER.finditer(code, opening, call.end):
            name, kind = parameter["name"], parameter["type"]
            meaning = meaning_of(name, "", additions.names)
            if meaning and name not in skipped and not _REDACTS.search(kind):
                # Any other type decides for itself what it shows.
                is_wrapped = not _IS_TEXT.search(kind)
                yield call, Exposure(meaning, *parameter.span("name"), is_wrapped)
