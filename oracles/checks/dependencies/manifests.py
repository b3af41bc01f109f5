"""Reads which packages a manifest or a lock file asks for, and at which versions."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from oracles.core import languages, toml
from oracles.core.change import Source

_Pairs = Iterator[tuple[str, str]]

_NPM_TABLES = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_NPM_NAME = r"(?:@[\w.-]+/)?[\w.-]+"
_NAME_AT_VERSION = re.compile(rf"""[\s"'/]({_NPM_NAME})@(\d[\w.+-]*)""")
_YARN_ENTRY = re.compile(rf'^"?({_NPM_NAME})@(?!workspace:).*\n +version:? "?([^"\n]+)', re.M)
_CATALOG_ENTRY = re.compile(rf"""^ +["']?({_NPM_NAME})["']?: +["']?([~^]?\d[^"'\s]*)""", re.M)
_GO_REQUIREMENT = re.compile(r"^(?:require)?[ \t]+(\S+) (v\S+)", re.M)
_CARGO_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")
_REQUIREMENT = re.compile(r"^[ \t]*([A-Za-z0-9][\w.-]*)(?:\[.*?\])?([^#;\\\n]*)", re.M)


def normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _package_json(text: str) -> _Pairs:
    manifest = json.loads(text)
    for table in (*_NPM_TABLES, "overrides", "resolutions"):
        for name, version in manifest.get(table, {}).items():
            yield name, str(version)


def _package_lock(text: str) -> _Pairs:
    for path, entry in json.loads(text).get("packages", {}).items():
        # A package's private copy of another is not what the project imports.
        if path.count("node_modules/") == 1 and "version" in entry:
            yield path.partition("node_modules/")[2], entry["version"]


def _matches(pattern: re.Pattern[str]) -> Callable[[str], _Pairs]:
    return lambda text: ((match[1], match[2]) for match in pattern.finditer(text))


def _requirements(text: str) -> _Pairs:
    for name, version in _REQUIREMENT.findall(text):
        yield normalised(name), "".join(version.partition("--")[0].split())


def _pyproject(text: str) -> _Pairs:
    document = toml.loads(text)
    project, tools = document.get("project", {}), document.get("tool", {})
    lists = [
        project.get("dependencies", []),
        *project.get("optional-dependencies", {}).values(),
        *document.get("dependency-groups", {}).values(),
        tools.get("uv", {}).get("dev-dependencies", []),
    ]
    lines = (line for entries in lists for line in entries if isinstance(line, str))
    yield from _requirements("\n".join(lines))
    poetry = tools.get("poetry", {})
    for group in (poetry, *poetry.get("group", {}).values()):
        yield from _table(group.get("dependencies", {}) | group.get("dev-dependencies", {}))


def _pipfile(text: str) -> _Pairs:
    document = toml.loads(text)
    return _table(document.get("packages", {}) | document.get("dev-packages", {}))


def _pipfile_lock(text: str) -> _Pairs:
    document = json.loads(text)
    entries = document.get("default", {}) | document.get("develop", {})
    return _table({name: entry.get("version") for name, entry in entries.items()})


def _toml_lock(text: str) -> _Pairs:
    document = toml.loads(text)
    for entry in document.get("package") or document.get("packages") or ():
        source = entry.get("source")
        is_own = isinstance(source, dict) and source.keys() & {"editable", "virtual"}
        if not is_own:
            yield normalised(entry["name"]), entry.get("version", "")


def _cargo_toml(text: str) -> _Pairs:
    document = toml.loads(text)
    for section in (document, document.get("workspace", {}), *document.get("target", {}).values()):
        for table in _CARGO_TABLES:
            yield from _table(section.get(table, {}))


def _table(table: dict[str, Any]) -> _Pairs:
    return ((normalised(name), str(version)) for name, version in table.items())


@dataclass(frozen=True)
class Format:
    suffixes: tuple[str, ...]
    """Those of the sources that import its packages."""
    read: Callable[[str], _Pairs]
    is_lock: bool = False
    keeps_versions: bool = False
    """Its tool keeps old versions beside new ones, so each tree gets those that it asks for."""


_SCRIPTS = languages.SCRIPTS + languages.COMPONENTS
_FORMATS = {
    "package.json": Format(_SCRIPTS, _package_json),
    "pnpm-workspace.yaml": Format(_SCRIPTS, _matches(_CATALOG_ENTRY)),
    "package-lock.json": Format(_SCRIPTS, _package_lock, is_lock=True),
    "npm-shrinkwrap.json": Format(_SCRIPTS, _package_lock, is_lock=True),
    "pnpm-lock.yaml": Format(_SCRIPTS, _matches(_NAME_AT_VERSION), is_lock=True),
    "bun.lock": Format(_SCRIPTS, _matches(_NAME_AT_VERSION), is_lock=True),
    "yarn.lock": Format(_SCRIPTS, _matches(_YARN_ENTRY), is_lock=True),
    "pyproject.toml": Format(languages.PYTHON, _pyproject),
    "Cargo.toml": Format(languages.RUST, _cargo_toml, keeps_versions=True),
    "Cargo.lock": Format(languages.RUST, _toml_lock, is_lock=True, keeps_versions=True),
    "go.mod": Format(languages.GO, _matches(_GO_REQUIREMENT), keeps_versions=True),
    "Pipfile": Format(languages.PYTHON, _pipfile),
    "Pipfile.lock": Format(languages.PYTHON, _pipfile_lock, is_lock=True),
    **dict.fromkeys(
        ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml"),
        Format(languages.PYTHON, _toml_lock, is_lock=True),
    ),
}
_REQUIREMENTS = ("*requirements*.txt", "*requirements*.in", "*constraints*.txt")


def format_of(path: str) -> Format | None:
    if any(fnmatchcase(path, pattern) for pattern in _REQUIREMENTS):
        return Format(languages.PYTHON, _requirements)
    return _FORMATS.get(os.path.basename(path))


def versions(source: Source, kind: Format) -> dict[str, set[str]] | None:
    """Map each package to its versions. Return `None` for a broken file, which its tool reports."""
    found: defaultdict[str, set[str]] = defaultdict(set)
    try:
        for name, version in kind.read(source.text):
            found[name].add(version)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    return dict(found)
