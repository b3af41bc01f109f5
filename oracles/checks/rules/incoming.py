"""Reads the rules that a branch's base has gained or changed since the branch was cut."""

from pathlib import Path

from oracles.checks.context import RunContext
from oracles.core import languages
from oracles.core.change import Source, text_of
from oracles.git import diffs, texts
from oracles.system import files


def of(context: RunContext) -> dict[Path, Source]:
    """Return the YAML files as a merge would leave them, where only the base has changed them."""
    return context.files.memo("incoming rules", lambda: _read(context)) if context.target else {}


def _read(context: RunContext) -> dict[Path, Source]:
    git = context.git
    assert git
    assert context.target
    pairs = diffs.between(git, context.base(), git.commit(context.target))
    pairs = [(old, new) for old, new in pairs if new and new.path.endswith(languages.YAML)]
    found = {}
    for change in texts.read(context.root, git, pairs)[0]:
        file = context.root / change.path
        own = files.read_or_none(file)
        if change.after and (own.text if own else None) == text_of(change.before):
            found[file] = change.after
    return found
