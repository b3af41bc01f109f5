"""Points editable installs at the tree that is being checked.

The project's own Python runs this as it starts, so it must work on old versions. A source root
in PYTHONPATH would not do: a module that this tree lacks would still be found in the other one.
"""

from __future__ import annotations

import contextlib
import os
import sys
from typing import Any

_TABLES = ("MAPPING", "NAMESPACES", "_redirections", "known_source_files")
"""Where the import hooks of setuptools, editables and scikit-build-core keep their paths."""


def _is_inside(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder + os.sep)


def _relocate(path: Any, tree: str, checkouts: list[str]) -> Any:
    if isinstance(path, list):
        return [_relocate(entry, tree, checkouts) for entry in path]
    if not (isinstance(path, str) and os.path.isabs(path)):
        return path
    real = os.path.realpath(path)
    # Take the innermost, since one work tree may be inside another.
    checkout = max((entry for entry in checkouts if _is_inside(real, entry)), key=len, default=None)
    if checkout is None or "site-packages" in real.split(os.sep):
        return path
    prefixes = map(os.path.realpath, (sys.prefix, sys.base_prefix))
    if any(_is_inside(real, prefix) and _is_inside(prefix, checkout) for prefix in prefixes):
        return path
    return tree + real[len(checkout) :]


def _redirect(checkouts: list[str]) -> None:
    tree = checkouts[0]
    sys.path[:] = _relocate(sys.path, tree, checkouts)
    for finder in sys.meta_path:
        for owner in (finder, sys.modules.get(finder.__module__)):
            for table in (getattr(owner, name, None) for name in _TABLES):
                if isinstance(table, dict):
                    table.update({key: _relocate(table[key], tree, checkouts) for key in table})


def _start() -> None:
    here = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != here]
    # This module may shadow the installation's own `sitecustomize`, so run that one too.
    this_module = sys.modules.pop(__name__)
    try:
        with contextlib.suppress(ImportError):
            __import__(__name__)
    finally:
        sys.modules.setdefault(__name__, this_module)
        if "ORACLES_CHECKOUTS" in os.environ:
            _redirect(os.environ["ORACLES_CHECKOUTS"].split("\n"))


if __name__ == "sitecustomize":
    _start()
