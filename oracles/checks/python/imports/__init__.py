"""Finds Python imports that lead nowhere, in a project without a type checker.

ty resolves the imports. It reads code as a type checker does, so most of the work here is to let
pass what only works at run time.
"""

import os
import re
import symtable
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

from oracles.checks import package_managers
from oracles.checks.base import Problem, Tree, TreeOracle
from oracles.checks.context import RunContext
from oracles.checks.python import environments, import_graph, mypy, pyright, ty
from oracles.checks.python.imports import guards, packages, unresolved
from oracles.checks.python.imports.modules import Modules
from oracles.checks.python.imports.unresolved import Unresolved
from oracles.checks.tools import REINSTALL, Origin, Plan, Tool
from oracles.core import languages
from oracles.core.change import Change, paths_of, text_of
from oracles.core.errors import OraclesError, UnavailableError
from oracles.core.finding import Basis, Finding, Status
from oracles.state.cache import digest
from oracles.system import dirs, executables, files

_CHECKERS = (mypy.ORACLE, pyright.ORACLE, ty.ORACLE)
_PACKAGE_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile")
_NEWEST_PYTHON = "3.14"
"""Assumed if neither an environment nor `requires-python` gives the version."""
_OWN_DEPENDENCIES = re.compile(r"^# /// script$", re.MULTILINE)
_DELETES = re.compile(r"^del ", re.MULTILINE)


def _plan(path: str, context: RunContext) -> Plan | None:
    if not path.endswith(".py"):
        return None
    manifest = context.nearest(path, *_PACKAGE_FILES)
    folder = manifest.parent if manifest else context.root
    # Always ours, as its messages are read.
    program = executables.bundled("ty")
    if program is None:
        raise UnavailableError(f"ty is not available: {REINSTALL}")
    with suppress(UnavailableError):
        environment = environments.find(folder, context)
        if not environment.is_guess:
            return environment.plan(Tool(program, Origin.BUNDLED), folder, "check", configs=())
    return Plan(program, ("check",), folder=folder)


def _has_type_checker(path: str, context: RunContext) -> bool:
    for checker in _CHECKERS:
        settings = context.settings.of(checker.name)
        if not settings.enabled or checker.name in context.skipped_oracles:
            continue
        try:
            if settings.command or checker.plan(path, context):
                return True
        except OraclesError:
            return True
    return False


def _inspect(tree: Tree, plan: Plan, context: RunContext) -> Iterator[Finding | Problem]:
    paths = import_graph.in_tree(tree, context)
    texts = {path: files.text_or_empty(tree.root / path) for path in paths}
    if not (importers := _importers(texts, tree)):
        return
    has_environment = "ORACLES_PYTHON" in dict(plan.env)
    view = _view(tree, plan, context, paths, has_environment)
    found = guards.unguarded(unresolved.find(importers, tree, view, context), texts)
    modules = Modules(tree, texts, view, context)
    declared = packages.Declared({item.path for item in found}, tree)
    # A folder such as `alembic` or `docker` may share its name with a dependency.
    own = {
        item
        for item in found
        if modules.is_own(item) and not (modules.is_namespace(item) and declared.has(item.package))
    }
    if not has_environment:
        found = [item for item in found if item in own or item.is_standard]
    foreign = {item.package for item in found if item not in own and not item.is_standard}
    lacking = environments.lacking(foreign, view, tree, context)
    absent = [item for item in found if item not in own and item.package in lacking]
    yield from _report_packages(absent, declared, modules, tree, context)
    for item in found:
        if item not in absent and modules.surely_lack(item):
            yield item.finding()


def _report_packages(
    absent: list[Unresolved],
    declared: packages.Declared,
    modules: Modules,
    tree: Tree,
    context: RunContext,
) -> Iterator[Finding | Problem]:
    """Report each package that nothing declares, and ask for the others to be installed."""
    uninstalled = {item.package for item in absent if declared.provides(item.package)}
    wanted = set()
    for item in absent:
        # A package may bring relatives along, as `pydantic` does `pydantic_core`.
        if item.package in uninstalled or item.package.partition("_")[0] in uninstalled:
            if _is_new(item, tree):
                wanted.add(item.package)
        elif not modules.may_be_put_on_the_path(item):
            message = f"The environment has no package `{item.package}`"
            remedy = "Check its name. If it is real, add it to the dependencies and install it."
            yield Finding("imports", "missing-package", item.path, item.span, message, remedy)
    if wanted:
        command = package_managers.install_command("pypi", absent[0].path, context)
        reason = f"declared but not installed: {', '.join(sorted(wanted))}; run `{command}`"
        yield Problem(reason, Status.SKIPPED, agent_can_fix=True)


def _importers(texts: dict[str, str], tree: Tree) -> list[str]:
    """List the touched files, and those that may import one that has lost a name."""
    intact = {change.path for change in tree.changes if _keeps_its_names(change)}
    suspects = (path for path in tree.touched if path not in intact)
    touched = [PurePosixPath(path) for path in suspects if path.endswith(languages.PYTHON)]
    folders = {file.parent for file in touched if file.stem == "__init__"}
    names = {file.parent.name if file.stem == "__init__" else file.stem for file in touched}
    mention = re.compile(rf"\b(?:{'|'.join(map(re.escape, names))})\b" if names else "(?!)")
    # The changed files of another package are checked in its environment.
    elsewhere = set(paths_of(tree.changes)) - set(tree.touched)
    return [
        path
        for path, text in texts.items()
        if path.endswith(".py") and path not in elsewhere
        if "import" in text and not _OWN_DEPENDENCIES.search(text)
        if path in tree.touched
        or mention.search(text)
        or not folders.isdisjoint(PurePosixPath(path).parents)
    ]


def _keeps_its_names(change: Change) -> bool:
    before, after = change.before, change.after
    if not (before and after and before.path == after.path and after.suffix in languages.PYTHON):
        return False
    try:
        return _names(before.text) <= _names(after.text) and not _DELETES.search(after.text)
    except (SyntaxError, ValueError, RecursionError):
        return False


def _names(text: str) -> set[str]:
    """Return the names that a module binds, and its imports of all the names of another."""
    symbols = symtable.symtable(text, "", "exec").get_symbols()
    bound = {
        symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()
    }
    return bound | set(re.findall(r"\S+ import \*", text))


def _view(
    tree: Tree, plan: Plan, context: RunContext, paths: list[str], has_environment: bool
) -> environments.View:
    """Describe the environment, with every package of the repository importable from it."""
    folder = plan.folder or tree.root
    if has_environment:
        view = environments.view(tree, plan, context)
    else:
        cache = dirs.private(tree.cache / digest(str(folder)))
        view = environments.View(plan, folder, _NEWEST_PYTHON, [], [], cache)
    tops = import_graph.top_packages(paths).values()
    parents = sorted({tree.root / top.parent for top in tops if not top.suffix})
    parents.sort(key=lambda parent: not parent.is_relative_to(folder))
    roots = dict.fromkeys([*view.roots, folder, folder / "src", *parents, tree.root])
    return replace(view, roots=list(filter(os.path.isdir, roots)))


def _is_new(item: Unresolved, tree: Tree) -> bool:
    """Return whether the changes added the import, so that an old gap is not brought up."""
    return any(
        change.path == item.path and item.package not in (text_of(change.before) or "")
        for change in tree.changes
    )


ORACLE = TreeOracle(
    name="imports",
    plan=_plan,
    inspect=_inspect,
    is_superseded=_has_type_checker,
    sources=languages.PYTHON,
    basis=Basis.GUESS,
    config_keys={},
    is_light=True,
)
