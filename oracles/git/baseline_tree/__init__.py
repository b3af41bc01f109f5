"""A persistent copy of a work tree, with some files restored to an earlier text.

Keeping it between runs makes updates quick, and keeps the tools' own caches warm.
"""

from oracles.git.baseline_tree.layout import node_modules_owner
from oracles.git.baseline_tree.sync import add_repository, synced

__all__ = ["add_repository", "node_modules_owner", "synced"]
