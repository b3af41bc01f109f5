"""Points editable installs at the tree that is being judged.

The project's own Python runs this as it starts, so it uses only what an old one has. A source root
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


def _moved(path: Any, tree: str, checkouts: list[str]) -> Any:
    if isinstance(path, list):
        return [_moved(each, tree, checkouts) for each in path]
    if not (isinstance(path, str) and os.path.isabs(path)):
        return path
    real = os.path.realpath(path)
    # The innermost, since one work tree may lie in another.
    home = max((each for each in checkouts if _is_inside(real, each)), key=len, default=None)
    if home is None or "site-packages" in real.split(os.sep):
        return path
    prefixes = map(os.path.realpath, (sys.prefix, sys.base_prefix))
    if any(_is_inside(real, prefix) and _is_inside(prefix, home) for prefix in prefixes):
        return path
    return tree + real[len(home) :]


def _redirect(checkouts: list[str]) -> None:
    tree = checkouts[0]
    sys.path[:] = _moved(sys.path, tree, checkouts)
    for finder in sys.meta_path:
        for owner in (finder, sys.modules.get(finder.__module__)):
            for table in (getattr(owner, name, None) for name in _TABLES):
                if isinstance(table, dict):
                    table.update({key: _moved(table[key], tree, checkouts) for key in table})


def _start() -> None:
    here = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != here]
    # The installation may have a module of this name too, which this one has hidden.
    ours = sys.modules.pop(__name__)
    try:
        with contextlib.suppress(ImportError):
            __import__(__name__)
    finally:
        sys.modules.setdefault(__name__, ours)
        if "ORACLES_CHECKOUTS" in os.environ:
            _redirect(os.environ["ORACLES_CHECKOUTS"].split("\n"))


if __name__ == "sitecustomize":
    _start()
