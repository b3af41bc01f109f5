"""The syntax of JSON, YAML and TOML."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import Any

from oracles.checks.oracle import TextOracle
from oracles.checks.project import Plan, Project
from oracles.core import jsonc
from oracles.core.change import Source
from oracles.core.finding import Finding
from oracles.core.place import LineIndex, Place

_Error = tuple[Place, str]

_JSON_WITH_COMMENTS = (
    *("*.jsonc", "*.code-workspace", "*.code-snippets", "*/.vscode/*", "*/.zed/*"),
    *("*/tsconfig*.json", "*.tsconfig.json", "*/tsconfig/*", "*/jsconfig*.json", "*/tsdoc.json"),
    *("*/.devcontainer/*", "*/devcontainer.json", "*/.devcontainer.json", "*/Code/User/*"),
    *("*/.eslintrc.json", "*/.oxlintrc.json", "*/.oxfmtrc.json", "*/tslint.json", "*/knip.json"),
    *("*/.babelrc.json", "*/babel.config.json", "*/deno.json", "*/turbo.json", "*/nx.json"),
    *("*/rush.json", "*/api-extractor*.json", "*/typedoc.json", "*/wrangler.json"),
    *("*/pyrightconfig.json", "*/cspell.json", "*/.cspell.json", "*/.markdownlint.json"),
    *("*/appsettings*.json", "*/launchSettings.json", "*/global.json", "*/.mocharc.json"),
    *("*/language-configuration.json", "*-color-theme.json", "*/renovate.json", "*/angular.json"),
)
"""Files whose readers allow comments and trailing commas."""

_TEMPLATE_TAG = re.compile(r"(?<!\$)\{\{-? *[\w.$/(]|\{%[-+ ]|<%[-=# ]")
"""Go, Jinja and ERB. `${{ }}` is not one: a GitHub workflow is plain YAML."""
_QUOTED = re.compile(rf"{jsonc.STRING}|'[^'\n]*'")
_TEMPLATE_FOLDERS = re.compile(r"(^|/)(templates?/|[^/]*\{\{)")

_TOML_PLACE = re.compile(r"(.*) \(at (?:line (\d+), column (\d+)|end of document)\)", re.DOTALL)


def _json(source: Source) -> _Error | None:
    text = source.text
    if any(fnmatchcase(f"/{source.path}", kind) for kind in _JSON_WITH_COMMENTS):
        text = jsonc.as_json(text)
    try:
        # Numbers stay text, as Python refuses to convert very long ones.
        json.loads(text if text.strip() else "{}", parse_int=str)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" and _is_json_lines(source):
            return None
        return Place.at(error.lineno, error.colno), error.msg.removesuffix(" at")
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
        return Place.at(*LineIndex(source.text).position(offset)), error.reason
    return None


def _at_mark(mark: Any) -> Place:
    return Place.at(mark.line + 1, mark.column + 1) if mark else Place.at(1)


def _toml(source: Source) -> _Error | None:
    try:
        tomllib.loads(source.text)
    except tomllib.TOMLDecodeError as error:
        # Before Python 3.14, the place is only in the message.
        match = _TOML_PLACE.fullmatch(str(error))
        if match and match[2]:
            return Place.at(int(match[2]), int(match[3])), match[1]
        return Place.at(len(source.text.rstrip().split("\n"))), match[1] if match else str(error)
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
    """Whether it has template tags other than inside quotes, where they do not hurt the syntax."""
    if _TEMPLATE_FOLDERS.search(source.path):
        return bool(_TEMPLATE_TAG.search(source.text))
    return bool(_TEMPLATE_TAG.search(_QUOTED.sub("", source.text)))


def _plan(path: str, project: Project) -> Plan | None:
    return Plan() if PurePosixPath(path).suffix.lower() in _PARSERS else None


def _inspect(sources: Sequence[Source], plan: Plan, project: Project) -> Iterator[Finding]:
    for source in sources:
        language, parse = _PARSERS[source.suffix]
        try:
            error = parse(source)
        except RecursionError:
            error = Place.at(1), "Nested too deeply to be read"
        if error and not _is_template(source):
            place, problem = error
            message = f"Invalid {language.upper()}: {problem}"
            yield Finding("syntax", language, source.path, place, message, blinding=True)


ORACLE = TextOracle(name="syntax", plan=_plan, inspect=_inspect)
