"""Type-checks TypeScript with the project's own tsc or, in a Vue project, vue-tsc.

`tsc --build` would write in the repository, so each project is compiled by itself. Where one reads
the build output of another, that happens in a copy, with fresh declarations.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from oracles.checks import pins
from oracles.checks.base import Problem, Sample, Tree, TreeOracle, Uncompiled
from oracles.checks.context import RunContext
from oracles.checks.javascript import js_config, packages
from oracles.checks.javascript.typescript import declarations, uncompiled
from oracles.checks.javascript.typescript.compiler import Compiler
from oracles.checks.javascript.typescript.graph import CONFIG, Graph
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core import languages
from oracles.core.errors import UnavailableError, UnsupportedError
from oracles.core.finding import Finding, Status

NAME = "tsc"
_VUE = "vue-tsc"
_SVELTE = "svelte-check"
_SOURCES = languages.TYPESCRIPT + languages.TSX
_NOT_FOUND = "TS2307"
_NOT_BUILT = "TS6305"
_NOT_PORTABLE = {"TS2742", "TS2883"}
"""A type "cannot be named" when its package is behind a link, as they all do in a copy."""
_STALE = (".next/", ".nuxt/")
"""A framework's generated files are only as fresh as its last run, and a copy lacks them."""


def _plan(path: str, workspace: Workspace) -> Plan | None:
    """Return one plan for the whole tree, since a change in one project can break any other."""
    if not path.endswith((*languages.SCRIPTS, *packages.INPUTS)):
        return None
    if workspace.nearest(path, CONFIG):
        return Plan()
    # Shared sources and a workspace's root have no project above them, only some nearby.
    is_shared = path.endswith(_SOURCES) or "tsconfig" in path
    if is_shared or workspace.nearest(path, packages.MANIFEST):
        has_projects = workspace.files.memo(NAME, lambda: any(_near_root(CONFIG, workspace)))
        return Plan() if has_projects else None
    return None


def _plan_vue(path: str, workspace: Workspace) -> Plan | None:
    is_component = path.endswith(".vue") and workspace.nearest(path, CONFIG)
    if not (is_component or _plan(path, workspace)):
        return None
    if pins.is_declared(_VUE, path, workspace):
        return Plan()
    return Plan() if workspace.files.memo(_VUE, lambda: _has_vue_package(workspace)) else None


def _has_vue_package(workspace: Workspace) -> bool:
    """Look for a package with vue-tsc, which a change in another may break."""
    manifests = _near_root(packages.MANIFEST, workspace)
    return any(f'"{_VUE}"' in workspace.files.text(file) for file in manifests)


def _near_root(name: str, workspace: Workspace) -> Iterator[Path]:
    """Yield the files called `name` that are one or two folders below the root."""
    for top in workspace.root.glob("[!.]*/"):
        if top.name != "node_modules":
            yield from top.glob(name)
            yield from top.glob(f"*/{name}")


@dataclass(frozen=True)
class _Work:
    graph: Graph
    to_check: list[Path]
    order: list[Path]
    """The projects to check and their dependencies, dependencies first."""
    declared: set[Path]
    """The projects whose declarations others read."""
    entries: dict[Path, list[Path]]
    """The declared entry points of each package that is imported through its build output."""
    left_out: dict[Path, str]
    """The affected projects that another tool checks, and that tool's name."""

    @classmethod
    def of(cls, checker: str, tree: Tree, context: RunContext) -> "_Work":
        graph = Graph(packages.Packages(tree, checker, context))
        checkers = {config: graph.checker(config) for config in graph.affected()}
        left_out = {config: name for config, name in checkers.items() if name != checker}
        to_check = [config for config in checkers if config not in left_out]
        order = graph.in_order(to_check)
        imported = {package for config in order for package in graph.siblings(config).values()}
        declared = {reference for config in order for reference in graph.references(config)}
        entries = {}
        for package in imported:
            projects = graph.of(package)
            if projects and (built := declarations.built_entries(package, graph.packages)):
                entries[package] = built
                declared.update(projects)
        return cls(graph, to_check, order, declared, entries, left_out)

    def own_sources(self, checker: str) -> list[str]:
        """List the touched TypeScript files that are not left to another checker."""
        tree = self.graph.packages.tree
        return [
            path
            for path in tree.touched
            if path.endswith(_SOURCES)
            and self.graph.checker(tree.root / path) == checker
            and not self.graph.is_covered(tree.root / path, self.left_out)
        ]


