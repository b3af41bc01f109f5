"""Decides which files are ignored, excluded, vendored or generated."""

import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

from oracles.checks.context import RunContext
from oracles.core import globs
from oracles.core.change import Change, Source
from oracles.core.errors import OraclesError
from oracles.git.repo import common_folder
from oracles.state.cache import Cache, digest

_GENERATED_NAME = re.compile(r".*(\.min\.(js|mjs|css)|_pb2(_grpc)?\.pyi?|\.pb\.go|\.(js|css)\.map)")
_GENERATED_HEADER = re.compile(
    r"^\W*(.*@generated|.*generated.*do not (edit|modify)|.*do not (edit|modify).*generated"
    r"|(this (file|code) (is|was|has been) )?(auto-?|automatically )generated)",
    re.IGNORECASE | re.MULTILINE,
)
_HEADER_LENGTH = 400
_HEADER_LINES = 5

_LOCAL_ENV_FILE = re.compile(r"\.env(\.(?!example|sample|template|dist)[\w.-]+)?")

_GIT_SECONDS = 5
"""Well under the hook timeout, after which the host would let a secret through."""

_matched: Cache[bool] = Cache(capacity=1000, weigh=lambda _: 1)


def is_ignored(path: str, context: RunContext) -> bool:
    """Return whether git ignores the file. Outside a repository, only `.env` files count."""
    file = PurePosixPath(path)
    if ".git" in file.parts:
        return True
    if git := context.git:
        git = replace(git, deadline=git.deadline.within(_GIT_SECONDS))
        patterns = [folder / ".gitignore" for folder in context.parents(path)]
        patterns.append(common_folder(context.root) / "info/exclude")
        # Git's global excludes are not in the key, so an answer is only kept for a short while.
        key = digest(
            str(context.root), path, str(time.time() // 20), *map(context.files.text, patterns)
        )
        # Better to check one file too many than to let a broken git stop every check.
        with suppress(OraclesError):
            matched = _matched.get(key, lambda: bool(git.match_ignore_rules([path])), git.deadline)
            return matched and bool(git.ignored([path]))
    return bool(_LOCAL_ENV_FILE.fullmatch(file.name))


def unlinted(paths: Sequence[str], changes: Sequence[Change], context: RunContext) -> set[str]:
    """Return the `paths` that are excluded, vendored or generated."""
    by_header = {
        change.after.path
        for change in changes
        # Putting the header on a hand-written file does not exempt it.
        if change.after and all(map(_is_generated, filter(None, [change.first, change.after])))
    }
    excluded = {
        path
        for path in paths
        if path in by_header or globs.is_vendored(path) or _GENERATED_NAME.fullmatch(path)
    }
    for path, values in _linguist_attributes(paths, context).items():
        if values & {"set", "true"}:
            excluded.add(path)
        elif values & {"unset", "false"}:
            excluded.discard(path)
    return excluded | {path for path in paths if globs.matches(path, context.settings.exclude)}


def _is_generated(source: Source) -> bool:
    header = source.text[:_HEADER_LENGTH].split("\n")[:_HEADER_LINES]
    comments = (line for line in header if line.lstrip().startswith(("#", "/", "*", "<!", "--")))
    return any(_GENERATED_HEADER.match(line) for line in comments)


def _linguist_attributes(paths: Sequence[str], context: RunContext) -> dict[str, set[str]]:
    folders = {folder for path in paths for folder in context.parents(path)}
    texts = (context.files.text(folder / ".gitattributes") for folder in folders)
    if (git := context.git) and any("linguist-" in text for text in texts):
        with suppress(OraclesError):
            return git.attributes(paths, "linguist-generated", "linguist-vendored")
    return {}
