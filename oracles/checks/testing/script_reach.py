"""Works out which JavaScript and TypeScript files a change can reach.

vitest and jest follow imports themselves, but not those of a set-up file, nor a test that starts
the program. Node's runner follows none.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from oracles.checks import graph
from oracles.checks.testing.runner import Job, Units
from oracles.core import languages

SOURCES = (*languages.SCRIPTS, ".vue", ".svelte")

_TEST = re.compile(r"(^|/)(__tests__/|test[.-][^/]*$)|[._-](test|spec)\.[cm]?[jt]sx?$")
_SUPPORT = re.compile(r"(^|/)(tests?|specs?)/")
_FOR_ALL_TESTS = re.compile(
    r"(?i)(^|/)(__mocks__/|[^/]*(setup|\.config\.|\.workspace\.|rc\.)[^/]*$)"
)
_STRING = re.compile(r"""["'`]([^"'`\s]{1,200})["'`]""")
_IMPORTED = re.compile(r"""(?:from|import|require|mock)\s*\(?\s*["'`]([^"'`\s]+)""")
_DYNAMIC = re.compile(
    r"""\b(?:import|require)\(\s*(?!["'][^"']*["']\s*[,)])|import\.meta\.glob|require\.context"""
)
_STARTS_PROGRAMS = re.compile(r"child_process|\bexeca\b|tinyexec|worker_threads|readdir|\bglob\b")
_SUFFIX = re.compile(r"(\.d)?\.([cm]?[jt]sx?|vue|svelte)$")


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def may_be_test(path: str) -> bool:
    return bool(_TEST.search(path) or _SUPPORT.search(path))


def select(job: Job, changed: Sequence[str]) -> Units:
    """Return the changed files and the tests that they reach, or `None` if any test may."""
    paths = [path for path in job.files if path.endswith(SOURCES)]
    modules = _Modules(paths, job)
    users = graph.importers({path: modules.used_by(path, job.text(path)) for path in paths})
    manifest = job.context.files.json(job.folder / "package.json")
    settings = " ".join([repr(manifest.get("jest")), *map(repr, job.suite.args)])
    settings += job.text(os.path.join(job.suite.folder, "jest.config.json"))
    preloaded = set(modules.used_by(os.path.join(job.suite.folder, "package.json"), settings))
    reached = graph.reach(changed, users)
    shared = (path for path in reached if path in preloaded or _FOR_ALL_TESTS.search(path))
    if not all(map(is_test, shared)):
        return None
    for path in changed:
        if not any(map(is_test, graph.reach([path], users))):
            return None
    if not all(map(is_test, changed)):
        reached |= graph.reach((path for path in paths if _is_dynamic(path, job.text(path))), users)
    return frozenset([*changed, *filter(may_be_test, reached)])


def _is_dynamic(path: str, text: str) -> bool:
    return bool(_DYNAMIC.search(text) or (may_be_test(path) and _STARTS_PROGRAMS.search(text)))


class _Modules:
    def __init__(self, paths: Sequence[str], job: Job) -> None:
        self._by_path: defaultdict[str, list[str]] = defaultdict(list)
        self._by_name: defaultdict[str, list[str]] = defaultdict(list)
        for path in paths:
            stem = _SUFFIX.sub("", path)
            for name in {stem, os.path.dirname(stem) or "." if stem.endswith("index") else stem}:
                self._by_path[name].append(path)
                self._by_name[os.path.basename(name)].append(path)
        self._packages: dict[str, list[str]] = {}
        for manifest in (path for path in job.files if os.path.basename(path) == "package.json"):
            folder = manifest.removesuffix("package.json")
            code = [path for path in paths if path.startswith(folder) and not may_be_test(path)]
            declared = job.context.files.json(job.tree.root / manifest)
            self._packages[str(declared.get("name"))] = code
            # `require("..")` leads wherever the manifest says.
            self._by_path[os.path.normpath(folder)] += code

    def used_by(self, path: str, text: str) -> Iterator[str]:
        imported = set(_IMPORTED.findall(text))
        for string in {*_STRING.findall(text), *imported}:
            name = _SUFFIX.sub("", string.replace("<rootDir>", ".").partition("?")[0])
            if string in imported and not name.startswith("."):
                package = "/".join(name.split("/")[: 2 if name.startswith("@") else 1])
                yield from self._packages.get(package, ())
                # It may be an alias, which only the runner's config resolves.
                yield from self._by_name.get(os.path.basename(name).lstrip("#@~$"), ())
            elif string in imported or _SUFFIX.search(string) or name.startswith("./"):
                target = os.path.normpath(os.path.join(os.path.dirname(path), name))
                namesakes = self._by_name.get(os.path.basename(name), [])
                yield from self._by_path.get(target, namesakes)
