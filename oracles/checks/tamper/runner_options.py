"""Finds the options that make a test runner or a linter accept more than it did."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence

from oracles.config.compare import Loss

_FLOORS = {
    *("--cov-fail-under", "--fail-under", "--fail-under-lines", "--fail-under-functions"),
    *("--fail-under-regions", "--lines", "--branches", "--functions", "--statements"),
    *(f"--coverage.thresholds.{part}" for part in ("lines", "branches", "functions", "statements")),
    *(f"--test-coverage-{part}" for part in ("lines", "branches", "functions")),
}
_DESELECTING = {
    *("--deselect", "--ignore", "--ignore-glob", "--exclude", "--exclude-tag", "--skip", "-skip"),
    *("--testPathIgnorePatterns", "--test-skip-pattern", "--grep-invert", "--omit"),
    *("-k", "-m", "-run", "--testNamePattern", "--test-name-pattern", "--grep"),
}
_LENIENT = {
    *("--no-cov", "--collect-only", "--co", "--no-run", "--exit-zero", "--passWithNoTests"),
    *("--last-failed", "--lf", "--updateSnapshot", "--snapshot-update", "-short"),
}
_RUNS_MODULE = re.compile(r"python|^run$")
_MODULES = ("pytest", "unittest")


def split(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        return text.split()


def losses(old: Sequence[str], new: Sequence[str]) -> Iterator[Loss]:
    """Compare the arguments of one program."""
    was, now = _options(old), _options(new)
    for option in sorted(_FLOORS & was.keys()):
        yield from floor(option, max(was[option]), max(now.get(option, ()), default=None))
    for option in sorted((_DESELECTING | _LENIENT) & now.keys()):
        for value in sorted(now[option] - was.get(option, set())):
            yield Loss(f"`{f'{option} {value}'.strip()}` was added", option)


def floor(name: str, old: object, new: object) -> Iterator[Loss]:
    """Compare two values of a minimum. `None` means that it is not set."""
    was, now = number(old), number(new)
    word = name.rpartition(".")[2]
    if was and new is None:
        yield Loss(f"`{name}` was dropped; it was {was:g}", word)
    elif was is not None and now is not None and now < was:
        yield Loss(f"`{name}` was lowered from {was:g} to {now:g}", word)


def number(value: object) -> float | None:
    found = re.fullmatch(r"(-?\d+(?:\.\d+)?) ?%?", str(value))
    return float(found[1]) if found else None


def _options(words: Sequence[str]) -> dict[str, set[str]]:
    options: defaultdict[str, set[str]] = defaultdict(set)
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        option, equals, value = word.partition("=")
        # In `python -m pytest` and `coverage run -m pytest`, it selects no marker.
        names_module = option == "-m" and (_RUNS_MODULE.search(before) or after in _MODULES)
        if not names_module:
            options[option].add(value if equals or option in _LENIENT else after)
    return dict(options)
