"""Finds out which third-party packages a project declares."""

import os
import re
from collections.abc import Collection
from functools import cached_property

from oracles.checks.base import Tree
from oracles.checks.dependencies import manifests
from oracles.core import languages
from oracles.core.change import Source
from oracles.system import dirs, files

_DISTRIBUTIONS = {
    "PIL": "pillow",
    "bs4": "beautifulsoup4",
    "cv2": "opencv",
    "sklearn": "scikitlearn",
    "skimage": "scikitimage",
    "MySQLdb": "mysqlclient",
    "fitz": "pymupdf",
    "Crypto": "pycryptodome",
    "gi": "pygobject",
    "pkg_resources": "setuptools",
    **dict.fromkeys(("win32api", "win32con", "win32com", "pywintypes"), "pywin32"),
}
"""Popular packages whose name on PyPI does not contain the name that is imported."""
_UNPARSED_MANIFESTS = ("setup.py", "setup.cfg", "environment.yml")


class Declared:
    """The packages in the manifests and lock files above some source files."""

    def __init__(self, paths: Collection[str], tree: Tree) -> None:
        self._folders = {
            folder
            for path in paths
            for folder in dirs.upwards((tree.root / path).parent, tree.root)
        }

    def has(self, package: str) -> bool:
        return _squeezed(package) in self._names

    def provides(self, package: str) -> bool:
        """Guess whether one of them installs a top-level name, as `PyYAML` does `yaml`."""
        wanted = _DISTRIBUTIONS.get(package) or _squeezed(package)
        return any(wanted in name for name in self._names)

    @cached_property
    def _names(self) -> set[str]:
        names: set[str] = set()
        for folder in self._folders:
            for file in filter(os.path.isfile, [*folder.glob("*"), *folder.glob("requirements/*")]):
                path = str(file.relative_to(folder))
                kind = manifests.format_of(path)
                if kind and kind.suffixes == languages.PYTHON:
                    source = Source(path, files.text_or_empty(file))
                    names.update(manifests.versions(source, kind) or ())
                elif path in _UNPARSED_MANIFESTS:
                    names.update(re.findall(r"[\w.-]+", files.text_or_empty(file)))
        return set(map(_squeezed, names))


def _squeezed(name: str) -> str:
    return manifests.normalised(name).replace("-", "")
