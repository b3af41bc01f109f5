"""Reports where the config comes from, its errors, and the keys that need trust."""

import os
from collections.abc import Iterator

from oracles.adopt import news
from oracles.checks.context import RunContext
from oracles.config.loader import FILE_NAME
from oracles.doctor import document_rows
from oracles.engine import project_loader
from oracles.report.doctor_report import Level, Row, problem
from oracles.system import dirs

_TRUST = "read the project's config, then run `oracles trust` at a terminal"


def examine(workspace: RunContext) -> Iterator[Row]:
    settings = workspace.settings
    for mistake in settings.problems:
        yield problem("config", mistake, "fix it; until then, hooks go on without it")
    if not settings.problems:
        project, pyproject = workspace.root / FILE_NAME, workspace.root / "pyproject.toml"
        in_pyproject = workspace.files.toml(pyproject, "tool", "oracles") is not None
        if in_pyproject and not os.path.exists(project):
            project = pyproject
        files = tuple(filter(os.path.exists, (dirs.config(workspace.env) / FILE_NAME, project)))
        detail = "valid" if files else "there is none, and none is needed"
        yield Row(Level.OK, "config", detail, configs=files)
    if settings.untrusted:
        detail = f"hooks leave out {', '.join(settings.untrusted)}, which you have not trusted"
        yield problem("trust", detail, _TRUST)
    elif not settings.may_run_project_code:
        detail = 'with project_tools = "trusted", hooks run none of this project\'s own tools'
        yield Row(Level.NOTE, "trust", detail, _TRUST)
    # Outside a project, the root may be the home folder, which is too large to look through.
    if project_loader.marked_root(workspace.root):
        yield from document_rows.examine(workspace)
    if notice := news.stamp(workspace) and news.notice(workspace):
        yield Row(
            Level.NOTE, "init", notice.text, "`oracles init --dry-run` shows what it would do"
        )
