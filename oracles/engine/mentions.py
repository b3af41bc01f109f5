"""Finds the sources that name a changed file as an input, or that import a changed package."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from oracles.checks.context import RunContext
from oracles.checks.dependencies import Upgrade
from oracles.core.change import Source
from oracles.core.errors import OraclesError

_STRING = re.compile(r"""["'`]([^"'`\s]+)["'`]""")
_DIRECTIVE = re.compile(r"^\s*//\w+:\w+ (.*)")
"""As in `//go:embed static/*`, whose names need no quotes."""
_START = re.compile(r"^(?:\.\.?/|/|\$\w+/|\{\w*\}/|[\w:-]+[:=])+")
"""What leads to a name without being part of it, such as `../` or `$CARGO_MANIFEST_DIR/`."""


def of_files(
    paths: Sequence[str], suffixes: tuple[str, ...], context: RunContext
) -> dict[str, list[str]]:
    """Map each of `paths` to the sources that name it, its folder or a pattern that matches it."""
    words = {word for path in paths for word in _words(PurePosixPath(path))}
    rows = _grep(words, suffixes, context)
    named = {(source, name) for source, line in rows for name in _names(line)}
    readers: dict[str, list[str]] = {}
    for source, name in sorted(named):
        for path in paths:
            if path != source and _leads_to(path, name, source):
                readers.setdefault(path, []).append(source)
    return readers


def importers(upgrade: Upgrade, context: RunContext) -> list[str]:
    """List the sources that import one of the upgraded packages."""

    def search() -> list[str]:
        paths = dict.fromkeys(path for path, _ in _grep(upgrade.modules, upgrade.suffixes, context))
        sources = (Source(path, context.files.text(context.root / path)) for path in paths)
        return [source.path for source in sources if upgrade.imported_by(source)]

    return context.files.memo(("importers", upgrade.manifest), search)


def _words(path: PurePosixPath) -> list[str]:
    return [*path.parts, f"*{path.suffix}"] if path.suffix else list(path.parts)


def _names(line: str) -> Iterator[str]:
    yield from _STRING.findall(line)
    if directive := _DIRECTIVE.match(line):
        yield from directive[1].split()


def _leads_to(path: str, name: str, source: str) -> bool:
    tail = _START.sub("", name).rstrip("/")
    if f"/{path}".endswith(f"/{tail}"):
        return True
    if "*" not in tail and f"/{tail}/" not in f"/{path}":
        return False
    # A folder or a pattern is too common a word to count unless it resolves from the source.
    patterns = (os.path.normpath(folder / tail) for folder in PurePosixPath(source).parents)
    is_specific = tail.strip("*/.")
    return bool(is_specific) and any(
        fnmatchcase(path, pattern) or path.startswith(f"{pattern}/") for pattern in patterns
    )


def _grep(
    words: Collection[str], suffixes: tuple[str, ...], context: RunContext
) -> list[tuple[str, str]]:
    """List the lines of tracked sources that have one of `words`, each with its path."""
    git = context.git
    if git and words and suffixes:
        # A broken git is reported by what lists the changes, and must not stop every oracle.
        with suppress(OraclesError):
            return git.lines_with(words, "-F", among=[f"*{suffix}" for suffix in suffixes])
    return []
