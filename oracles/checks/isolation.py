"""Makes a tool resolve the project's own code inside the tree that is being judged."""

import os
from pathlib import Path

from oracles.checks.project import Project
from oracles.checks.tree import Tree
from oracles.system import files, git

_STARTUP = Path(__file__).parent / "python/startup"


def environment(tree: Tree, folder: Path, project: Project) -> dict[str, str]:
    """The variables for any command that runs in `folder`, which lies in `tree`."""
    return _for_cargo(tree) | _for_python(tree, project)


def _for_cargo(tree: Tree) -> dict[str, str]:
    if not tree.is_copy:
        return {}
    # With a shared target folder, the user's own `cargo check` would pass on broken code.
    target = str(tree.cache / "cargo")
    return {"CARGO_TARGET_DIR": target, "CARGO_BUILD_BUILD_DIR": target}


def _for_python(tree: Tree, project: Project) -> dict[str, str]:
    variables = {"PYTHONDONTWRITEBYTECODE": "1"}
    checkouts = dict.fromkeys([tree.root, tree.live, *_checkouts(tree.live)])
    if len(checkouts) > 1:
        search_path = filter(None, [str(_STARTUP), project.env.get("PYTHONPATH")])
        variables["PYTHONPATH"] = os.pathsep.join(search_path)
        variables["ORACLES_CHECKOUTS"] = "\n".join(map(str, checkouts))
    if tree.is_copy:
        # The copy links to the user's environment, where `uv run` would install the copy.
        variables["UV_NO_SYNC"] = "1"
    return variables


def _checkouts(root: Path) -> list[Path]:
    """The work trees of the repository. A shared environment may lead to any of them."""
    records = sorted(git.common_folder(root).glob("worktrees/*/gitdir"))
    markers = (record.parent / files.text_or_empty(record).strip() for record in records)
    return [git.main_checkout(root), *(marker.resolve().parent for marker in markers)]
