"""A lasting copy of a work tree, with some files put back as they were.

It lasts so that bringing it up to date is quick, and so that the tools' own caches stay warm.
"""

from oracles.git.baseline_tree.layout import lender_of_packages
from oracles.git.baseline_tree.sync import add_repository, synced

__all__ = ["add_repository", "lender_of_packages", "synced"]
