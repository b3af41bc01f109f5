"""Starts a project's Python with one of our probes, and reads what the probe wrote."""

import json
import os
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from oracles.checks.python import environments, import_graph
from oracles.checks.testing.runner import PROBES, Failure, Job, Report, Units


def run(job: Job, args: Sequence[str], units: Units, fine: Collection[int]) -> Report:
    python = environments.find(job.tree.live / job.suite.folder, job.context).python
    order = job.tree.cache / "order.json"
    keep = None if units is None else [str(job.tree.root / unit) for unit in units]
    request = {"keep": keep, "results": str(job.report_file), "root": str(job.tree.root)}
    order.write_text(json.dumps(request))
    search_path = [job.variable("PYTHONPATH"), *_shadowed_roots(python, job), str(PROBES)]
    env = {
        "ORACLES_TESTS": str(order),
        "PYTHONPATH": os.pathsep.join(filter(None, search_path)),
        "PATH": os.pathsep.join([str(python.parent), job.variable("PATH")]),
    }
    completed, text = job.run_for_report(python, args, env)
    report = Report()
    for row in map(json.loads, text.split("\n")[:-1]):
        if row["outcome"] == "failed":
            report.failures.append(_failure(row, job))
        elif row["outcome"] in ("passed", "skipped"):
            unit = job.path_of(row["file"])
            report.count(unit, row["name"], has_passed=row["outcome"] == "passed")
    return job.report(report, completed, fine)


def _shadowed_roots(python: Path, job: Job) -> Iterator[str]:
    """Yield the source folder of each package that is installed as a copy, which would be stale."""
    paths = [path for path in job.files if path.endswith("/__init__.py")]
    tops = {top for top in import_graph.top_packages(paths).values() if top.parent.name == "src"}
    for top in sorted(tops):
        sites = environments.site_packages(python)
        if any((site / top.name / "__init__.py").exists() for site in sites):
            yield str(job.tree.root / top.parent)


def _failure(row: dict[str, Any], job: Job) -> Failure:
    frames = job.frames(row["traceback"])
    unit = job.path_of(row["file"])
    if row["name"]:
        own = [frame for frame in frames if frame[0] == unit]
        path, line = (own or frames or [(unit, row.get("line", 1))])[-1]
    else:
        path, line = (frames or [(unit, 1)])[-1]
        unit = unit or (frames[0][0] if frames else "")
    return Failure(unit, row["name"], row["message"], path, line, row.get("in_setup", False))
