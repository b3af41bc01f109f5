"""Finds what a change took out of the code, which excuses the loss of that code's tests."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from oracles.checks.tamper.weakened_tests import frameworks, outline
from oracles.core.change import Change, Source
from oracles.leaks.words import words_of

_DEFINITION = re.compile(
    r"\b(?:def|class|function|fn|struct|enum|trait|type|interface|mod|func(?: \([^)]*\))?) (\w+)"
    # At the top level, or as a member. Deeper ones are mostly local variables.
    r"|^(?:export |pub )?(?:const|let|var|static) (\w+)|^(\w+) ?[:=]|\bself\.(\w+) ?[:=]"
    r"|^[ \t]+(?:pub |static |async |readonly |get )*(\w+)(?:\??: |\(.*\{$)"
    r"|^\t([A-Z]\w*)\b|^ {4}([A-Z]\w*)(?: =|,|\(| \{)|^ {4}(\w+) = [\w.]*Field\(",
    re.MULTILINE,
)
_SHORTEST_STRING = len('"/fax"')
_GENERIC_STEMS = {"__init__", "index", "mod", "main", "lib"}


@dataclass(frozen=True)
class RemovedCode:
    tokens: frozenset[str]
    """The names that are no longer defined, and the long names and strings that are gone."""
    modules: frozenset[str]
    """The names of the files that were deleted."""

    def concerns(self, tokens: Iterable[str]) -> bool:
        return not self.tokens.isdisjoint(tokens)

    def is_subject_of(self, test_path: str) -> bool:
        """Return whether a file of tests is named after a deleted module, or a folder of one."""
        path = PurePosixPath(test_path)
        subject = re.sub(r"^tests?_|[._-](?:tests?|spec)$", "", path.stem)
        is_generic = subject in _GENERIC_STEMS or subject in ("test", "tests")
        return (path.parent.name if is_generic else subject) in self.modules


def of(changes: Sequence[Change]) -> RemovedCode:
    before = "\n".join(_code(change.before) for change in changes)
    after = "\n".join(_code(change.after) for change in changes)
    kept = set(outline.tokens_of(after))
    unused = filter(_is_distinctive, set(outline.tokens_of(before)) - kept)
    gone = (_defined(before) - _defined(after)).union(unused)
    deleted = {_module(c.before) for c in changes if c.before and not c.after and _code(c.before)}
    added = {_module(c.after) for c in changes if c.after and not c.before and _code(c.after)}
    return RemovedCode(frozenset(gone), frozenset(deleted - added))


def _is_distinctive(token: str) -> bool:
    """Return whether a test and some code are unlikely to share a token by chance."""
    if token.startswith('"'):
        return len(token) >= _SHORTEST_STRING
    return len(words_of(token)) > 1 and not token.endswith(("Error", "Exception"))


def _defined(code: str) -> set[str]:
    return {"".join(groups) for groups in _DEFINITION.findall(code)}


def _module(source: Source) -> str:
    path = PurePosixPath(source.path)
    return path.parent.name if path.stem in _GENERIC_STEMS else path.stem


def _code(source: Source | None) -> str:
    """Return the part of a file that is under test."""
    if source is None or source.suffix not in frameworks.BY_SUFFIX:
        return ""
    if not outline.may_have_tests(source):
        return "" if source.path.endswith("conftest.py") else source.text
    head, tests, _ = source.text.partition("#[cfg(test)]")
    return head if tests else ""
