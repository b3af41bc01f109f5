"""Makes a tool resolve the project's own code inside the tree that is being judged."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from oracles.checks.project import Plan, Project
from oracles.checks.tree import Tree
from oracles.git import repo
from oracles.system import files

_STARTUP = Path(__file__).parent / "python/startup"


def isolated(plan: Plan, tree: Tree, project: Project) -> Plan:
    """`plan`, with the variables that keep any command inside `tree`."""
    env = dict(plan.env)
    env |= _for_python(tree, {**project.env, **env})
    if tree.is_copy:
        # With a shared target folder, the user's own `cargo check` would pass on broken code.
        env |= cargo_target(tree)
    return replace(plan, env=tuple(env.items()))


def cargo_target(tree: Tree) -> dict[str, str]:
    """The variables that have cargo build in the tree's cache."""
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
    """The work trees of the repository. A shared environment may lead to any of them."""
    records = sorted(repo.common_folder(root).glob("worktrees/*/gitdir"))
    markers = (record.parent / files.text_or_empty(record).strip() for record in records)
    return [repo.main_checkout(root), *(marker.resolve().parent for marker in markers)]
