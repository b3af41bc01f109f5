"""Checks the syntax of code, JSON, YAML and TOML, and finds NUL bytes and elided code."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from oracles.checks.base import Problem, TextOracle
from oracles.checks.context import RunContext
from oracles.checks.syntax import elided, grammars, tsconfigs, yaml_1_2
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core import jsonc, languages, toml
from oracles.core.change import Change, Source
from oracles.core.finding import Basis, Finding, Status, Tempo
from oracles.core.span import LineIndex, Span
from oracles.system import files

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

_WORKFLOW = re.compile(r"\.github/workflows/[^/]+")
_LARGEST_CODE = 1_000_000
"""A grammar cannot be interrupted, and takes about a second for this many characters."""

_STRICT_JSON = ("package.json", "package-lock.json", "composer.json")
_NOT_A_NUMBER = re.compile(rf"({jsonc.STRING})|NaN|Infinity")
_TOML_POSITION = re.compile(r"(.*) \(at (?:line (\d+), column (\d+)|end of document)\)", re.DOTALL)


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
        # Before Python 3.14, the position is only in the message.
        match = _TOML_POSITION.fullmatch(str(error))
        if match and match[2]:
            return Span.at(int(match[2]), int(match[3])), match[1]
        return Span.at(len(source.text.rstrip().split("\n"))), match[1] if match else str(error)
    return None


_JSON_SUFFIXES = (".json", ".jsonc", ".code-workspace", ".code-snippets", ".ipynb")
_PARSERS: dict[str, tuple[str, Callable[[Source], _Error | None]]] = {
    **dict.fromkeys(_JSON_SUFFIXES, ("json", _json)),
    **dict.fromkeys((".yaml", ".yml"), ("yaml", _yaml)),
    ".toml": ("toml", _toml),
}


def _is_template(source: Source) -> bool:
    """Return whether template tags control the file's structure, not just some values."""
    if _TEMPLATE_FOLDERS.search(source.path):
        return bool(_TEMPLATE_TAG.search(source.text))
    return bool(_CONTROL_TAG.search(_QUOTED.sub("", source.text)))


def _plan(path: str, workspace: Workspace) -> Plan | None:
    suffix = PurePosixPath(path).suffix.lower()
    has_parser = suffix in _PARSERS or suffix in grammars.LANGUAGES
    return Plan() if has_parser or languages.is_source(path) else None


def _nul_bytes(source: Source) -> Iterator[Finding]:
    # An installer script may end in an archive.
    if "\0" not in source.text or files.is_binary(source.text, source.path):
        return
    message = "NUL byte in a source file, which makes git and grep treat it as binary"
    remedy = "Remove it, or write it as an escape such as `\\0`."
    for number, line in enumerate(source.lines, start=1):
        if column := line.find("\0") + 1:
            span = Span(number, column, number, column + 1)
            yield Finding(
                "syntax", "nul-byte", source.path, span, message, remedy, basis=Basis.GUESS
            )


def _code(source: Source) -> Iterator[Finding | Problem]:
    if len(source.text) > _LARGEST_CODE:
        yield Problem(f"{source.path} is too large to parse", Status.SKIPPED)
    elif "\0" not in source.text:
        is_template = _TEMPLATE_FOLDERS.search(source.path) and _is_template(source)
        yield from () if is_template else grammars.check(source)


def _yaml_contents(source: Source) -> Iterator[Finding]:
    # These import PyYAML.
    from oracles.checks.syntax import workflows, yaml_keys

    if _WORKFLOW.fullmatch(source.path):
        yield from workflows.check(source)
    elif _is_template(source):
        return
    yield from yaml_keys.duplicates(source)


def _data(source: Source, context: RunContext) -> Iterator[Finding]:
    language, parse = _PARSERS[source.suffix]
    text = source.text
    try:
        error = parse(source)
        if error:
            # Retry with a value of the same length in place of each template tag.
            text = _VALUE_TAG.sub(lambda tag: "1" * len(tag[0]), text)
            if language == "json" and _is_lenient_tsconfig(source, context):
                text = jsonc.as_json(text)
            error = parse(Source(source.path, text))
        elif language == "yaml":
            yield from _yaml_contents(source)
    except RecursionError:
        error = Span.at(1), "Nested too deeply to be read"
    if not error or _is_template(source):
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


def _inspect(
    sources: Sequence[Source], plan: Plan, context: RunContext
) -> Iterator[Finding | Problem]:
    for source in sources:
        yield from _nul_bytes(source)
        yield from elided.check(source)
        if source.suffix in grammars.LANGUAGES:
            yield from _code(source)
        if source.suffix in _PARSERS:
            yield from _data(source, context)


_CONFIRMATIONS = {grammars.RULE: grammars.confirm, elided.RULE: elided.confirm}


def _confirm(finding: Finding, change: Change) -> Finding | None:
    confirm = _CONFIRMATIONS.get(finding.rule)
    return confirm(finding, change) if confirm else finding


ORACLE = TextOracle(
    name="syntax",
    plan=_plan,
    inspect=_inspect,
    confirm=_confirm,
    basis=Basis.PROOF,
    config_keys={},
)
