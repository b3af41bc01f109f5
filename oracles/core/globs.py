"""Matches the config's globs, which follow `.gitignore` syntax plus `{a,b}` and `@(a|b)`."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import islice, takewhile

VENDORED_FOLDERS = frozenset(
    {"vendor", "_vendor", "vendored", "third_party", "third-party", "node_modules"}
    | {"bower_components", "site-packages", ".venv", ".yarn"}
)
_SIMPLE = re.compile(r"[\w.*-]+")


def matches(path: str, globs: Sequence[str]) -> bool:
    """Check whether `globs` match `path` or one of its folders. A later `!glob` negates."""
    matched = False
    for pattern in globs:
        if _matches_one(path, pattern.removeprefix("!")):
            matched = not pattern.startswith("!")
    return matched


@lru_cache(maxsize=4096)
def _matches_one(path: str, pattern: str) -> bool:
    if _SIMPLE.fullmatch(pattern):
        # Most paths fail this first test, which spares a cold hook from compiling the pattern.
        is_possible = all(piece in path for piece in pattern.split("*"))
        return is_possible and any(fnmatchcase(name, pattern) for name in path.split("/"))
    glob = _anchored(pattern)
    # Test the prefix first: compiling the globs of hundreds of specs is too slow for an edit.
    if not path.startswith(_literal_prefix(glob)):
        return False
    return bool(_compiled(glob, f"{glob}/**").match(path))


def matches_folder(folder: str, globs: Sequence[str]) -> bool:
    """Check whether `globs`, anchored at the root, match `folder` itself rather than a parent."""
    for glob in reversed(globs):
        if _compiled(_bare(glob)).match(folder):
            return not glob.startswith("!")
    return False


def matches_any(sorted_paths: Sequence[str], glob: str) -> bool:
    prefix = _literal_prefix(_anchored(glob))
    rest = islice(sorted_paths, bisect_left(sorted_paths, prefix), None)
    candidates = takewhile(lambda path: path.startswith(prefix), rest)
    return any(matches(path, [glob]) for path in candidates)


def rule_patterns(globs: Sequence[str]) -> list[str]:
    """Expand a rule's `paths` in lower case. `src/**` matches any `src`, and `./src` nothing."""
    import bracex

    patterns = []
    for glob in globs:
        with suppress(bracex.ExpansionLimitException):
            patterns += bracex.expand(glob.lower(), keep_escapes=True)
    return [pattern.removesuffix("/**") for pattern in patterns if not pattern.startswith("./")]


def is_vendored(path: str) -> bool:
    return not VENDORED_FOLDERS.isdisjoint(path.split("/")[:-1])


def _literal_prefix(pattern: str) -> str:
    return re.split(r"[*?[{\\]|[+@!]\(|//", pattern, maxsplit=1)[0]


def _bare(pattern: str) -> str:
    return pattern.removeprefix("!").removeprefix("./").strip("/")


def _anchored(pattern: str) -> str:
    return _bare(pattern) if "/" in pattern.rstrip("/") else f"**/{pattern.rstrip('/')}"


@lru_cache(maxsize=2048)
def _compiled(*patterns: str) -> re.Pattern[str]:
    # Imported late: most projects have no globs, and the import slows a cold hook.
    from wcmatch import glob

    flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.FORCEUNIX
    # Web frameworks have folders such as `[id]` and `(shop)`, which users write without escaping.
    literal = (pattern.replace("[", r"\[") for pattern in patterns if "[" in pattern)
    extended = [pattern for pattern in patterns if "(" in pattern]
    try:
        parts = glob.translate([*patterns, *literal], flags=flags)[0]
        parts += glob.translate(extended, flags=flags | glob.EXTGLOB)[0]
        return re.compile("|".join(parts) or "(?!)")
    except Exception:
        # wcmatch gives up on braces that expand to over a thousand patterns.
        return re.compile("(?!)")
