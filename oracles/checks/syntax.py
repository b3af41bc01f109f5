"""The syntax of JSON, YAML and TOML."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any

from oracles.checks.base import TextOracle
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core import jsonc
from oracles.core.change import Source
from oracles.core.finding import Finding, Tempo
from oracles.core.span import LineIndex, Span

_Error = tuple[Span, str]

_TEMPLATE_TAG = re.compile(r"(?<!\$)\{\{-? *[\w.$/(]|\{%[-+ ]|<%[-=# ]")
"""Go, Jinja and ERB. `${{ }}` is not one: a GitHub workflow is plain YAML."""
_CONTROL_TAG = re.compile(
    r"\{%[-+ ]|<%[-# ]|\{\{[#^/]|\{\{-? *(if|range|with|end|define|block|include|toYaml)\b"
    r"|^[ \t]*+(\{\{|<%=).{0,300}(\}\}|%>)[ \t]*$",
    re.MULTILINE,
)
_VALUE_TAG = re.compile(r"(?<!\$)\{\{-? *[\w.$(].{0,300}?\}\}|<%=.{0,300}?%>")
_QUOTED = re.compile(rf"{jsonc.STRING}|'[^'\n]*'")
_TEMPLATE_FOLDERS = re.compile(r"(^|/)(templates?/|[^/]*\{\{)")

_NOT_A_NUMBER = re.compile(rf"({jsonc.STRING})|NaN|Infinity")
_TOML_PLACE = re.compile(r"(.*) \(at (?:line (\d+), column (\d+)|end of document)\)", re.DOTALL)


def _json(source: Source) -> _Error | None:
    text = source.text
    if jsonc.is_allowed(source.path):
        text = jsonc.as_json(text)
        text = text if text.strip() else "{}"
    # Python's reader takes these, which no other does. Jupyter does write them.
    if source.suffix != ".ipynb" and ("NaN" in text or "Infinity" in text):
        text = _NOT_A_NUMBER.sub(lambda match: match[1] or "?" * len(match[0]), text)
    try:
        # Numbers stay text, as Python refuses to convert very long ones.
        json.loads(text, parse_int=str)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" and _is_json_lines(source):
            return None
        return Span.at(error.lineno, error.colno), error.msg.removesuffix(" at")
    return None


def _is_json_lines(source: Source) -> bool:
    try:
        return all(isinstance(json.loads(line), dict) for line in source.lines if line.strip())
    except ValueError:
        return False


def _yaml(source: Source) -> _Error | None:
    # A cold hook on another kind of file should not pay for this import.
    import yaml

    try:
        # Parsing, unlike loading, accepts any tag, constructs nothing and does not recurse.
        anchors = set()
        for event in yaml.parse(source.text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            if isinstance(event, yaml.AliasEvent) and event.anchor not in anchors:
                return _at_mark(event.start_mark), "alias to an undefined anchor"
            anchors.add(getattr(event, "anchor", None))
    except yaml.MarkedYAMLError as error:
        place = _at_mark(error.problem_mark or error.context_mark)
        return place, " ".join(filter(None, [error.problem, error.context]))
    except yaml.reader.ReaderError as error:
        offset = max(0, source.text.find(chr(error.character)))
        return Span.at(*LineIndex(source.text).position(offset)), error.reason
    return None


def _at_mark(mark: Any) -> Span:
    return Span.at(mark.line + 1, mark.column + 1) if mark else Span.at(1)


def _toml(source: Source) -> _Error | None:
    try:
        tomllib.loads(source.text)
    except tomllib.TOMLDecodeError as error:
        # Before Python 3.14, the place is only in the message.
        match = _TOML_PLACE.fullmatch(str(error))
        if match and match[2]:
            return Span.at(int(match[2]), int(match[3])), match[1]
        return Span.at(len(source.text.rstrip().split("\n"))), match[1] if match else str(error)
    return None


_PARSERS: dict[str, tuple[str, Callable[[Source], _Error | None]]] = {
    ".json": ("json", _json),
    ".jsonc": ("json", _json),
    ".code-workspace": ("json", _json),
    ".code-snippets": ("json", _json),
    ".ipynb": ("json", _json),
    ".yaml": ("yaml", _yaml),
    ".yml": ("yaml", _yaml),
    ".toml": ("toml", _toml),
}


def _is_template(source: Source) -> bool:
    """Whether tags decide its very structure, rather than only fill in some values."""
    if _TEMPLATE_FOLDERS.search(source.path):
        return bool(_TEMPLATE_TAG.search(source.text))
    return bool(_CONTROL_TAG.search(_QUOTED.sub("", source.text)))


def _filled_in(source: Source) -> Source:
    """With a value of the same length for each tag."""
    return Source(source.path, _VALUE_TAG.sub(lambda tag: "1" * len(tag[0]), source.text))


def _plan(path: str, workspace: Workspace) -> Plan | None:
    return Plan() if PurePosixPath(path).suffix.lower() in _PARSERS else None


def _inspect(sources: Sequence[Source], plan: Plan, workspace: Workspace) -> Iterator[Finding]:
    for source in sources:
        language, parse = _PARSERS[source.suffix]
        try:
            error = parse(source) and parse(_filled_in(source))
        except RecursionError:
            error = Span.at(1), "Nested too deeply to be read"
        if error and not _is_template(source):
            place, problem = error
            message = f"Invalid {language.upper()}: {problem}"
            # An empty file is often only the first step.
            due = Tempo.EDIT if source.text.strip() else Tempo.STOP
            yield Finding(
                "syntax", language, source.path, place, message, min_tempo=due, is_parse_error=True
            )


ORACLE = TextOracle(name="syntax", plan=_plan, inspect=_inspect, config_keys={})
