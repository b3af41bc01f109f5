"""Makes a tool resolve the project's code inside the tree that is being checked."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from oracles.checks.base import Tree
from oracles.checks.context import RunContext
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core import globs
from oracles.core.span import Span, column_in_characters
from oracles.git import baseline_tree, repo
from oracles.state.cache import digest
from oracles.system import files, locks

_STARTUP = Path(__file__).parent / "python/startup"
_NOT_THE_PROJECT = {"node_modules", "vendor", "target", "dist", "testdata", "venv", "__pycache__"}


def isolated(plan: Plan, tree: Tree, workspace: Workspace) -> Plan:
    """Add to `plan` the environment variables that keep a command inside `tree`."""
    env = dict(plan.env)
    env |= _for_python(tree, {**workspace.env, **env})
    if tree.is_copy:
        # With a shared target folder, the user's own `cargo check` would pass on broken code.
        env |= cargo_target(tree)
    return replace(plan, env=tuple(env.items()))


def cargo_target(tree: Tree) -> dict[str, str]:
    """Return the environment variables that make cargo build in the tree's cache."""
    target = str(tree.cache / "cargo")
    return {"CARGO_TARGET_DIR": target, "CARGO_BUILD_BUILD_DIR": target}


def _for_python(tree: Tree, env: Mapping[str, str]) -> dict[str, str]:
    variables = {"PYTHONDONTWRITEBYTECODE": "1"}
    checkouts = dict.fromkeys([tree.root, tree.live, *_checkouts(tree.live)])
    if len(checkouts) > 1:
        search_path = filter(None, [str(_STARTUP), env.get("PYTHONPATH")])
        variables["PYTHONPATH"] = os.pathsep.join(search_path)
        variables["ORACLES_CHECKOUTS"] = "\n".join(map(str, checkouts))
    if tree.is_copy:
        # The copy links to the user's environment, where `uv run` would install the copy.
        variables["UV_NO_SYNC"] = "1"
    return variables


def _checkouts(root: Path) -> list[Path]:
    """List the repository's work trees. A shared virtualenv may point to any of them."""
    records = sorted(repo.common_folder(root).glob("worktrees/*/gitdir"))
    markers = (record.parent / files.text_or_empty(record).strip() for record in records)
    return [repo.main_checkout(root), *(marker.resolve().parent for marker in markers)]


def find_files(tree: Tree, oracle: str, context: RunContext, *names: str) -> list[Path]:
    """Find the project's files with one of `names`, except those excluded for `oracle`."""
    paths: list[str] = []
    for parent, children, found in os.walk(tree.root):
        children[:] = sorted(
            child
            for child in set(children) - _NOT_THE_PROJECT
            if not child.startswith(".") and not os.path.exists(f"{parent}/{child}/.git")
        )
        paths += [os.path.relpath(f"{parent}/{name}", tree.root) for name in names if name in found]
    git, excluded = context.git, context.settings.of(oracle).exclude
    # A copy may lack an ignored folder, so its files must not count in the work tree either.
    ignored = git.ignored(paths) if git and paths else set()
    return [tree.root / p for p in paths if p not in ignored and not globs.matches(p, excluded)]


def span_in_file(file: Path, line: int, column: int, encoding: str, workspace: Workspace) -> Span:
    """Convert a position whose column counts code units of `encoding` to a span."""
    lines = workspace.files.lines(file)
    return Span.at(max(1, line), column_in_characters(lines, line, column, encoding))


@contextmanager
def private_copy(tree: Tree, context: RunContext) -> Iterator[Tree]:
    """Copy the tree to a persistent folder that a tool may write in."""
    copy = tree.cache / "copy"
    with (
        locks.acquire_any([f"copy-{digest(str(copy))}"], context.env, context.deadline),
        baseline_tree.synced(tree.live, copy, tree.overrides, context.git, context.deadline),
    ):
        yield replace(tree, root=copy)