def _inspect(
    checker: str, tree: Tree, plan: Plan, context: RunContext
) -> Iterator[Finding | Problem | Uncompiled]:
    work = _Work.of(checker, tree, context)
    if tree.is_trial and not work.to_check:
        raise UnavailableError("there is no project to try it on")
    if tree.changes and checker == NAME:
        yield from (Problem(reason, Status.SKIPPED) for reason in _omissions(work, tree))
    with packages.self_contained(tree, context, writable=bool(work.declared)) as usable_tree:
        if usable_tree is not tree:
            work = _Work.of(checker, usable_tree, context)
        index, involved = work.graph.packages, dict.fromkeys(map(work.graph.package, work.order))
        index.require_own_code(involved)
        compiled: set[Path] = set()
        found = list(_compile(work, plan, compiled))
        if found or tree.is_trial:
            index.require_dependencies(involved)
        if tree.changes:
            yield from uncompiled.find(work.own_sources(checker), compiled, usable_tree, context)
    # Two projects may contain the same file.
    for finding in dict.fromkeys(found):
        is_stale = any(f"/{name}" in f"/{finding.path}" for name in _STALE)
        if finding.rule == _NOT_BUILT:
            yield Problem(f"a referenced project could not be built: {finding.message}")
        elif finding.rule not in _NOT_PORTABLE and (finding.is_parse_error or not is_stale):
            yield finding


def _omissions(work: _Work, tree: Tree) -> Iterator[str]:
    """Say which of the projects and packages that the changes reach are not checked."""
    for config, checker in work.left_out.items():
        project, package = config.relative_to(tree.root), work.graph.package(config)
        is_touched = any((tree.root / path).is_relative_to(package) for path in tree.touched)
        if checker == _SVELTE and not is_touched:
            yield f"{project} was not checked, as {checker} only runs for changes in its package"
        elif checker not in (_VUE, _SVELTE):
            yield f"{project} was not checked, as it needs {checker}; make that a custom oracle"


def _compile(work: _Work, plan: Plan, compiled: set[Path]) -> Iterator[Finding]:
    """Yield the projects' errors, and add the files that they read to `compiled`."""
    graph, index = work.graph, work.graph.packages
    compilers = {}
    for config in work.order:
        name = _VUE if graph.checker(config) == _VUE else NAME
        compilers[config] = Compiler(name, config, index.tree, plan, index.context, compiled)
    # Read every config before rewriting any, and clear every folder before writing to any.
    options = {config: compilers[config].options() for config in work.declared}
    outputs = {config: declarations.prepare(config, options[config], index) for config in options}
    for package, entries in work.entries.items():
        for top in {declarations.top_folder(entry, package) for entry in entries}:
            declarations.clear(top, index.tree.root)

    pending, incomplete = dict(work.entries), set()
    for config, compiler in compilers.items():
        siblings = graph.siblings(config)
        for name, package in siblings.items():
            if entries := pending.pop(package, []):
                folders = [outputs[project] for project in graph.of(package)]
                if not declarations.place_entries(entries, package, folders):
                    incomplete.add(name)
        if config in work.to_check:
            found = compiler.declare() if config in outputs else compiler.check()
            _require_entries(found, incomplete)
            yield from found
        elif config in outputs:
            compiler.declare()


def _require_entries(found: list[Finding], incomplete: set[str]) -> None:
    missed = [finding.message for finding in found if finding.rule == _NOT_FOUND]
    for name in sorted(incomplete):
        if any(f"'{name}'" in message or f"'{name}/" in message for message in missed):
            raise UnsupportedError(
                f"tsc does not make the files that {name} exports; "
                "point the `types` in its package.json at its sources"
            )


def _sample_plan(path: str, context: RunContext) -> Plan | None:
    """Name the compiler for one file. `_plan` is for the whole tree, and names none."""
    config = context.nearest(path, CONFIG)
    if config is None or _plan(path, context) is None:
        return None
    return Plan(js_config.program(NAME, path, context), configs=(config,))


def _sample_plan_vue(path: str, context: RunContext) -> Plan | None:
    config = context.nearest(path, CONFIG)
    if not (config and pins.is_declared(_VUE, path, context) and _plan_vue(path, context)):
        return None
    return Plan(js_config.program(_VUE, path, context), configs=(config,))


ORACLE = TreeOracle(
    name=NAME,
    plan=_plan,
    inspect=partial(_inspect, NAME),
    sample=Sample(plan=_sample_plan),
    package="typescript",
    sources=_SOURCES,
    embeds=(".json",),
)
VUE = TreeOracle(
    name=_VUE,
    plan=_plan_vue,
    inspect=partial(_inspect, _VUE),
    sample=Sample(plan=_sample_plan_vue, is_listed_when_off=False),
)
