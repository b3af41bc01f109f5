"""Decides which files are ignored, excluded, vendored or generated."""

import re
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

from oracles.checks import foreign_files, generated_headers
from oracles.checks.context import RunContext
from oracles.core import globs
from oracles.core.change import Change
from oracles.core.errors import OraclesError
from oracles.core.finding import Finding, Severity, Tempo
from oracles.git.repo import common_folder
from oracles.state.cache import Cache, digest
from oracles.system import dirs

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
        patterns = [dirs.child(folder, ".gitignore") for folder in context.parents(path)]
        patterns.append(dirs.child(common_folder(context.root), "info/exclude"))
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
    excluded = {path for path in paths if foreign_files.has_foreign_path(path, context)}
    for change in changes:
        # Neither a new header nor a move exempts a hand-written file.
        sides = filter(None, [change.first, change.after])
        if change.after and all(map(generated_headers.has_generated_header, sides)):
            excluded.add(change.path)
        elif foreign_files.was_moved_out_of_sight(change, context):
            excluded.discard(change.path)
    excluded.intersection_update(paths)
    for path, values in _linguist_attributes(paths, context).items():
        if values & {"set", "true"}:
            excluded.add(path)
        elif values & {"unset", "false"}:
            excluded.discard(path)
    return excluded | {path for path in paths if globs.matches(path, context.settings.exclude)}


def is_marked_hand_written(path: str, context: RunContext) -> bool:
    values = _linguist_attributes([path], context).get(path, set())
    return bool(values & {"unset", "false"}) and not values & {"set", "true"}


def newly_generated(changes: Sequence[Change], context: RunContext) -> set[str]:
    """Return the new files that only their own header exempts. An agent may have written it."""
    paths = [
        change.path
        for change in changes
        if not change.first and generated_headers.has_generated_header(change.after)
    ]
    if context.from_scratch or not paths:
        return set()
    return unlinted(paths, changes, context) - unlinted(paths, (), context)


def as_advice(findings: Sequence[Finding], generated: Collection[str]) -> tuple[Finding, ...]:
    """Reduce the findings in the `generated` files to one piece of advice, which the user sees."""
    kept = tuple(finding for finding in findings if finding.path not in generated)
    hidden = [finding for finding in findings if finding.path in generated]
    if not hidden:
        return kept
    count = len({finding.path for finding in hidden})
    where = "this new file" if count == 1 else f"{count} new files"
    advice = replace(
        min(hidden, key=lambda finding: (not finding.blocks, finding.path, finding.span)),
        remedy="If no generator wrote the file, remove the header.",
        severity=Severity.ADVISE,
        min_tempo=Tempo.STOP,
        notify_at_once=True,
    )
    message = f"{advice.message} (a generator's header exempts the findings in {where})"
    return (*kept, replace(advice, message=message))


def _linguist_attributes(paths: Sequence[str], context: RunContext) -> dict[str, set[str]]:
    folders = {folder for path in paths for folder in context.parents(path)}
    texts = (context.files.text(dirs.child(folder, ".gitattributes")) for folder in folders)
    if (git := context.git) and any("linguist-" in text for text in texts):
        with suppress(OraclesError):
            return git.attributes(paths, "linguist-generated", "linguist-vendored")
    return {}
