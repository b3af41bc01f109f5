"""Fits the arguments that a project gives a tool into a row's command."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from oracles.checks.rows.row import FILES, Row
from oracles.checks.tools import Plan
from oracles.core import globs

_CACHE = "{cache}"


def split(row: Row, args: Sequence[str], folder: Path) -> tuple[list[str], list[Path]]:
    """Separate the options to keep from the paths that a per-file tool is pointed at."""
    options: list[str] = []
    targets: list[Path] = []
    may_be_value = False
    words = iter(args)
    for word in words:
        name = word.partition("=")[0]
        is_repeated = row.is_bundled and word.startswith("-") and word in row.command
        if f"{word}=" in row.drop_args:
            next(words, None)
        if is_repeated or name in row.drop_args or f"{name}=" in row.drop_args:
            may_be_value = False
        elif not may_be_value and _is_target(row, word, folder):
            targets.append(Path(os.path.normpath(folder / word)))
        else:
            options.append(word)
            may_be_value = word.startswith("-") and "=" not in word
    return options, targets


def _is_target(row: Row, word: str, folder: Path) -> bool:
    if not (word and row.is_bundled and row.scope == "file"):
        return False
    is_source = globs.matches(word, row.files) and os.path.isfile(folder / word)
    return is_source or os.path.isdir(folder / word)


def complete(row: Row, plan: Plan, names: Sequence[str], cache: Path) -> Plan:
    """Return the plan with the row's whole command, in which `names` stand for `{files}`."""
    assert plan.folder
    extra, _ = split(row, plan.args, plan.folder)
    words = [word.replace(_CACHE, str(cache)) for word in row.command[1:]]
    # Some tools take no option after a file. A project's command always got them last.
    place = words.index(FILES) if FILES in words and row.scope == "file" else len(words)
    args: list[str] = []
    for word in (*words[:place], *extra, *words[place:]):
        args += [row.file_prefix + name for name in names] if word == FILES else [word]
    env = tuple((name, value.replace(_CACHE, str(cache))) for name, value in row.env)
    return replace(plan, args=tuple(args), env=(("PYTHONDONTWRITEBYTECODE", "1"), *env, *plan.env))
