"""Globs in the config, read as git reads `.gitignore` lines, with `{a,b}` as well."""

from collections.abc import Sequence


def matches(path: str, globs: Sequence[str]) -> bool:
    """Whether one of `globs` names `path` or a folder above it. Later `!globs` take back."""
    if not globs:
        return False
    # Most projects have no globs at all, and a cold hook feels this import.
    from wcmatch import glob

    flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.FORCEUNIX
    matched = False
    for pattern in globs:
        if glob.globmatch(path, _spelled_out(pattern.removeprefix("!")), flags=flags):
            matched = not pattern.startswith("!")
    return matched


def _spelled_out(pattern: str) -> list[str]:
    pattern = pattern.rstrip("/")
    anchored = pattern.removeprefix("./").lstrip("/") if "/" in pattern else f"**/{pattern}"
    return [anchored, f"{anchored}/**"]
