"""Makes a tool resolve the project's own code inside the tree that is being judged."""

from pathlib import Path

from oracles.checks.project import Project
from oracles.checks.tree import Tree


def environment(tree: Tree, folder: Path, project: Project) -> dict[str, str]:
    """The variables for any command that runs in `folder`, which lies in `tree`."""
    if not tree.is_copy:
        return {}
    # With a shared target folder, the user's own `cargo check` would pass on broken code.
    target = str(tree.cache / "cargo")
    return {"CARGO_TARGET_DIR": target, "CARGO_BUILD_BUILD_DIR": target}
