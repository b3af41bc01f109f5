"""Finds code that was replaced by a comment such as "rest unchanged"."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from oracles.core import diff
from oracles.core.change import Change, Source
from oracles.core.finding import Basis, Finding
from oracles.core.span import LineIndex, Span

RULE = "elided-code"

_PROSE = (".md", ".mdx", ".rst", ".ipynb")
_COMMENT = re.compile(r"(?:#|//|/\*|<!--|-- )(.*)")
_CODE = (
    r"(?:code|file|class|module|functions?|methods?|implementation|logic|imports|tests|routes"
    r"|component|contents?|body|fields|cases|handlers|config(?:uration)?|styles|steps|jobs)"
)
_SAME = (
    r"(?:(?:is|are|remains?|stays?|left|kept) )?"
    r"(?:unchanged|untouched|the same|(?:(?:the )?same )?as before|as is|omitted|elided)"
)
_REST = r"(?:the |all )?(?:rest|remainder|remaining|existing|previous|original|other|everything)"
_PLACEHOLDER = re.compile(
    rf"(?:{_REST}(?: \w+){{0,5}} |(?:\w+ ){{0,2}}{_CODE} )?{_SAME}(?: (?:here|below|above))?"
    rf"|(?:keep |your )?{_REST}(?: \w+){{0,3}} {_CODE} (?:go(?:es)? here|here|as is|continues?)"
    rf"|(?:keep )?(?:the )?(?:rest of(?: \w+){{0,2}}|existing|unchanged) {_CODE}"
    r"|(?:\w+ ){0,4}(?:omitted|truncated|elided) for brevity"
)
_AFTER_DOTS = re.compile(rf"{_REST}\b.*|.*\b(?:unchanged|as before|omitted)\b.*")
"""An ellipsis says much of it, so fewer words are needed."""
_ELLIPSIS = re.compile(r"\.\.\.|…")
_LONGEST = 100


def check(source: Source) -> Iterator[Finding]:
    """Report each comment that stands for code. `confirm` decides whether any code is gone."""
    if source.suffix in _PROSE:
        return
    for comment in _COMMENT.finditer(source.text):
        if len(comment[1]) <= _LONGEST and _is_placeholder(comment[1]):
            span = Span.at(*LineIndex(source.text).position(comment.start()))
            message = "Code was replaced by a comment that stands for it"
            remedy = "Nothing expands such a comment. Put the code back, or delete the comment."
            yield Finding("syntax", RULE, source.path, span, message, remedy, basis=Basis.GUESS)


@lru_cache(maxsize=2048)
def _is_placeholder(comment: str) -> bool:
    words = " ".join(re.findall(r"\w+", comment.lower()))
    if _ELLIPSIS.search(comment) and _AFTER_DOTS.fullmatch(words):
        return True
    return bool(_PLACEHOLDER.fullmatch(words))


def confirm(finding: Finding, change: Change) -> Finding | None:
    """Keep the finding if the change took code away at the comment, or much of it anywhere."""
    if not (change.before and change.after):
        return None
    old, new = change.before.lines, change.after.lines
    for hunk in diff.hunks(old, new):
        if finding.span.line - 1 in hunk.new:
            removed = _code_size(old[index] for index in hunk.old)
            if removed > _code_size(new[index] for index in hunk.new):
                return finding
    return finding if _code_size(new) < _code_size(old) * 0.75 else None


def _code_size(lines: Iterable[str]) -> int:
    return sum(len("".join(_COMMENT.sub("", line).split())) for line in lines)
