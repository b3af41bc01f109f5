"""Finds syntax errors in JSON, YAML and TOML."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from oracles.checks.context import RunContext
from oracles.checks.syntax import templates, tsconfigs, yaml_1_2
from oracles.core import jsonc, toml
from oracles.core.change import Source
from oracles.core.finding import Basis, Finding, Tempo
from oracles.core.span import LineIndex, Span

_Error = tuple[Span, str]

_WORKFLOW = re.compile(r"\.github/workflows/[^/]+")
_STRICT_JSON = ("package.json", "package-lock.json", "composer.json")
_NOT_A_NUMBER = re.compile(rf"({jsonc.STRING})|NaN|Infinity")


def _json(source: Source) -> _Error | None:
    text = source.text
    if jsonc.is_allowed(source.path):
        text = jsonc.as_json(text)
        text = text if text.strip() else "{}"
    # Only Python's parser accepts these. Notebooks are exempt because Jupyter writes them.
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
                return _mark_span(event.start_mark), "alias to an undefined anchor"
            anchors.add(getattr(event, "anchor", None))
    except yaml.MarkedYAMLError as error:
        span = _mark_span(error.problem_mark or error.context_mark)
        return span, " ".join(filter(None, [error.problem, error.context]))
    except yaml.reader.ReaderError as error:
        offset = max(0, source.text.find(chr(error.character)))
        return Span.at(*LineIndex(source.text).position(offset)), error.reason
    return None


def _mark_span(mark: Any) -> Span:
    return Span.at(mark.line + 1, mark.column + 1) if mark else Span.at(1)


def _toml(source: Source) -> _Error | None:
    try:
        toml.loads(source.text)
    except toml.TOMLDecodeError as error:
        if error.pos >= len(error.doc):
            return Span.at(len(source.text.rstrip().split("\n"))), error.msg
        return Span.at(error.lineno, error.colno), error.msg
    return None


_JSON_SUFFIXES = (".json", ".jsonc", ".code-workspace", ".code-snippets", ".ipynb")
PARSERS: dict[str, tuple[str, Callable[[Source], _Error | None]]] = {
    **dict.fromkeys(_JSON_SUFFIXES, ("json", _json)),
    **dict.fromkeys((".yaml", ".yml"), ("yaml", _yaml)),
    ".toml": ("toml", _toml),
}


def _yaml_contents(source: Source) -> Iterator[Finding]:
    # These import PyYAML.
    from oracles.checks.syntax import workflows, yaml_keys

    if _WORKFLOW.fullmatch(source.path):
        yield from workflows.check(source)
    elif templates.is_template(source):
        return
    yield from yaml_keys.duplicates(source)


def check(source: Source, context: RunContext) -> Iterator[Finding]:
    language, parse = PARSERS[source.suffix]
    text = source.text
    try:
        error = parse(source)
        if error:
            text = templates.filled_in(text)
            if language == "json" and _is_lenient_tsconfig(source, context):
                text = jsonc.as_json(text)
            error = parse(Source(source.path, text))
        elif language == "yaml":
            yield from _yaml_contents(source)
    except RecursionError:
        error = Span.at(1), "Nested too deeply to be read"
    if not error or templates.is_template(source):
        return
    span, problem = error
    message = f"Invalid {language.upper()}: {problem}"
    # An empty file is often about to be filled in.
    tempo = Tempo.EDIT if text.strip() else Tempo.STOP
    finding = Finding(
        "syntax", language, source.path, span, message, min_tempo=tempo, is_parse_error=True
    )
    if language == "yaml":
        finding = yaml_1_2.weigh(finding, text)
    elif language == "json" and _may_allow_comments(source, span):
        finding = replace(finding, basis=Basis.GUESS)
    yield finding


def _is_lenient_tsconfig(source: Source, context: RunContext) -> bool:
    return jsonc.as_json(source.text) != source.text and tsconfigs.is_tsconfig(source, context)


def _may_allow_comments(source: Source, error: Span) -> bool:
    """Check whether only comments are wrong, in a file whose reader we do not know."""
    at_comment = source.lines[error.line - 1].startswith(("//", "/*"), error.column - 1)
    if not at_comment or PurePosixPath(source.path).name in _STRICT_JSON:
        return False
    return _json(Source(source.path, jsonc.as_json(source.text))) is None
