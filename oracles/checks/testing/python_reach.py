"""Works out which Python files a change can reach, file by file."""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from oracles.checks import graph
from oracles.checks.testing.runner import Job, Units

CONFIGS = ("pyproject.toml", "pytest.ini", "pytest.toml", "setup.cfg", "tox.ini")
"""Where pytest's options may be."""

_TEST = re.compile(r"(^|/)(test[^/]*|[^/]*_tests?)\.py$")
_SUPPORT = re.compile(r"(^|/)(tests?|testing|conftest)\b")
_SCRIPT = re.compile(
    r"(^|/)(docs?|examples?|scripts?|benchmarks?|tools|misc)/|(^|/)(setup|noxfile|__main__)\.py$"
)
_MAIN_GUARD = re.compile(r"^if __name__ == ", re.MULTILINE)
_FROM = re.compile(
    r"\bfrom[ \t]+(\.*)([\w.]*)[ \t\\\n]+import\b\s*(\((?:#.*|[^)#])*|(?:.*\\\n)*.*)"
)
_IMPORT = re.compile(r"(?:^|[:;>\"'])[ \t.]*import[ \t]+((?:.*\\\n)*.*)", re.MULTILINE)
"""Wider than `import_statements`: code in a string or a doctest may run too."""
_DOTTED = re.compile(r"\b[A-Za-z_]\w*(?:\.\w+)+")
_QUOTED = re.compile(r"""["'/](\w+)(?::\w|\.py\b|["'])""")
_COMMENT = re.compile(r"#.*")
_DYNAMIC = re.compile(
    r"""\b(?:import_module|__import__)\((?!\s*["']\w[\w.]*["']\s*[,)])"""
    r"""|\b(?:walk_packages|iter_modules|spec_from_file_location|SourceFileLoader|import_string"""
    r"""|entry_points|run_path|run_module|autodiscover\w*)\(|sys\.executable|\*\.py["']"""
)
"""Code that can load or run any module."""
_STARTS_PROGRAMS = re.compile(
    r"\b(?:subprocess|pexpect|plumbum|pytester|testdir|script_runner|os\.system|os\.popen)\b"
    r"|^(?:import|from) sh\b|\bexec\(",
    re.MULTILINE,
)
_DJANGO = re.compile(r"^(?:from|import) (?:django|rest_framework)\b|^INSTALLED_APPS", re.MULTILINE)
_PLUGIN = re.compile(r"""(?:^|[\s"'])-p[\s"',]*([\w.]+)""")
_ENTRY_POINTS = re.compile(r"pytest11.*\n((?:.*=.*\n?)+)")


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def select(job: Job, changed: Sequence[str]) -> Units:
    """Return the files that can depend on the changed ones, or `None` if any test may."""
    paths = [path for path in job.files if path.endswith(".py")]
    modules = _Modules(paths)
    users = graph.importers({path: modules.used_by(path, job.text(path)) for path in paths})
    reached = graph.reach(changed, users)
    plugins = {path for name in _plugins(job) for path in modules.named(name)}
    if plugins & reached or any(_is_loaded_unseen(path, changed, users, job) for path in reached):
        return None
    dynamic = [path for path in paths if _is_dynamic(path, job.text(path))]
    # Nothing loads a test by a computed name, except the runner.
    if not all(map(is_test, changed)):
        reached |= graph.reach(dynamic, users)
    inside = (path for path in reached if PurePosixPath(path).is_relative_to(job.suite.folder))
    return reached if any(inside) else frozenset()


def _is_dynamic(path: str, text: str) -> bool:
    return bool(_DYNAMIC.search(text) or (_SUPPORT.search(path) and _STARTS_PROGRAMS.search(text)))


def _is_loaded_unseen(
    path: str, changed: Sequence[str], users: dict[str, set[str]], job: Job
) -> bool:
    """Return whether something other than an import, such as a framework, may load the file."""
    if is_test(path) or os.path.basename(path) == "conftest.py":
        return False
    text = job.text(path)
    if _DJANGO.search(text):
        return True
    is_script = path not in changed and (_SCRIPT.search(path) or _MAIN_GUARD.search(text))
    return path not in users and not is_script


def _plugins(job: Job) -> list[str]:
    """List the modules that pytest loads for every test because its options say so."""
    configs = [job.text(os.path.join(job.suite.folder, name)) for name in CONFIGS]
    text = "\n".join([*configs, " ".join(job.suite.args), job.variable("PYTEST_ADDOPTS")])
    declared = " ".join([*_ENTRY_POINTS.findall(text), job.variable("PYTEST_PLUGINS")])
    return _PLUGIN.findall(text) + re.findall(r"[\w.]+", declared)


class _Modules:
    """The project's modules, by every name that could lead to them from some import root."""

    def __init__(self, paths: Sequence[str]) -> None:
        self._paths = set(paths)
        self._by_name: defaultdict[str, set[str]] = defaultdict(set)
        self._top_level: defaultdict[str, set[str]] = defaultdict(set)
        for path in paths:
            parts = path.removesuffix(".py").removesuffix("/__init__").split("/")
            for start in range(len(parts)):
                name = ".".join(parts[start:])
                if "/".join([*parts[:start], "__init__.py"]) not in self._paths:
                    self._top_level[name].add(path)
                elif parts[start] in sys.stdlib_module_names:
                    continue
                self._by_name[name].add(path)
                if start < len(parts) - 1:
                    self._by_name[".".join([*parts[start:-1], "*"])].add(path)

    def named(self, dotted: str, *, strictly: bool = False) -> set[str]:
        """Return the files of the module `dotted`, and of the packages above it."""
        table = self._top_level if strictly else self._by_name
        parts = dotted.split(".")
        names = (".".join(parts[:end]) for end in range(1, len(parts) + 1))
        return {path for name in names for path in table.get(name, ())}

    def used_by(self, path: str, text: str) -> set[str]:
        used = set(self._above(path))
        for name in _imported_names(path, text):
            used |= self.named(name)
        # A string, as in `mock.patch` or a setting, can name a module too.
        for name in {*_DOTTED.findall(text), *_QUOTED.findall(text)}:
            used |= self.named(name, strictly=True)
        return used

    def _above(self, path: str) -> Iterator[str]:
        """Yield the files that run before this one without being imported by it."""
        names = ("__init__.py", "conftest.py")
        for folder in PurePosixPath(path).parents:
            yield from self._paths.intersection(str(folder / name) for name in names)


def _imported_names(path: str, text: str) -> Iterator[str]:
    for clause in _IMPORT.findall(text):
        yield from re.findall(r"[\w.]+", _COMMENT.sub("", clause))
    for dots, module, clause in _FROM.findall(text):
        package = path.split("/")[: -len(dots)] if dots else []
        base = [*package, *filter(None, [module])]
        for name in re.findall(r"\w+|\*", _COMMENT.sub("", clause)):
            yield ".".join([*base, name])
