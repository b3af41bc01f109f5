"""Type errors, through the project's own tsc.

`tsc --build` would write in the repository, so each project is compiled by itself. Where one reads
the build output of another, that happens in a copy, with fresh declarations.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from oracles.checks.base import Problem, Sample, Tree, TreeOracle
from oracles.checks.context import RunContext
from oracles.checks.javascript import js_config, packages
from oracles.checks.javascript.typescript import declarations
from oracles.checks.javascript.typescript.compiler import NAME, Compiler
from oracles.checks.javascript.typescript.graph import CONFIG, Graph
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core import languages
from oracles.core.errors import UnavailableError
from oracles.core.finding import Finding

_NOT_FOUND = "TS2307"
_NOT_BUILT = "TS6305"
_NOT_PORTABLE = {"TS2742", "TS2883"}
"""A type "cannot be named" when its package lies behind a link, as they all do in a copy."""
_STALE = (".next/", ".nuxt/")
"""A framework's own output is only as fresh as its last run, and no copy holds it."""


def _plan(path: str, workspace: Workspace) -> Plan | None:
    """One plan serves the whole tree, since a change in one project can break any other."""
    if not path.endswith((*languages.SCRIPTS, *packages.INPUTS)):
        return None
    if workspace.nearest(path, CONFIG):
        return Plan()
    # Shared sources and a workspace's root have no project above them, only some nearby.
    is_shared = path.endswith(languages.TYPESCRIPT + languages.TSX) or "tsconfig" in path
    if is_shared or workspace.nearest(path, packages.MANIFEST):
        return Plan() if workspace.files.memo(NAME, lambda: _has_projects(workspace.root)) else None
    return None


def _has_projects(root: Path) -> bool:
    tops = [each for each in root.glob("[!.]*/") if each.name != "node_modules"]
    return any(any(top.glob(pattern)) for top in tops for pattern in (CONFIG, f"*/{CONFIG}"))


@dataclass(frozen=True)
class _Work:
    graph: Graph
    judged: list[Path]
    order: list[Path]
    """Those, with what they depend on."""
    declared: set[Path]
    """The projects whose declarations others read."""
    entries: dict[Path, list[Path]]
    """For each package that is imported through its build output, the files that stand for it."""

    @classmethod
    def of(cls, tree: Tree, context: RunContext) -> "_Work":
        graph = Graph(packages.Packages(tree, NAME, context))
        judged = graph.affected()
        order = graph.in_order(judged)
        imported = {package for config in order for package in graph.siblings(config).values()}
        entries = {
            package: built
            for package in imported
            if graph.of(package) and (built := declarations.built_entries(package, graph.packages))
        }
        declared = {each for config in order for each in graph.references(config)}
        declared |= {each for package in entries for each in graph.of(package)}
        return cls(graph, judged, order, declared, entries)


def _inspect(tree: Tree, plan: Plan, context: RunContext) -> Iterator[Finding | Problem]:
    work = _Work.of(tree, context)
    with packages.self_contained(tree, context, writable=bool(work.declared)) as own:
        if own is not tree:
            work = _Work.of(own, context)
        known, involved = work.graph.packages, dict.fromkeys(map(work.graph.package, work.order))
        known.require_own_code(involved)
        found = list(_compile(work, plan))
        if found:
            known.require_dependencies(involved)
    # Two projects may hold the same file.
    for finding in dict.fromkeys(found):
        if finding.rule == _NOT_BUILT:
            yield Problem(f"a referenced project could not be built: {finding.message}")
        elif finding.rule not in _NOT_PORTABLE and not _is_stale(finding):
            yield finding


def _is_stale(finding: Finding) -> bool:
    return not finding.is_parse_error and any(f"/{each}" in f"/{finding.path}" for each in _STALE)


def _compile(work: _Work, plan: Plan) -> Iterator[Finding]:
    graph, known = work.graph, work.graph.packages
    compilers = {config: Compiler(config, known.tree, plan, known.context) for config in work.order}
    # All is read before a config is rewritten, and cleared before a shared folder is written in.
    options = {config: compilers[config].options() for config in work.declared}
    outputs = {config: declarations.prepare(config, options[config], known) for config in options}
    for package, entries in work.entries.items():
        for top in {declarations.top_folder(entry, package) for entry in entries}:
            declarations.clear(top, known.tree.root)

    waiting, incomplete = dict(work.entries), set()
    for config, compiler in compilers.items():
        siblings = graph.siblings(config)
        for name, package in siblings.items():
            if entries := waiting.pop(package, []):
                folders = [outputs[each] for each in graph.of(package)]
                if not declarations.place_entries(entries, package, folders):
                    incomplete.add(name)
        found = compiler.declare() if config in outputs else []
        if config in work.judged:
            found = found if config in outputs else compiler.check()
            _require_entries(found, incomplete)
            yield from found


def _require_entries(found: list[Finding], incomplete: set[str]) -> None:
    missed = [finding.message for finding in found if finding.rule == _NOT_FOUND]
    for name in sorted(incomplete):
        if any(f"'{name}'" in message or f"'{name}/" in message for message in missed):
            raise UnavailableError(
                f"tsc does not make the files that {name} exports; "
                "point the `types` in its package.json at its sources"
            )


def _sample_plan(path: str, context: RunContext) -> Plan | None:
    """Name the compiler for one file. `_plan` is for the whole tree, and names none."""
    config = context.nearest(path, CONFIG)
    if config is None or _plan(path, context) is None:
        return None
    return Plan(js_config.program(NAME, path, context), configs=(config,))


ORACLE = TreeOracle(name=NAME, plan=_plan, inspect=_inspect, sample=Sample(plan=_sample_plan))
