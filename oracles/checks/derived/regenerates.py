"""Runs a generator in a copy of the tree, and reports the files that it would change."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from oracles.checks import project_env
from oracles.checks.base import Tree
from oracles.checks.context import RunContext
from oracles.checks.rows.row import FILES, Row
from oracles.checks.tools import Plan
from oracles.core import globs
from oracles.core.finding import Finding
from oracles.core.phrases import list_some
from oracles.core.span import Span
from oracles.state.cache import digest
from oracles.system.process import Completed

_VOLATILE = re.compile(r"\b[0-9a-f]{7,}\b|\d+")
"""A generator may write the time or a hash, which differs between the two trees' runs."""

_MAX_NAMED = 5

Run = Callable[[Row, Tree, Plan, RunContext], Completed | None]


def inspect(row: Row, run: Run, tree: Tree, plan: Plan, context: RunContext) -> Iterator[Finding]:
    """Yield a finding for each line that would change, so that old staleness stays old."""
    assert plan.folder
    with project_env.private_copy(tree, context) as copy:
        old = _outputs(copy.root, row.regenerates)
        for path in old:
            # Otherwise `make` may take it for up to date.
            os.utime(copy.root / path, (0, 0))
        # A command in the user's own config may name the project by its full path.
        inside = re.compile(re.escape(str(tree.live)) + r"""(?=$|[/\s"';])""")
        program, *args = row.command
        args = [inside.sub(lambda _: str(copy.root), arg) for arg in args]
        plan = replace(plan, folder=copy.root / plan.folder.relative_to(tree.root))
        sources = tuple(path for path in tree.touched if not globs.matches(path, row.regenerates))
        row = replace(row, command=(program, *args))
        if completed := run(row, replace(copy, touched=sources), plan, context):
            completed.expect()
        new = _outputs(copy.root, row.regenerates)

    created = new.keys() - old.keys()
    litter = context.git.ignored(created) if context.git and created else set()
    for path in sorted((old.keys() | new.keys()) - litter):
        if old.get(path) != new.get(path):
            # Without a path of its own: findings in a generated file are left out.
            for line in ["", *_differences(old.get(path, b""), new.get(path, b""))]:
                identity = digest(path, _VOLATILE.sub("#", line))
                yield Finding(row.name, "stale", "", Span.at(1), path, identity=identity)


def _outputs(root: Path, patterns: Sequence[str]) -> dict[str, bytes]:
    found = {}
    for parent, children, names in os.walk(root):
        children[:] = set(children) - {".git", "node_modules"}
        for file in (Path(parent, name) for name in names):
            path = str(file.relative_to(root))
            if globs.matches(path, patterns) and not file.is_symlink() and file.is_file():
                found[path] = file.read_bytes().replace(b"\r\n", b"\n")
    return found


def _differences(old: bytes, new: bytes) -> list[str]:
    removed, added = (Counter(data.decode("latin-1").split("\n")) for data in (old, new))
    return [*(removed - added).elements(), *(added - removed).elements()]


def summarise(row: Row, findings: list[Finding], tree: Tree) -> list[Finding]:
    paths = list(dict.fromkeys(finding.message for finding in findings))
    if not paths:
        return []
    command = shlex.join(word for word in row.command if word != FILES)
    message = f"`{command}` would change {list_some(paths, _MAX_NAMED)}"
    remedy = "Run that command. Change a generated file through its source, not by hand."
    return [replace(findings[0], path=paths[0], message=message, remedy=remedy, identity="")]
