"""Runs `go test`."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from oracles.checks import argv, go, graph
from oracles.checks.testing.runner import Failure, Job, Report, Units
from oracles.core import languages
from oracles.system.process import Completed

SOURCES = languages.GO

_FLAGS = "-json -v -cover -failfast -fullpath -update"
_VALUED = "-coverprofile -covermode -coverpkg -outputdir -o"
_KEPT_VALUED = (
    "-tags -run -skip -timeout -count -p -parallel -cpu -ldflags -gcflags -mod -modfile -vet "
    "-shuffle -bench -benchtime -exec"
)
_BUILD_OPTIONS = ("-tags", "-mod", "-modfile")
_LISTING = "-json=ImportPath,Dir,Imports,TestImports,XTestImports,Match,Standard"
_PLACE = re.compile(r"^\s*(?:Error Trace:\s*)?(\S[^:\n]*\.go):(\d+)", re.MULTILINE)
_NOISE = re.compile(
    r"^\s*(?:=== .*|--- .*|# .*|(?:FAIL|PASS)\b.*|Error Trace:.*|\S[^:\n]*\.go(?::\d+)+:)"
    r"|^goroutine \d+(?s:.*)",
    re.MULTILINE,
)


@dataclass(frozen=True)
class _Package:
    folder: str
    imports: list[str]
    test_imports: list[str]
    is_in_suite: bool


def select(job: Job, changed: Sequence[str]) -> Units:
    packages = _packages(job)
    by_folder = {package.folder: name for name, package in packages.items()}
    folders = {path: os.path.dirname(path) or "." for path in changed}
    if not by_folder.keys() >= set(folders.values()):
        return None
    code = {by_folder[folders[path]] for path in changed if not path.endswith("_test.go")}
    users = graph.importers({name: package.imports for name, package in packages.items()})
    reached = graph.reach(code, users)
    # A test that starts programs may build any package.
    used = reached | {"os/exec"} if code else reached
    return frozenset(
        package.folder
        for name, package in packages.items()
        if package.is_in_suite
        if name in reached or package.folder in folders.values() or used & {*package.test_imports}
    )


def run(job: Job, units: Units) -> Report:
    before, patterns, after = _arguments(job)
    if units is not None:
        known = {package.folder for package in _packages(job).values() if package.is_in_suite}
        patterns = [str(job.tree.root / unit) for unit in sorted(units & known if known else units)]
        if not patterns:
            return Report()
    completed = _go(job, "test", "-json", *before, *patterns, *after)
    events = [json.loads(line) for line in completed.output_text.split("\n") if line[:1] == "{"]
    folders = {name: package.folder for name, package in _packages(job).items()}
    report = Report(list(_failures(events, folders, completed.error_text, job)))
    for event in events:
        if event["Action"] in ("pass", "skip") and "Test" in event:
            unit = folders.get(event["Package"], "")
            report.count(unit, event["Test"], has_passed=event["Action"] == "pass")
    return job.report(report, completed)


def command(job: Job, failure: Failure) -> list[str]:
    if not failure.unit:
        return ["go", "test", "./..."]
    only = ["-run", failure.name.partition("/")[0]] if failure.name else []
    return ["go", "test", *only, os.path.join(".", *job.arguments_for(failure.unit))]


def _go(job: Job, *args: str) -> Completed:
    completed = job.run(job.tool("go", "install Go"), args, dict(go.OFFLINE))
    go.require_installed(completed.error_text if completed.status else "")
    return completed


def _arguments(job: Job) -> tuple[list[str], list[str], list[str]]:
    """Split the arguments into the package patterns, and the options before and after them."""
    args = [re.sub(r"^--(?=\w)", "-", arg) for arg in job.suite.args]
    before, rest = argv.leading(argv.without(args, _FLAGS, _VALUED), _KEPT_VALUED.split())
    end = next((index for index, arg in enumerate(rest) if arg.startswith("-")), len(rest))
    return before, rest[:end], rest[end:]


def _packages(job: Job) -> dict[str, _Package]:
    """List the project's packages that the suite is built from, by import path."""

    def compute() -> dict[str, _Package]:
        before, patterns, after = _arguments(job)
        given = [*before, *after]
        build = [f"{name}={v}" for name in _BUILD_OPTIONS for v in argv.values(given, name)]
        listing = _go(job, "list", "-e", "-deps", "-test", _LISTING, *build, *patterns).output_text
        packages = {}
        for row in map(json.loads, re.findall(r"(?ms)^\{$.*?^\}$", listing)):
            folder = job.tree.relative(row.get("Dir", "/"), job.folder)
            if folder and not row["ImportPath"].endswith(("]", ".test")):
                tests = [*row.get("TestImports", ()), *row.get("XTestImports", ())]
                package = _Package(folder, row.get("Imports", []), tests, "Match" in row)
                packages[row["ImportPath"]] = package
        return packages

    return job.context.files.memo(("go packages", job.tree.root, job.suite), compute)


def _failures(
    events: list[dict[str, Any]], folders: dict[str, str], stderr: str, job: Job
) -> Iterator[Failure]:
    output: defaultdict[tuple[str, str], str] = defaultdict(str)
    failed = {}
    for event in events:
        key = event.get("Package") or event.get("ImportPath", ""), event.get("Test", "")
        output[key] += event.get("Output", "")
        # A test that a timeout or an exit ends has no result of its own.
        if event["Action"] in ("fail", "run"):
            failed[key] = event
        elif event["Action"] in ("pass", "skip"):
            failed.pop(key, None)
    for (package, test), event in failed.items():
        prefix = f"{test}/" if test else ""
        if any(p == package and t != test and t.startswith(prefix) for p, t in failed):
            continue
        unit, text = folders.get(package, ""), output[package, test]
        if not test:
            text = output[event.get("FailedBuild", ""), ""] or stderr + text
        elif not _NOISE.sub("", text).strip():
            text += output[package, test.partition("/")[0]] + output[package, ""]
        # The compiler's paths start at the suite's folder, and a test's at its package.
        base = job.tree.root / unit if test else job.folder
        found = [(job.path_of(str(base / file)), int(line)) for file, line in _PLACE.findall(text)]
        places = sorted((p for p in found if p[0]), key=lambda p: not p[0].endswith("_test.go"))
        yield Failure(unit, test, _NOISE.sub("", text), *(places[0] if places else ("", 1)))
