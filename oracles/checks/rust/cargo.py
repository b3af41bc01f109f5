"""Checks a Cargo workspace with `cargo clippy`, or with `cargo check` if clippy is missing."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from oracles.checks import project_env
from oracles.checks.base import Problem, Tree, TreeOracle, Uncompiled
from oracles.checks.context import RunContext
from oracles.checks.rust import cargo_workspace, clippy_output, shared_build, uncompiled
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core import languages
from oracles.core.errors import NotInstalledError, UnavailableError, UnsupportedError
from oracles.core.finding import Finding, Status
from oracles.state.cache import digest
from oracles.system import safe_write
from oracles.system.process import Completed

_CONFIGS = (
    *(cargo_workspace.MANIFEST, "Cargo.lock", "clippy.toml", ".clippy.toml"),
    *(".cargo/config.toml", ".cargo/config", *cargo_workspace.TOOLCHAIN_FILES),
)
_OPTIONS = ("--offline", "--locked", "--keep-going", "--message-format=json", "--color=never")
_EVERYTHING = ("--workspace", "--all-targets")
_CAP = "--cap-lints=warn"
"""Without it, an old denied lint in one crate hides a new compile error in its dependents."""

_INSTALL = "install Rust, or run `rustup toolchain install` in the project"
_FETCH_REASONS = {
    r"--locked was passed": "Cargo.lock does not match the manifests; run `cargo fetch`",
    r"offline mode|--offline was specified": "a dependency is not downloaded; run `cargo fetch`",
}
_FOREIGN_WORKSPACE = re.compile(r"believes it's in a workspace.*?^workspace: ([^\n]+)", re.S | re.M)


def _plan(path: str, workspace: Workspace) -> Plan | None:
    manifest = workspace.nearest(path, cargo_workspace.MANIFEST)
    # Any file among the sources may be read with `include_str!`.
    in_sources = manifest and (workspace.root / path).is_relative_to(manifest.parent / "src")
    if manifest is None or not (in_sources or path.endswith((*languages.RUST, *_CONFIGS))):
        return None
    folder = cargo_workspace.root(manifest, workspace).parent
    program = workspace.find_tool("cargo", path, hint=_INSTALL, allow_bundled=False)
    configs = tuple(folder / name for name in _CONFIGS)
    return Plan(program, env=cargo_workspace.NO_DOWNLOAD, folder=folder, configs=configs)


def _inspect(
    tree: Tree, plan: Plan, context: RunContext
) -> Iterator[Finding | Problem | Uncompiled]:
    assert plan.folder
    if not (plan.folder / cargo_workspace.MANIFEST).exists():
        if tree.is_trial:
            raise UnavailableError("there is no crate to try it on")
        return
    if not (plan.folder / "Cargo.lock").exists():
        missing = (plan.folder / "Cargo.lock").relative_to(tree.root)
        raise NotInstalledError(f"there is no {missing}; run `cargo generate-lockfile`")

    # With CI's command line, a warning in a target that CI does not lint must not block.
    settings = context.settings.of("cargo")
    is_as_in_ci = settings.opted_in and settings.args
    completed, listing = _build(() if is_as_in_ci else _EVERYTHING, tree, plan, context)
    rows = clippy_output.rows_of(completed)
    if not any(row["reason"] == "build-finished" for row in rows):
        raise _skip_reason(completed, tree) or completed.failure()
    completed.expect({0, 101})
    messages = (row for row in rows if row["reason"] == "compiler-message")
    if tree.is_retry and is_as_in_ci:
        messages = (row for row in messages if row["message"]["level"].startswith("error"))
    findings = clippy_output.findings(messages, listing, tree, plan.folder, context)
    if completed.status and not any(finding.is_parse_error for finding in findings):
        # For example, a build script failed. The output before the first error is only progress.
        start = max(0, completed.stderr.find(b"error: "))
        raise replace(completed, stderr=completed.stderr[start:]).failure()
    yield from findings
    if tree.changes and not completed.status:
        yield from _left_out(rows, tree, context)
        yield from uncompiled.find(rows, tree, plan, context)


def _build(
    targets: tuple[str, ...], tree: Tree, plan: Plan, context: RunContext
) -> tuple[Completed, str]:
    """Run clippy or else `cargo check`. Return its output, and the list of its lints."""
    # Never the user's `target`, even for the work tree: it may be unignored or locked by a build,
    # and our flags would make their next `cargo clippy` start over.
    env = dict(plan.env) | project_env.cargo_target(tree)
    bare = replace(plan, args=(), env=tuple(env.items()))
    if listing := _lint_listing("clippy-driver", bare, context):
        args = plan.args if "--" in plan.args else (*plan.args, "--")
        build, args = replace(bare, args=("clippy",)), (*args, _CAP)
    else:
        listing = _lint_listing("rustc", bare, context)
        wrapper = ("RUSTC_WORKSPACE_WRAPPER", str(_capping_wrapper(tree)))
        args = plan.args[: plan.args.index("--")] if "--" in plan.args else plan.args
        build = replace(bare, args=("check",), env=(*bare.env, wrapper))
    with shared_build.acquire("check", bare, plan.args, tree, context) as shared:
        _clean_restored_crates(tree, replace(bare, args=("clean", *shared)), context)
        return context.run(build, *shared, *_OPTIONS, *targets, *args), listing


def _left_out(rows: list[dict[str, Any]], tree: Tree, context: RunContext) -> Iterator[Problem]:
    """Name each touched crate that a complete build did not include."""
    built = {os.path.realpath(row["manifest_path"]) for row in rows if "manifest_path" in row}
    manifests = {context.nearest(path, cargo_workspace.MANIFEST) for path in tree.touched}
    for manifest in sorted(filter(None, manifests)):
        is_crate = context.files.toml(manifest, "package") is not None
        if is_crate and os.path.realpath(tree.locate(manifest)) not in built:
            crate = manifest.relative_to(tree.live)
            reason = f"{crate} was not checked; add it to the workspace's `members` or `exclude`"
            yield Problem(reason, Status.SKIPPED)


def _lint_listing(compiler: str, plan: Plan, context: RunContext) -> str:
    """List every lint with its default level. Return "" if `compiler` is not installed."""
    try:
        program = context.find_tool(compiler, "", hint=_INSTALL, allow_bundled=False)
    except UnavailableError:
        return ""
    completed = context.run(replace(plan, program=program), "-W", "help")
    return "" if completed.status else completed.output_text


def _capping_wrapper(tree: Tree) -> Path:
    """Write a script that adds `_CAP`: `cargo check` forwards no flags; RUSTFLAGS is the user's."""
    wrapper = tree.cache / "cap-lints"
    if not wrapper.exists():
        safe_write.replace(
            wrapper, f'#!/bin/sh\nexec "$@" {_CAP}\n'.encode(), expected=None, mode=0o700
        )
    return wrapper


