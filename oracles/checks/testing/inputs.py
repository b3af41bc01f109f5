"""Decides which changed files are inputs of a suite, and so which of its tests must run."""

import os
import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from oracles.checks.testing import python_reach
from oracles.checks.testing.runner import Job, Units
from oracles.checks.testing.runners import RUNNERS
from oracles.checks.testing.suite import Suite
from oracles.core import globs

_UNLIKELY = (
    *("/*.{md,rst}", "/{doc,docs}/**/*.{md,mdx,rst}", "{README,CHANGELOG,CLAUDE,AGENT,AGENTS}.md"),
    *("/LICENSE*", "/.{github,gitlab,vscode,claude,oracles}/**", "/.gitlab-ci.yml"),
    *("/.gitignore", "/.editorconfig", "/.pre-commit-config.yaml", "/oracles.toml"),
)
"""Files that tests seldom read. They count only if the code names them."""
_FIXTURES = {"test", "tests", "testdata", "fixtures", "__fixtures__", "__tests__", "templates"}


def reached(job: Job, suites: Sequence[Suite]) -> Units:
    """Return the units to run: none if no input changed, and all if imports cannot tell."""
    if job.context.from_scratch:
        return None
    runner = RUNNERS[job.suite.runner]
    sources = []
    for path in job.tree.touched:
        if path.endswith(runner.SOURCES):
            sources.append(path)
        elif _is_input(path, job, suites):
            return None
    if not all((job.tree.root / path).exists() for path in sources):
        return None
    return runner.select(job, sources) if sources else frozenset()


def _is_input(path: str, job: Job, suites: Sequence[Suite]) -> bool:
    file = PurePosixPath(path)
    if any(_owns(other, file, job.suite) for other in suites):
        return _is_named(re.escape(file.name), job)
    if not globs.matches(path, _UNLIKELY) or not _FIXTURES.isdisjoint(file.parts):
        return True
    configs = (job.text(os.path.join(job.suite.folder, name)) for name in python_reach.CONFIGS)
    if re.search(r"doctest|markdown-docs|codeblocks", " ".join([*job.suite.args, *configs])):
        return True
    names = [re.escape(file.name), rf"[\"']{re.escape(file.parts[0])}[\"'/]"]
    names += [rf"[\"'*]{re.escape(file.suffix)}[\"']"] if file.suffix else []
    return _is_named("|".join(names), job)


def _owns(other: Suite, file: PurePosixPath, suite: Suite) -> bool:
    """Return whether the file belongs to the `other` suite rather than to `suite`."""
    if not file.is_relative_to(other.folder):
        return False
    if file.name.endswith(RUNNERS[other.runner].SOURCES):
        return True
    # A sibling in the same language may be a library that this suite uses, with its data.
    is_foreign = RUNNERS[other.runner].SOURCES != RUNNERS[suite.runner].SOURCES
    return is_foreign and not PurePosixPath(suite.folder).is_relative_to(other.folder)


def _is_named(pattern: str, job: Job) -> bool:
    sources = RUNNERS[job.suite.runner].SOURCES
    inside = (path for path in job.files if PurePosixPath(path).is_relative_to(job.suite.folder))
    # A `setup.py` reads the README to describe the package.
    code = (path for path in inside if path.endswith(sources) and not path.endswith("setup.py"))
    return any(re.search(pattern, job.text(path)) for path in code)
