"""A lasting copy of a work tree, with some files put back as they were.

It lasts so that bringing it up to date is quick, and so that the tools' own caches stay warm.
"""

from oracles.system.mirror.layout import lender_of_packages
from oracles.system.mirror.shield import shielded
from oracles.system.mirror.sync import update

__all__ = ["lender_of_packages", "shielded", "update"]
