"""Finds a rule and a skill that had the same text, and no longer do."""

from collections.abc import Iterator, Sequence

from oracles.checks.context import RunContext
from oracles.core.change import Change, Source, undone
from oracles.core.finding import Finding, Severity, Tempo
from oracles.core.span import Span
from oracles.documents.collection import Library
from oracles.documents.document import Document, Role, is_markdown, role_of


def may_have_copy(path: str) -> bool:
    return _is_skill(path) or (role_of(path) is Role.RULE and is_markdown(path))


def find(changes: Sequence[Change], context: RunContext) -> Iterator[Finding]:
    library, earlier = context.library, undone(changes)
    reported: set[str] = set()
    for change in changes:
        if not (change.before and change.after and may_have_copy(change.path)):
            continue
        now, had = _words(change.after), [_words(change.before), _words(change.first)]
        if now == had[0]:
            continue
        for path in _counterparts(change.path, library):
            other = Source(path, library.text(path))
            was = _words(earlier.get(path, other))
            if was and was in had and _words(other) != now and path not in reported:
                reported.add(change.path)
                yield Finding(
                    "docs",
                    "stale-copy",
                    change.path,
                    Span.at(1),
                    f"{path} was a copy of this, and now differs",
                    "Make the same change there.",
                    severity=Severity.ADVISE,
                    min_tempo=Tempo.STOP if path in earlier else Tempo.EDIT,
                    identity=path,
                )


def _is_skill(path: str) -> bool:
    return path.endswith("/SKILL.md")


def _counterparts(path: str, library: Library) -> list[str]:
    others = filter(may_have_copy, library.markdown)
    return [other for other in others if _is_skill(other) != _is_skill(path)]


def _words(source: Source | None) -> list[str]:
    """Return the words of the body. A skill's frontmatter has other keys than a rule's."""
    return Document(source.path, source.text).body.split() if source else []
