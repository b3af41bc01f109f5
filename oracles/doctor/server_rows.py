"""The language servers' health, and what the host's own PATH lacks."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from oracles.checks.context import RunContext
from oracles.checks.lsp import lsp_oracle, select_server
from oracles.checks.workspace import Workspace
from oracles.core.errors import UnavailableError
from oracles.doctor.samples import Samples
from oracles.hosts.base import Installation
from oracles.lsp import pool
from oracles.lsp.servers import Launch
from oracles.queries import health
from oracles.queries.health import Health, State
from oracles.queries.query_context import QueryContext
from oracles.report.doctor_report import Level, Row, problem
from oracles.system import executables

_HANDSHAKE_SECONDS = 60
_NEEDED_FOR = {".rs": ("rust-analyzer", "cargo"), ".go": ("gopls", "go")}


def examine(context: RunContext, files: Samples, setup: Installation) -> Iterator[Row]:
    seconds = context.settings.of(lsp_oracle.NAME).timeout_s or _HANDSHAKE_SECONDS
    used = _used_by_hooks(files.few, context)
    inquiry = QueryContext(replace(context, deadline=context.deadline.within(seconds)))
    surveyed = health.survey(inquiry, files.few)
    launches = {(each.launch.kind.name, each.launch.root): each.launch for each in pool.slots()}
    for each in surveyed:
        launch = launches.get((each.name, each.root)) if each.root else None
        yield _row(each, launch, each.name in used, context)
    if not surveyed:
        yield Row(Level.OFF, "servers", "no file here needs one")

    names = [name for path in files.few for name in _NEEDED_FOR.get(Path(path).suffix, ())]
    names += [Path(each.kind.command[0]).name for each in launches.values()]
    yield from filter(None, (_off_path(name, context, setup) for name in dict.fromkeys(names)))


def _used_by_hooks(paths: list[str], context: RunContext) -> set[str]:
    used: set[str] = set()
    oracle = context.settings.of(lsp_oracle.NAME)
    for path in paths if oracle.enabled and not oracle.command else ():
        with suppress(UnavailableError):
            if launch := select_server.for_edits(path, context):
                used.add(launch.kind.name)
    return used


def _row(found: Health, launch: Launch | None, is_used: bool, workspace: Workspace) -> Row:
    if launch is None:
        # One that the config asks for is missed by the `lsp` oracle.
        return Row(Level.OFF, found.name, found.reason)
    where = (
        "" if launch.root == workspace.root else f" in {launch.root.relative_to(workspace.root)}"
    )
    programs = (Path(launch.command[0]),)
    if not found.has_failed:
        use = "checks edits" if is_used else "for questions only"
        return Row(Level.OK, found.name, f"answers{where}, {use}", programs=programs)

    is_excused = (
        not is_used
        or (found.state is State.LOADING and launch.kind.heavy)
        # rustup has a proxy for it on every machine, whether or not anyone wants the server.
        or (
            found.state is State.BROKEN
            and launch.is_rustup_proxy
            and found.name not in workspace.settings.servers
        )
    )
    hint = f"{launch.kind.hint}; or set `enabled = false` under [lsp.{found.name}]"
    mark = Level.NOTE if is_excused else Level.PROBLEM
    return Row(mark, found.name, f"{found.state}{where}: {found.reason}", hint, programs)


def _off_path(name: str, workspace: Workspace, setup: Installation) -> Row | None:
    """Hooks repair their PATH. What else the host starts has to do with its own."""
    if executables.on_path(name, {"PATH": setup.host_path}):
        return None
    program, plugin = executables.on_path(name, workspace.env), setup.plugin_that_starts(name)
    detail = f"{name} is not on {setup.host}'s own PATH"
    hint = f"put {program.parent if program else 'it'} on the PATH that {setup.host} starts with"
    if plugin:
        return problem("PATH", f"{detail}, so its plugin {plugin} cannot work", hint)
    if program is None or program.is_relative_to(workspace.root):
        return None
    return Row(Level.NOTE, "PATH", f"{detail}; we find it, but other plugins will not", hint)
