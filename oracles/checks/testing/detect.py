"""Finds a project's test suites, for a config that lists none."""

import os
import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from oracles.checks.javascript import packages
from oracles.checks.python import environments
from oracles.checks.rust import cargo_workspace
from oracles.checks.testing import command_line, python_reach, script_reach
from oracles.checks.testing.suite import Suite
from oracles.checks.workspace import Workspace
from oracles.core.errors import OraclesError

_PYTEST_SECTION = re.compile(r"^\[(?:tool[.:])?pytest\b", re.MULTILINE)
_NOT_A_PROJECT = re.compile(
    r"(^|/)(tests?|testdata|fixtures|__fixtures__|examples?|samples?|templates?|vendor|third_party"
    r"|node_modules|docs?|fuzz|\{\{[^/]*)(/|$)"
)
_SCRIPT_CALL = re.compile(r"(?:npm|pnpm|yarn|bun)(?: run)? ([\w:.-]+)(?: --)?(.*)")
_MAX_SCRIPT_DEPTH = 3


def suites(files: Sequence[str], workspace: Workspace) -> list[Suite]:
    found = list(_python(files, workspace))
    for path in files:
        folder, name = os.path.split(path)
        if _NOT_A_PROJECT.search(folder) or not workspace.files.exists(workspace.root / path):
            continue
        inside = (file for file in files if Path(file).is_relative_to(folder))
        if name == "package.json" and any(map(script_reach.may_be_test, inside)):
            found += _javascript(folder or ".", workspace)
        elif name == "go.mod" and any(file.endswith("_test.go") for file in inside):
            found.append(Suite("go", folder or ".", ("./...",)))
        elif name == cargo_workspace.MANIFEST:
            root = cargo_workspace.root(workspace.root / path, workspace).parent
            found.append(Suite("cargo", os.path.relpath(root, workspace.root), ("--workspace",)))
    return list(dict.fromkeys(found))


def _python(files: Sequence[str], workspace: Workspace) -> Iterator[Suite]:
    by_folder: defaultdict[Path, list[str]] = defaultdict(list)
    for path in filter(python_reach.is_test, files):
        marker = workspace.nearest(path, *python_reach.CONFIGS, "setup.py", "manage.py")
        by_folder[marker.parent if marker else workspace.root].append(path)
    for place, tests in by_folder.items():
        folder = os.path.relpath(place, workspace.root)
        if _NOT_A_PROJECT.search(folder) and os.path.basename(folder) != "tests":
            continue
        configs = "\n".join(workspace.files.text(place / name) for name in python_reach.CONFIGS)
        texts = (workspace.files.text(workspace.root / path) for path in tests)
        is_written_for_pytest = _PYTEST_SECTION.search(configs) or any(
            re.search(r"^(?:(?:async )?def test|(?:import|from) pytest)", text, re.MULTILINE)
            for text in texts
        )
        if (place / "manage.py").exists():
            uses_pytest = is_written_for_pytest and _has_package("pytest_django", place, workspace)
            yield Suite("pytest" if uses_pytest else "django", folder)
        elif is_written_for_pytest or _has_package("pytest", place, workspace):
            yield Suite("pytest", folder)
        else:
            yield Suite("unittest", folder, _discovery(place, tests, workspace))


def _has_package(name: str, folder: Path, workspace: Workspace) -> bool:
    with suppress(OraclesError):
        python = environments.find(folder, workspace).python
        return any((site / name).is_dir() for site in environments.site_packages(python))
    return False


def _discovery(folder: Path, tests: list[str], workspace: Workspace) -> tuple[str, ...]:
    """Return unittest's arguments. By itself, it looks only in packages."""
    start = Path(os.path.commonpath([(workspace.root / path).parent for path in tests]))
    is_found = start == folder or (start / "__init__.py").exists()
    return () if is_found else ("discover", "-s", str(start.relative_to(folder)))


def _javascript(folder: str, workspace: Workspace) -> list[Suite]:
    manifest = workspace.files.json(workspace.root / folder / "package.json")
    scripts = manifest.get("scripts")
    if isinstance(scripts, dict) and (found := list(_script("test", "", scripts, folder))):
        return found
    declared = manifest.get("devDependencies")
    # A root that only hands `test` on to its packages has no suite of its own.
    members = set(packages.workspace_patterns(workspace.root / folder, workspace)) - {"."}
    if members or not isinstance(declared, dict):
        return []
    return [Suite(runner, folder) for runner in ("vitest", "jest") if runner in declared][:1]


def _script(
    name: str, extra: str, scripts: dict[str, object], folder: str, depth: int = 0
) -> Iterator[Suite]:
    """Yield the suites that a script of a `package.json` runs, through other scripts too."""
    if name not in scripts or depth > _MAX_SCRIPT_DEPTH:
        return
    for step in re.split(r"&&|;", f"{scripts[name]}{extra}"):
        call = _SCRIPT_CALL.fullmatch(step.strip())
        if call and call[1] in scripts:
            yield from _script(call[1], call[2], scripts, folder, depth + 1)
            continue
        with suppress(ValueError):
            if suite := command_line.parse(shlex.split(step), folder):
                yield suite