def _clean_restored_crates(tree: Tree, clean: Plan, context: RunContext) -> None:
    """Clean each crate into which `mv` put an older file, since cargo would miss that change."""
    last_run = tree.cache / f"ran-{digest(str(clean.folder))}"
    since = last_run.stat().st_mtime if last_run.exists() else 0
    for path in tree.touched:
        manifest = context.nearest(path, cargo_workspace.MANIFEST)
        crate = manifest and cargo_workspace.crate_name(manifest, context)
        if crate and os.path.isfile(tree.root / path):
            times = os.stat(tree.root / path)
            if times.st_mtime < since < times.st_ctime:
                context.run(clean, "--offline", "--locked", f"--package={crate}")
    last_run.touch()


def _skip_reason(completed: Completed, tree: Tree) -> UnavailableError | None:
    foreign = _FOREIGN_WORKSPACE.search(completed.error_text)
    if foreign and not Path(foreign[1]).is_relative_to(tree.root):
        return UnsupportedError(
            f"cargo takes a crate for part of {foreign[1]}, outside this work tree; "
            "add an empty [workspace] table to the crate's Cargo.toml"
        )
    if re.search(cargo_workspace.EMPTY_PROXY, completed.error_text):
        return UnavailableError(f"cargo is not available: {_INSTALL}")
    for pattern, reason in _FETCH_REASONS.items():
        if re.search(pattern, completed.error_text):
            return NotInstalledError(reason)
    return None


ORACLE = TreeOracle(
    name="cargo",
    plan=_plan,
    inspect=_inspect,
    sources=languages.RUST,
    embeds=("",),
)
