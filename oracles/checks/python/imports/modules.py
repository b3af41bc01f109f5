"""Looks at the files behind an import, for ways in which it may work that ty cannot see."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path, PurePosixPath

from oracles.checks.base import Tree
from oracles.checks.context import RunContext
from oracles.checks.python import environments, import_graph
from oracles.checks.python.imports.unresolved import Unresolved
from oracles.system import files

_MAKES_NAMES = re.compile(
    r"^[ \t]*from\s+\S+\s+import\s+\*|^(def )?__getattr__\b|\b(globals|locals|vars)\(\)"
    r"|\bsys\.modules\b|(?<![\w.])exec\(|\bglobal_enum\b|\._convert_\(",
    re.MULTILINE,
)
_MAKES_MODULES = re.compile(r"\bsys\.(modules|meta_path)\b|\b__path__\b")
_CHANGES_THE_PATH = re.compile(r"\bsys\.path\b|\baddsitedir\(|\bsyspath_prepend\(")
_BUILT = re.compile(r"_?_version_*|\w+_pb2(_grpc)?")
"""The modules that a build writes."""
_LARGEST_EXTENSION = 50_000_000


class Modules:
    """The modules of one tree and its environment."""

    def __init__(
        self, tree: Tree, texts: Mapping[str, str], view: environments.View, context: RunContext
    ) -> None:
        self._tree, self._texts, self._view, self._context = tree, texts, view, context
        self._removed = [PurePosixPath(path) for path in tree.touched if path not in texts]

    def is_own(self, item: Unresolved) -> bool:
        """Return whether the import is of the project's code, as it is or as it was."""
        return not item.package or item.package in self._top_names or self.is_namespace(item)

    def is_namespace(self, item: Unresolved) -> bool:
        """Return whether the import starts at a folder of the project that is no package."""
        if not item.package or item.package in self._top_names:
            return False
        folders = [root / item.package for root in self._roots(item) if self._is_inside(root)]
        return not self._folders.isdisjoint(folders)

    def may_be_put_on_the_path(self, item: Unresolved) -> bool:
        """Return whether the file may make the package importable itself, as tests do."""
        text = self._texts[item.path]
        is_late = text.split("\n")[item.span.line - 1].startswith((" ", "\t"))
        is_quoted = re.search(rf"""["']{item.package}(\.py|/[\w/.]*)?["']""", text)
        return bool(_CHANGES_THE_PATH.search(text) or (is_late and is_quoted))

    def surely_lack(self, item: Unresolved) -> bool:
        """Return whether nothing on disk suggests that the import works at run time."""
        parts = [part for part in (*item.module.split("."), item.name) if part]
        if item.name and _is_assigned(item.name, self._texts.values()):
            return False
        if item.is_standard and item.package not in self._top_names:
            # The stubs leave out private names and tests. Which modules exist varies by version.
            is_private = any(part.startswith(("_", "test")) for part in parts)
            return len(parts) > 1 and not is_private and item.package != "sys"
        if not parts or _BUILT.fullmatch(parts[-1]) or item.package == "__main__":
            return False
        targets = [root.joinpath(*parts) for root in self._roots(item)]
        if any(map(_exists, targets)) or self._is_ignored(targets):
            return False
        parents = (parent for target in targets for parent in target.parents[: len(parts)])
        if any(_MAKES_MODULES.search(text) for parent in parents for text in _sources(parent)):
            return False
        if item.name:
            is_lacking = self._lacks_name(item, [target.parent for target in targets])
            return is_lacking and not self._is_assigned_by_its_package(item)
        return not item.package or not self._may_be_elsewhere(item, parts)

    def _lacks_name(self, item: Unresolved, modules: list[Path]) -> bool:
        texts = [text for module in modules for text in _sources(module)]
        if not texts:
            # It is compiled, or only a stub, unless it is a plain folder of ours.
            return not self._folders.isdisjoint(modules)
        # A stub may lag behind its package.
        has_stub = any(f"{module}.pyi" in self._stubs for module in modules)
        before = r"\bglobal\b.*" if self.is_own(item) and not has_stub else ""
        mention = re.compile(rf"{before}\b{item.name}\b")
        return not any(_MAKES_NAMES.search(text) or mention.search(text) for text in texts)

    def _may_be_elsewhere(self, item: Unresolved, parts: list[str]) -> bool:
        """Return whether another entry on `sys.path` could lead to the module."""
        if any(_ends_with(file, parts) for file in self._removed):
            return False
        if len(parts) == 1 and not self.is_own(item):
            return True  # Python has found it, through an import hook.
        is_known = any(_ends_with(PurePosixPath(path), parts) for path in self._texts)
        return is_known or bool(_CHANGES_THE_PATH.search(self._texts[item.path]))

    def _roots(self, item: Unresolved) -> list[Path]:
        folders = (self._tree.root / item.path).parents
        if dots := len(item.module) - len(item.module.lstrip(".")):
            return list(folders[dots - 1 : dots])
        scripts = [folder for folder in folders if self._is_inside(folder)]
        scripts = [folder for folder in scripts if not (folder / "__init__.py").exists()]
        return [*self._view.roots, *scripts, *self._view.search_path]

    def _is_inside(self, path: Path) -> bool:
        return path.is_relative_to(self._tree.root) and "site-packages" not in path.parts

    def _is_ignored(self, targets: list[Path]) -> bool:
        """Return whether git would ignore the module, as it does local settings and built code."""
        inside = [
            target for target in targets if self._is_inside(target) and target.parent.is_dir()
        ]
        paths = [f"{target.relative_to(self._tree.root)}.py" for target in inside]
        git = self._context.git
        return bool(git and paths and git.match_ignore_rules(paths))

    def _is_assigned_by_its_package(self, item: Unresolved) -> bool:
        """Search an installed package, whose other modules or C code may set the name."""

        def search() -> bool:
            folders = [entry / item.package for entry in self._view.search_path]
            compiled = (file for folder in folders for file in folder.glob("*.so"))
            if any(_may_define(file, item.name) for file in compiled):
                return True
            sources = (file for folder in folders for file in folder.rglob("*.py"))
            return _is_assigned(item.name, map(files.text_or_empty, sources))

        key = ("assigned", self._view.python, item.package, item.name)
        return not self.is_own(item) and self._context.files.memo(key, search)

    @cached_property
    def _top_names(self) -> set[str]:
        paths = [*self._texts, *map(str, self._removed)]
        return {top.stem for top in import_graph.top_packages(paths).values()}

    @cached_property
    def _folders(self) -> set[Path]:
        paths = [*map(PurePosixPath, self._texts), *self._removed]
        return {self._tree.root / folder for path in paths for folder in path.parents}

    @cached_property
    def _stubs(self) -> set[str]:
        stubs = (path for path in self._texts if path.endswith(".pyi"))
        return {str(self._tree.root / path.replace("/__init__.pyi", ".pyi")) for path in stubs}


