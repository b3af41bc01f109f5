"""Describes the code around a line, by which it is known again after a move."""

import re
from collections.abc import Iterable, Iterator, Sequence

_DISTINCT_CHARACTERS = 25
"""With fewer letters and digits, as in `return None`, two pieces of code are equal by chance."""

_START = re.compile(
    r"(\s*)(?:((?:async |await )?(?:if|elif|else|for|while|do|loop|try|except|catch|finally|with"
    r"|switch|match|case|default|unsafe|where)\b)|\w)"
)


def headers(lines: Sequence[str]) -> list[tuple[int, ...]]:
    """For each line, list the indexes of the lines that it is indented under, outermost first.

    Those are the headers of its function, class and so on. Branches and loops do not count.
    """
    found: list[tuple[int, ...]] = []
    stack: list[tuple[int, tuple[int, ...]]] = [(-1, ())]
    for index, line in enumerate(lines):
        start = _START.match(line)
        indent = len(line) - len(line.lstrip())
        # A bracket, a comment or a blank line closes nothing: `) -> int:` is still the header.
        while start and stack[-1][0] >= indent:
            stack.pop()
        found.append(next(above for depth, above in reversed(stack) if depth < indent))
        if start and not start[2]:
            stack.append((indent, (*found[-1], index)))
    return found


def stretch(lines: Iterable[str], least_lines: int = 1) -> str:
    """Join the first of `lines` until they are distinctive. Return "" if they never are."""
    taken: list[str] = []
    for line in filter(None, map(squeezed, lines)):
        taken.append(line)
        text = "".join(taken)
        if len(taken) >= least_lines and sum(map(str.isalnum, text)) >= _DISTINCT_CHARACTERS:
            return text
    return ""


def outwards(lines: Sequence[str], index: int, step: int) -> Iterator[str]:
    """Yield a line and its nearest neighbours below it or, with a `step` of -1, above it."""
    indexes = range(index, index + 20 * step, step)
    return (lines[index] for index in indexes if 0 <= index < len(lines))


def squeezed(text: str) -> str:
    return "".join(text.split())
