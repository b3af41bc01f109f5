"""Runs the sections side by side. One that fails or hangs becomes a problem of its own."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from oracles.bridge import pool
from oracles.checks.project import Project
from oracles.cli.doctor import configuration, roster, samples, servers, state
from oracles.engine import tasks, workspace
from oracles.host.installation import audit, proof, setup
from oracles.report.checkup import Mark, Row, Section, problem
from oracles.state import log
from oracles.state.ledger import Ledger
from oracles.system import git
from oracles.system.deadline import Deadline

_PROJECT_SECONDS = 90
_GRACE_SECONDS = 10

_Work = Callable[[], Iterable[Row]]


def examine(cwd: Path, env: Mapping[str, str]) -> Generator[Section, None, None]:
    found = setup.read(git.work_tree(cwd) or cwd, env)
    env = found.env
    yield Section("installation", "Installation", _rows(partial(audit.audit, found), env))

    # Before anything of this run can be logged.
    upkeep = _rows(partial(state.examine, workspace.root_of(cwd, cwd), env), env)
    deadline = Deadline().within(_PROJECT_SECONDS)
    project = replace(workspace.open_project(cwd, cwd, env, needs_trust=True), deadline=deadline)
    with closing(Ledger("", env)) as ledger:
        # Asking would make a ledger where there is none.
        if state.exists(env):
            project = replace(project, is_agents_program=ledger.is_agents_program)
        try:
            started = [
                (key, title, tasks.start(partial(_rows, work, env)))
                for key, title, work in _about(project, found)
            ]
            # In this thread, so that its daemon is stopped even after Ctrl-C.
            rows = _rows(partial(proof.prove, found), env)
            yield Section("proof", "Proof: planted in a temporary repository", rows)
            for key, title, future in started:
                yield Section(key, title, _awaited(future, deadline))
        finally:
            deadline.abandoned.set()
            pool.stop_all()
    yield Section("state", "State", upkeep)


def _about(project: Project, found: setup.Setup) -> Iterator[tuple[str, str, _Work]]:
    """The key, the title and the work of each section about the project."""
    yield "config", "Config", partial(configuration.examine, project)
    if workspace.marked_root(project.root) is None:
        # It may be the home folder, which is too large to look through.
        row = Row(Mark.OFF, "project", f"{project.root} is in no project, so no files were tried")
        yield "oracles", "Oracles", lambda: [row]
    else:
        files = tasks.start(partial(samples.take, project))
        title = f"Oracles in {project.root}"
        yield "oracles", title, lambda: roster.examine(project, files.result())
        yield "servers", "Language servers", lambda: servers.examine(project, files.result(), found)


def _rows(work: _Work, env: Mapping[str, str]) -> list[Row]:
    rows: list[Row] = []
    try:
        rows.extend(work())
    except OSError as error:
        rows.append(problem("unfinished", str(error), "see that this place can be used"))
    except Exception as error:
        rows.append(problem("unfinished", log.explained(error, env), "mend that, and try again"))
    return rows


def _awaited(future: Future[list[Row]], deadline: Deadline) -> list[Row]:
    try:
        return future.result(deadline.remaining + _GRACE_SECONDS)
    except TimeoutError:
        cure = "try again; `oracles check` and `oracles lsp status` show what is slow"
        return [problem("unfinished", f"no answer within {_PROJECT_SECONDS} s", cure)]
