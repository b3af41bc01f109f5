"""Finds a crate's unused dependencies with cargo-machete."""

import re
from collections.abc import Iterator

from oracles.checks.base import Tree, TreeOracle
from oracles.checks.context import RunContext
from oracles.checks.rust import cargo_workspace
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core import languages
from oracles.core.errors import CrashError, UnavailableError
from oracles.core.finding import Basis, Finding, Severity
from oracles.core.span import LineIndex, Span

_NAME = "cargo-machete"
_SUMMARIES = {
    0: "didn't find any unused dependencies",
    1: "found the following unused dependencies",
}
# Match only this crate: machete also reports those below it, which have plans of their own.
_UNUSED = re.compile(r"^\S+ -- \./Cargo\.toml:\n((?:\t.+\n)+)", re.MULTILINE)
_UNREADABLE = re.compile(r"^error when handling \./Cargo\.toml: (.*)", re.MULTILINE)
_REMEDY = (
    "Remove it, or if a macro needs it, list it as `ignored` in [package.metadata.cargo-machete]."
)


def _plan(path: str, workspace: Workspace) -> Plan | None:
    is_input = path.endswith((*languages.RUST, cargo_workspace.MANIFEST))
    manifest = workspace.nearest(path, cargo_workspace.MANIFEST) if is_input else None
    if manifest is None or workspace.files.toml(manifest, "package") is None:
        return None
    configs = (manifest, cargo_workspace.root(manifest, workspace))
    hint = f"run `cargo install {_NAME}`"
    try:
        program = workspace.find_tool(_NAME, path, hint=hint, allow_bundled=False)
    except UnavailableError:
        if any(_NAME in workspace.files.text(config) for config in configs):
            raise
        return None
    return Plan(program, env=cargo_workspace.NO_DOWNLOAD, folder=manifest.parent, configs=configs)


def _inspect(tree: Tree, plan: Plan, context: RunContext) -> Iterator[Finding]:
    assert plan.folder
    completed = context.run(plan, "--skip-target-dir").expect(_SUMMARIES)
    if _SUMMARIES[completed.status] not in completed.output_text:
        raise completed.failure()
    if unreadable := _UNREADABLE.search(completed.error_text):
        raise CrashError(f"{_NAME} could not read Cargo.toml: {unreadable[1]}")
    manifest = plan.folder / cargo_workspace.MANIFEST
    # machete is only a text search, so it blocks only in a project that has adopted it.
    adopted = any(_NAME in context.files.text(config) for config in plan.configs)
    for name in "".join(_UNUSED.findall(completed.output_text)).split():
        yield Finding(
            _NAME,
            "unused-dependency",
            str(manifest.relative_to(tree.root)),
            _declaration(name, context.files.text(manifest)),
            f"`{name}` is not used",
            _REMEDY,
            severity=Severity.BLOCK if adopted else Severity.ADVISE,
            basis=Basis.PROJECT if adopted else Basis.GUESS,
        )


def _declaration(name: str, text: str) -> Span:
    key = rf'^(?:[ \t]*|\[.*dependencies\.)"?({re.escape(name)})"?[ \t]*[=.\]]'
    match = re.search(key, text, re.MULTILINE)
    return LineIndex(text).span(*match.span(1)) if match else Span.at(1)


ORACLE = TreeOracle(name=_NAME, plan=_plan, inspect=_inspect, reads_packages=False)
