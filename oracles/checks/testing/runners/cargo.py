"""Runs `cargo test`, and reads its text: stable Rust has no other report."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from oracles.checks import argv, graph, project_env
from oracles.checks.rust import cargo_workspace, clippy_output, shared_build
from oracles.checks.testing.runner import Failure, Job, Report, Units
from oracles.checks.tools import Plan
from oracles.core import languages
from oracles.system.process import Completed

SOURCES = languages.RUST

_FLAGS = "--offline --locked --frozen --no-fail-fast --verbose -v -vv --quiet -q"
_VALUED = "--message-format --color --target-dir"
_HARNESS_FLAGS = "--nocapture --no-capture --show-output --quiet -q"
_ENV = {
    **dict(cargo_workspace.NO_DOWNLOAD),
    "CI": "true",
    "INSTA_UPDATE": "no",
    "RUST_BACKTRACE": "0",
}
_START = re.compile(r"^\s+Running (?:unittests )?(.+?) \((.+)\)$", re.MULTILINE)
_RESULT = re.compile(r"^test (.+?)(?: - should panic)? \.\.\. (ok|FAILED|ignored)", re.MULTILINE)
_PANIC = re.compile(r"^.*panicked at (.+?):(\d+):\d+:\n((?s:.*))", re.MULTILINE)
_DOCTEST = re.compile(r"(.+?) - .*?( ?\(line (\d+)\))")


def select(job: Job, changed: Sequence[str]) -> Units:
    crates = _crates(job)
    owners = [_owner(path, list(crates)) for path in changed]
    if not _can_narrow(job) or None in owners:
        return None
    imports = {
        folder: [_folder(used["path"], job) for used in crate["dependencies"] if "path" in used]
        for folder, crate in crates.items()
    }
    return graph.reach(filter(None, owners), graph.importers(imports))


def run(job: Job, units: Units) -> Report:
    args, harness = _arguments(job)
    if units is not None and _can_narrow(job):
        if not (units & _crates(job).keys()):
            return Report()
        others = (crate["name"] for folder, crate in _crates(job).items() if folder not in units)
        args += [f"--exclude={name}" for name in others]
    own = ("--offline", "--no-fail-fast", "--message-format=json", "--color=never")
    with _shared_build(job, args) as shared:
        completed = _cargo(job, "test", *shared, *own, *args, "--", *harness)
    rows = clippy_output.rows_of(completed)
    if errors := list(_compile_errors(rows, job)):
        return Report(errors)
    has_crashed = "process didn't exit successfully" in completed.error_text
    return job.report(_results(completed, rows, job), completed, has_crashed=has_crashed)


def command(job: Job, failure: Failure) -> list[str]:
    crate = _crates(job).get(failure.unit)
    target, _, name = failure.name.partition(" ")
    only = ["--doc"] if target == "doctest" else name.split()[:1]
    return ["cargo", "test", *(["-p", crate["name"]] if crate else []), *only]


def _cargo(job: Job, *args: str) -> Completed:
    env = _ENV | project_env.cargo_target(job.tree)
    return job.run(job.tool("cargo", "install Rust"), args, env)


def _shared_build(job: Job, args: list[str]) -> AbstractContextManager[tuple[str, ...]]:
    root = _metadata(job).get("workspace_root")
    if not root:
        return nullcontext(())
    env = (*job.suite.env, *_ENV.items())
    cargo = Plan(job.tool("cargo", "install Rust"), env=env, folder=Path(root))
    # The workspace's root already follows this option.
    others = argv.without(args, valued="--manifest-path")
    return shared_build.acquire("test", cargo, others, job.tree, job.context)


def _arguments(job: Job) -> tuple[list[str], list[str]]:
    """Return the arguments for cargo, and those for the test programs."""
    args = list(job.suite.args)
    end = args.index("--") if "--" in args else len(args)
    harness = argv.without(args[end + 1 :], _HARNESS_FLAGS, "--format --color")
    return argv.without(args[:end], _FLAGS, _VALUED), harness


def _can_narrow(job: Job) -> bool:
    """Return whether leaving crates out is possible, and keeps the named features and targets."""
    args, _ = _arguments(job)
    names = argv.values(args, "--features -F --test --bin --example --package -p")
    return not names and not {"--workspace", "--all"}.isdisjoint(args)


def _metadata(job: Job) -> dict[str, Any]:
    def compute() -> dict[str, Any]:
        manifests = argv.values(job.suite.args, "--manifest-path")
        args = [f"--manifest-path={manifest}" for manifest in manifests]
        completed = _cargo(job, "metadata", "--offline", "--no-deps", "--format-version=1", *args)
        return {} if completed.status else dict(json.loads(completed.stdout))

    return job.context.files.memo(("cargo metadata", job.tree.root, job.suite), compute)


def _crates(job: Job) -> dict[str, dict[str, Any]]:
    crates = _metadata(job).get("packages", ())
    return {_folder(os.path.dirname(crate["manifest_path"]), job): crate for crate in crates}


def _folder(path: str, job: Job) -> str:
    return job.tree.relative(path, job.folder) or ""


def _owner(path: str, folders: list[str]) -> str | None:
    return max((f for f in folders if Path(path).is_relative_to(f)), key=len, default=None)


def _path(reported: str, job: Job) -> str:
    return job.path_of(os.path.join(_metadata(job).get("workspace_root", ""), reported))


def _compile_errors(rows: list[dict[str, Any]], job: Job) -> Iterator[Failure]:
    for row in rows:
        message = row.get("message", {})
        if message.get("level") == "error" and message["spans"]:
            span = next((s for s in message["spans"] if s["is_primary"]), message["spans"][0])
            text = ": ".join(filter(None, [message["message"], span["label"]]))
            # It stops the tests of every crate, and not only of its own.
            yield Failure("", "", text, _path(span["file_name"], job), span["line_start"])


def _results(completed: Completed, rows: list[dict[str, Any]], job: Job) -> Report:
    """Pair the programs that cargo announces on stderr with the results on stdout."""
    built = {os.path.basename(row["executable"]): row for row in rows if row.get("executable")}
    custom = set(_without_harness(job))
    programs = []
    for source, program in _START.findall(completed.error_text):
        row = built.get(os.path.basename(program))
        if row and row["target"]["name"] not in custom:
            programs.append((_folder(os.path.dirname(row["manifest_path"]), job), source))
    report = Report()
    sections = re.split(r"(?m)^running \d+ tests?$", completed.output_text)[1:]
    for index, section in enumerate(sections):
        # The doctests come last.
        unit, target = programs[index] if index < len(programs) else ("", "doctest")
        for name, outcome in _RESULT.findall(section):
            if doctest := _DOCTEST.match(name):
                unit = _owner(_path(doctest[1], job), list(_crates(job))) or ""
            # A doctest's name holds its line, which any edit above it moves.
            label = f"{target} {name.replace(doctest[2], '') if doctest else name}"
            if outcome == "FAILED":
                report.failures.append(_failure(unit, label, name, section, job))
            else:
                report.count(unit, label, has_passed=outcome == "ok")
    return report


def _without_harness(job: Job) -> Iterator[str]:
    """Yield the names of the targets whose output is their own."""
    for crate in _crates(job).values():
        manifest = job.context.files.table(Path(crate["manifest_path"]))
        for kind in ("test", "bench", "example"):
            yield from (t["name"] for t in manifest.get(kind, ()) if t.get("harness") is False)


def _failure(unit: str, label: str, name: str, section: str, job: Job) -> Failure:
    block = (
        rf"(?ms)^---- {re.escape(name)} stdout ----\n(.*?)(?=^---- |^failures:$|^note: run with)"
    )
    text = "".join(re.findall(block, section)[:1])
    path, line = job.path_of(str(job.tree.root / unit / label.partition(" ")[0])), 1
    if panic := _PANIC.search(text):
        text = panic[3]
        if _path(panic[1], job):
            path, line = _path(panic[1], job), int(panic[2])
    if doctest := _DOCTEST.match(name):
        path, line = _path(doctest[1], job), int(doctest[3])
    return Failure(unit, label, text, path, line)
