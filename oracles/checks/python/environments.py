"""Finds the Python environment for a package, and where it imports from in a given tree."""

import json
import os
import sys
from collections.abc import Iterator, Set
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

from oracles.checks import package_managers, project_env, tool_search
from oracles.checks.base import Tree
from oracles.checks.context import RunContext
from oracles.checks.python import import_graph
from oracles.checks.tools import Origin, Plan, Tool
from oracles.checks.workspace import Workspace
from oracles.core.errors import NotInstalledError, UnavailableError
from oracles.git import repo
from oracles.state.cache import digest
from oracles.system import dirs, executables, files

_PROBE = """
import importlib.util, json, sys, sysconfig
def origin(name):
    spec = importlib.util.find_spec(name) if name not in sys.modules else None
    return spec and (spec.origin or "")
stdlib = sysconfig.get_path("stdlib")
path = [entry for entry in sys.path[1:] if entry != stdlib and "lib-dynload" not in entry]
origins = {name: origin(name) for name in sys.stdin.read().split()}
missing = [name for name in origins if origins[name] is None and name not in sys.modules]
print(json.dumps(["%d.%d" % sys.version_info[:2], path, list(origins.values()), missing]))
"""


@dataclass(frozen=True)
class Environment:
    python: Path
    is_guess: bool = False
    """Nothing ties it to the project, so it may lack what the project imports."""

    def program(self, name: str, context: RunContext) -> Path | None:
        file = self.python.with_name(name)
        # A version manager has a shim for every program that any of its Pythons installed.
        usable = os.access(file, os.X_OK) and file.parent.name != "shims"
        return file if usable and not context.refusal(file) else None

    def tool(self, name: str, path: str, context: RunContext, *, is_bundled: bool = True) -> Tool:
        """Find a checker, starting with this environment's own."""

        def locate() -> Tool:
            own = self.program(name, context)
            origin = Origin.PATH if self.is_guess else Origin.PROJECT
            hint = package_managers.install_hint(name, "pypi", path, context)
            first = Tool(own, origin) if own else None
            return tool_search.locate(name, path, context, hint, is_bundled, first)

        return context.files.memo(("checker", self, name, os.path.dirname(path)), locate)

    def plan(self, tool: Tool, folder: Path, *args: str, configs: tuple[Path, ...]) -> Plan:
        """Build a plan whose variables record this environment, for `view` to read back."""
        # Installed packages affect results too, and a borrowed environment is outside the tree.
        installed = " ".join(map(files.stamp, site_packages(self.python)))
        env = {"ORACLES_PYTHON": str(self.python), "ORACLES_INSTALLED": installed}
        env["ORACLES_GUESSED"] = "1" if self.is_guess else ""
        return Plan(tool.program, args, tuple(env.items()), folder, configs, tool.mismatch)


@dataclass(frozen=True)
class View:
    """An environment as seen from one package in one tree."""

    plan: Plan
    """With the variables that keep a tool inside the tree."""
    python: Path
    version: str
    search_path: list[Path]
    """Without the standard library."""
    roots: list[Path]
    """The folders that the project's own code is imported from."""
    cache: Path
    """Private to this package and environment."""


def find(folder: Path, workspace: Workspace, configured: str | None = None) -> Environment:
    """Find the environment for the package in `folder`, preferring the `configured` one."""
    # Merely starting an environment's Python runs the code in its `.pth` files.
    workspace.require_trust()
    key = ("python", folder, configured)
    return workspace.files.memo(key, lambda: _search(folder, workspace, configured))


def site_packages(program: Path) -> list[Path]:
    return dirs.site_packages(program.parent.parent)


def view(tree: Tree, plan: Plan, context: RunContext) -> View:
    """Ask Python where it imports from. Raise if a guessed environment lacks a package."""
    folder = plan.folder or tree.root
    plan = project_env.isolated(plan, tree, context)
    env = dict(plan.env)
    python = Path(env["ORACLES_PYTHON"])
    paths = import_graph.in_tree(tree, context)
    packages = {top.name for top in import_graph.top_packages(paths).values() if not top.suffix}
    needed = _third_party(paths, tree, folder) if env["ORACLES_GUESSED"] else set()
    version, entries, origins, missing = _probe(packages | needed, plan, tree, context)
    if absent := sorted(needed.intersection(missing)):
        path = str(folder.relative_to(tree.root) / "any.py")
        command = package_managers.install_command("pypi", path, context)
        raise NotInstalledError(
            f"no Python environment with {', '.join(absent[:3])} was found; "
            f"activate the project's, or run `{command}`"
        )

    search_path = [Path(entry) for entry in entries if os.path.isdir(entry)]
    # No type checker follows the import hook of an editable install, so pass on its targets.
    inits = [Path(origin) for origin in origins if origin and origin.endswith("/__init__.py")]
    candidates = dict.fromkeys([*search_path, *(init.parent.parent for init in inits)])
    inside = (root for root in candidates if root.is_relative_to(tree.root))
    roots = [root for root in inside if "site-packages" not in root.parts]
    key = digest(repr((plan.program, folder, python, version, entries, roots)))
    return View(plan, python, version, search_path, roots, dirs.private(tree.cache / key))


def lacking(names: Set[str], view: View, tree: Tree, context: RunContext) -> set[str]:
    """Return the top-level `names` that the environment cannot import."""
    return set(_probe(names, view.plan, tree, context)[-1]) if names else set()


def _probe(names: Set[str], plan: Plan, tree: Tree, context: RunContext) -> Any:
    """Ask the plan's Python about itself and about `names`, none of which is imported."""
    python = Path(dict(plan.env)["ORACLES_PYTHON"])
    # Not from the package's folder, where a `json.py` would shadow the standard module.
    probe = replace(plan, program=python, args=("-c", _PROBE), folder=tree.cache)
    completed = context.run(probe, stdin=" ".join(filter(str.isidentifier, names)))
    return json.loads(completed.expect().output_text.splitlines()[-1])


def _search(folder: Path, workspace: Workspace, configured: str | None) -> Environment:
    for candidate in _candidates(folder, workspace, configured):
        python = candidate if os.path.isfile(candidate) else candidate / "bin/python"
        if os.path.isfile(python) and not workspace.refusal(python):
            return Environment(python)
    python = executables.on_path("python3", workspace.env) or Path(sys.executable)
    if refusal := workspace.refusal(python):
        raise UnavailableError(refusal)
    return Environment(python, is_guess=True)


def _candidates(folder: Path, workspace: Workspace, configured: str | None) -> Iterator[Path]:
    # A new worktree has no environment yet, and borrows that of its main checkout.
    for root in dict.fromkeys([workspace.root, repo.main_checkout(workspace.root)]):
        start = root / folder.relative_to(workspace.root)
        if configured:
            yield start / configured
        for parent in dirs.upwards(start, root):
            yield from (parent / ".venv", parent / "venv")
    yield from tool_search.activated_environments(workspace.env)


def _third_party(paths: list[str], tree: Tree, folder: Path) -> set[str]:
    imported: set[str] = set()
    for path in paths:
        if (tree.root / path).is_relative_to(folder):
            imported |= import_graph.imported(tree.root / path)
    for path in (*paths, *tree.touched):
        imported -= import_graph.names(PurePosixPath(path))
    return imported.difference(sys.stdlib_module_names, ["_typeshed", "typing_extensions"])
