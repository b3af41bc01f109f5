"""Runs doctor's sections in parallel. A section that fails or hangs is reported as a problem."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path

from oracles.checks.context import RunContext
from oracles.doctor import config_rows, oracle_rows, server_rows, source_rows, state_rows
from oracles.engine import project_loader
from oracles.git import repo
from oracles.hosts import registry
from oracles.hosts.base import Host, Installation
from oracles.lsp import pool
from oracles.report.doctor_report import Level, Row, Section, problem
from oracles.state import error_log
from oracles.system import threads
from oracles.system.deadline import Deadline

_PROJECT_SECONDS = 90
_GRACE_SECONDS = 10

_Work = Callable[[], Iterable[Row]]


def examine(cwd: Path, env: Mapping[str, str]) -> Generator[Section, None, None]:
    root = repo.work_tree(cwd) or cwd
    setups = {host: host.installer().installation(root, env) for host in registry.HOSTS}
    hooked = [host for host in setups if setups[host].has_hooks] or [registry.DEFAULT]
    setup = setups[hooked[0]]
    env = setup.hook_env
    rows = _rows(setup.audit, env) if hooked[0] is registry.DEFAULT else []
    rows += [
        _unhooked(host) for host in registry.seen_without_hooks(root, env) if host not in hooked
    ]
    if rows:
        yield Section("installation", "Installation", rows)

    # Read the state first, before this run can log anything.
    state = _rows(partial(state_rows.examine, project_loader.root_of(cwd, cwd), env), env)
    deadline = Deadline().within(_PROJECT_SECONDS)
    context = project_loader.open_project(cwd, cwd, env, registry.agent_caller(env))
    try:
        started = [
            (key, title, threads.start(partial(_rows, work, env)))
            for key, title, work in _project_sections(replace(context, deadline=deadline), setup)
        ]
        # In this thread, so that its daemon is stopped even after Ctrl-C.
        for host in hooked:
            yield _proof(host, setups[host])
        for key, title, future in started:
            yield Section(key, title, _wait(future, deadline))
    finally:
        deadline.abandoned.set()
        pool.stop_all()
    yield Section("state", "State", state)


def _unhooked(host: Host) -> Row:
    hint = f"run `oracles install --agent {host.KEY}`"
    return Row(Level.NOTE, host.KEY, f"{host.NAME} is here, but has no hooks of ours", hint)


def _proof(host: Host, setup: Installation) -> Section:
    """Prove one agent's hooks. Any but the default agent has its audit in the same section."""
    env, planted = setup.hook_env, "planted in a temporary repository"
    if host is registry.DEFAULT:
        return Section("proof", f"Proof: {planted}", _rows(setup.self_test, env))
    rows = _rows(setup.audit, env) + _rows(setup.self_test, env)
    return Section(host.KEY, f"{host.NAME}: its settings, and mistakes {planted}", rows)


def _project_sections(context: RunContext, setup: Installation) -> Iterator[tuple[str, str, _Work]]:
    """Yield the key, title and work of each section about the project."""
    yield "config", "Config", partial(config_rows.examine, context)
    if context.settings.sources or context.settings.team_database:
        yield "sources", "Sources", partial(source_rows.examine, context)
    if project_loader.marked_root(context.root) is None:
        # It may be the home folder, which is too large to look through.
        row = Row(Level.OFF, "project", f"{context.root} is in no project, so no files were tried")
        yield "oracles", "Oracles", lambda: [row]
        return
    files = threads.start(partial(oracle_rows.take_samples, context))
    title = f"Oracles in {context.root}"
    yield "oracles", title, lambda: oracle_rows.examine(context, files.result())
    yield "servers", "Language servers", lambda: server_rows.examine(context, files.result(), setup)


def _rows(work: _Work, env: Mapping[str, str]) -> list[Row]:
    rows: list[Row] = []
    try:
        rows.extend(work())
    except OSError as error:
        rows.append(problem("unfinished", str(error), "check that this path is usable"))
    except Exception as error:
        detail = error_log.describe(error, env)
        rows.append(problem("unfinished", detail, "fix that, and try again"))
    return rows


def _wait(future: Future[list[Row]], deadline: Deadline) -> list[Row]:
    try:
        return future.result(deadline.remaining + _GRACE_SECONDS)
    except TimeoutError:
        hint = "try again; `oracles check` and `oracles lsp status` show what is slow"
        return [problem("unfinished", f"no answer within {_PROJECT_SECONDS} s", hint)]
