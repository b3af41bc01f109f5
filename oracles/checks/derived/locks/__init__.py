"""Finds a lock file that is behind its manifest by comparing the two, with no package manager."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from oracles.checks import package_managers
from oracles.checks.base import Tree, TreeOracle
from oracles.checks.context import RunContext
from oracles.checks.derived.locks import compiled, node, python
from oracles.checks.derived.locks.lock import NAME, Difference, Lock
from oracles.checks.generated_files import LOCK_COMMANDS
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core.errors import UnsupportedError
from oracles.core.finding import Finding, Severity
from oracles.core.phrases import list_some
from oracles.core.span import Span

_MAX_NAMED = 5


@dataclass(frozen=True)
class _Kind:
    manifest: str
    compare: Callable[[Lock], Iterator[Difference]]


_KINDS = {
    "uv.lock": _Kind("pyproject.toml", python.uv),
    "poetry.lock": _Kind("pyproject.toml", python.poetry),
    "pnpm-lock.yaml": _Kind("package.json", node.pnpm),
    "yarn.lock": _Kind("package.json", node.yarn),
    "bun.lock": _Kind("package.json", node.bun),
    "npm-shrinkwrap.json": _Kind("package.json", node.npm),
    "package-lock.json": _Kind("package.json", node.npm),
    "Cargo.lock": _Kind("Cargo.toml", compiled.cargo),
    "go.sum": _Kind("go.mod", compiled.go),
}
_MANIFESTS = {
    **{name: kind.manifest for name, kind in _KINDS.items()},
    **{kind.manifest: kind.manifest for kind in _KINDS.values()},
    "pnpm-workspace.yaml": "package.json",
}
"""For each file that bears on a lock, the name of that lock's manifest."""


def _plan(path: str, workspace: Workspace) -> Plan | None:
    manifest = _MANIFESTS.get(os.path.basename(path))
    if manifest is None:
        return None
    names = [name for name, kind in _KINDS.items() if kind.manifest == manifest]
    # A Go module never shares its sums with another.
    for folder in workspace.parents(path)[: 1 if manifest == "go.mod" else None]:
        if locks := [folder / name for name in names if workspace.files.exists(folder / name)]:
            return Plan(folder=folder, configs=tuple(locks))
    return None


def _inspect(tree: Tree, plan: Plan, context: RunContext) -> list[Finding]:
    paths = [str(file.relative_to(tree.live)) for file in plan.configs]
    # CI never sees a lock file that git ignores.
    ignored = context.git.ignored(paths) if context.git else set()
    paths = [path for path in paths if path not in ignored and (tree.root / path).is_file()]
    if len(paths) > 1 and _MANIFESTS[plan.configs[0].name] == "package.json":
        manifest = context.files.text(plan.configs[0].with_name("package.json"))
        if '"packageManager"' in manifest:
            manager = package_managers.of("npm", paths[0], context)
            paths = [path for path in paths if _command(path).startswith(f"{manager} ")]
    # Of several, the one that is kept up best is the one in use.
    return min((_findings(path, tree, context) for path in paths), key=len, default=[])


def _command(path: str) -> str:
    return LOCK_COMMANDS[os.path.basename(path)]


def _findings(path: str, tree: Tree, context: RunContext) -> list[Finding]:
    kind = _KINDS[os.path.basename(path)]
    lock = Lock(tree.root / path, kind.manifest, tree, context)
    try:
        differences = list(kind.compare(lock)) if lock.read(kind.manifest) else []
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, OSError) as error:
        raise UnsupportedError(f"{path} or its {kind.manifest} cannot be read") from error
    folder = os.path.dirname(path)
    remedy = f"Run `{_command(path)}`{f' in {folder}' if folder else ''}."
    return [
        Finding(
            NAME,
            "stale",
            os.path.normpath(Path(folder, difference.member, kind.manifest)),
            Span.at(_line(difference.name, lock.read(difference.member, kind.manifest))),
            difference.what,
            remedy,
            Severity.ADVISE if difference.is_tolerated else Severity.BLOCK,
            identity=path,
            needs_install=True,
        )
        for difference in differences
    ]


def _line(name: str, text: str) -> int:
    spelling = "[-_.]".join(map(re.escape, re.split(r"[-_.]", name)))
    match = re.search(rf"(?<![\w./-]){spelling}(?![\w/-])", text, re.IGNORECASE)
    return text.count("\n", 0, match.start()) + 1 if match else 1


def _summarise(findings: list[Finding], tree: Tree) -> list[Finding]:
    """Give one finding for the lock file, however many packages it is behind on."""
    if not findings:
        return []
    ranked = sorted(findings, key=lambda item: (not item.blocks, item.path not in tree.touched))
    details = list(dict.fromkeys(finding.message for finding in ranked))
    named = list_some(details, _MAX_NAMED)
    return [replace(ranked[0], message=f"{ranked[0].identity} is behind this file: {named}")]


ORACLE = TreeOracle(
    name=NAME,
    plan=_plan,
    inspect=_inspect,
    summarise=_summarise,
    reads_packages=False,
    config_keys={},
)
