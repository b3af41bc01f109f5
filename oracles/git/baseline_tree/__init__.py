"""A persistent copy of a work tree, with some files restored to an earlier text.

Keeping it between runs makes updates quick, and keeps the tools' own caches warm.
"""

from oracles.git.baseline_tree.layout import lender_of_packages
from oracles.git.baseline_tree.sync import add_repository, synced

__all__ = ["add_repository", "lender_of_packages", "synced"]