def _is_assigned(name: str, texts: Iterable[str]) -> bool:
    """Return whether any of `texts` may set the name from outside its module."""
    assignment = re.compile(rf"""(?<!self)\.{name} *=(?!=)|setattr\([\w.]+, *["']{name}["']""")
    return any(name in text and assignment.search(text) for text in texts)


def _may_define(extension: Path, name: str) -> bool:
    is_too_large = extension.stat().st_size > _LARGEST_EXTENSION
    return is_too_large or f"{name}\0".encode() in extension.read_bytes()


def _exists(module: Path) -> bool:
    """Return whether a module is there in any form: source, compiled, or yet to be compiled."""
    suffixes = (".py", ".so", ".pyd", ".pyx", ".pyc", ".c", ".cpp", ".in")
    if any(file.name.endswith(suffixes) for file in module.parent.glob(f"{module.name}.*")):
        return True
    # A deleted package leaves its `__pycache__` behind.
    return any(file.name != "__pycache__" for file in module.glob("*"))


def _sources(module: Path) -> Iterator[str]:
    for file in (module / "__init__.py", Path(f"{module}.py")):
        if file.is_file():
            yield files.text_or_empty(file)


def _ends_with(file: PurePosixPath, parts: list[str]) -> bool:
    """Return whether a file is the module `parts`, or inside it, from some folder."""
    return f"/{'/'.join(parts)}/" in f"/{file.with_suffix('')}/"
