"""Globs in the config, read as git reads `.gitignore` lines, with `{a,b}` as well."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice, takewhile

VENDORED_FOLDERS = frozenset(
    {"vendor", "_vendor", "vendored", "third_party", "third-party", "node_modules"}
    | {"bower_components", "site-packages", ".venv", ".yarn"}
)


def matches(path: str, globs: Sequence[str]) -> bool:
    """Whether one of `globs` names `path` or a folder above it. Later `!globs` take back."""
    matched = False
    for pattern in globs:
        anchored = _anchored(pattern.removeprefix("!"))
        # Compiling the globs of hundreds of specs would take longer than an edit may.
        if path.startswith(_start(anchored)) and _compiled(anchored, f"{anchored}/**").match(path):
            matched = not pattern.startswith("!")
    return matched


def names_exactly(folder: str, globs: Sequence[str]) -> bool:
    """Here a glob starts at the root, and does not reach into what it names."""
    named = (each for each in reversed(globs) if _compiled(_bare(each)).match(folder))
    return not next(named, "!").startswith("!")


def matches_any(sorted_paths: Sequence[str], glob: str) -> bool:
    start = _start(_anchored(glob))
    rest = islice(sorted_paths, bisect_left(sorted_paths, start), None)
    return any(matches(path, [glob]) for path in takewhile(lambda p: p.startswith(start), rest))


def rule_patterns(globs: Sequence[str]) -> list[str]:
    """A rule's `paths`, for a path in lower case: `src/**` is any `src`, and `./src` is nothing."""
    import bracex

    patterns = []
    for glob in globs:
        with suppress(bracex.ExpansionLimitException):
            patterns += bracex.expand(glob.lower(), keep_escapes=True)
    return [each.removesuffix("/**") for each in patterns if not each.startswith("./")]


def is_vendored(path: str) -> bool:
    return not VENDORED_FOLDERS.isdisjoint(path.split("/")[:-1])


def _start(pattern: str) -> str:
    return re.split(r"[*?[{\\]|//", pattern, maxsplit=1)[0]


def _bare(pattern: str) -> str:
    return pattern.removeprefix("!").removeprefix("./").strip("/")


def _anchored(pattern: str) -> str:
    return _bare(pattern) if "/" in pattern.rstrip("/") else f"**/{pattern.rstrip('/')}"


@lru_cache(maxsize=2048)
def _compiled(*patterns: str) -> re.Pattern[str]:
    # Most projects have no globs at all, and a cold hook feels this import.
    from wcmatch import glob

    flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.FORCEUNIX
    # Web frameworks have folders such as `[id]`, which people write as they are.
    literal = (each.replace("[", r"\[") for each in patterns if "[" in each)
    try:
        return re.compile("|".join(glob.translate([*patterns, *literal], flags=flags)[0]) or "(?!)")
    except Exception:
        # wcmatch gives up on braces that expand to over a thousand patterns.
        return re.compile("(?!)")
