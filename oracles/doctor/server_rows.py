"""Reports the health of the language servers, and the programs missing from the host's PATH."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from oracles.checks.context import RunContext
from oracles.checks.lsp import lsp_oracle, select_server
from oracles.checks.workspace import Workspace
from oracles.core.errors import UnavailableError
from oracles.doctor.oracle_rows import Samples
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
    paths = files.representative
    seconds = context.settings.of(lsp_oracle.NAME).timeout_s or _HANDSHAKE_SECONDS
    used = _used_by_hooks(paths, context)
    query_context = QueryContext(replace(context, deadline=context.deadline.within(seconds)))
    servers = health.survey(query_context, paths)
    launches = {(slot.launch.kind.name, slot.launch.root): slot.launch for slot in pool.slots()}
    for server in servers:
        launch = launches.get((server.name, server.root)) if server.root else None
        yield _row(server, launch, server.name in used, context)
    if not servers:
        yield Row(Level.OFF, "servers", "no file here needs one")

    names = [name for path in paths for name in _NEEDED_FOR.get(Path(path).suffix, ())]
    names += [Path(launch.kind.command[0]).name for launch in launches.values()]
    for name in dict.fromkeys(names):
        if row := _off_path(name, context, setup):
            yield row


def _used_by_hooks(paths: list[str], context: RunContext) -> set[str]:
    used: set[str] = set()
    oracle = context.settings.of(lsp_oracle.NAME)
    if not oracle.enabled or oracle.command:
        return used
    for path in paths:
        with suppress(UnavailableError):
            if launch := select_server.for_edits(path, context):
                used.add(launch.kind.name)
    return used


def _row(server: Health, launch: Launch | None, is_used: bool, workspace: Workspace) -> Row:
    if launch is None:
        # If the config asks for this server, the `lsp` oracle's row reports it as missing.
        return Row(Level.OFF, server.name, server.reason)
    folder = launch.root.relative_to(workspace.root)
    where = f" in {folder}" if folder.parts else ""
    programs = (Path(launch.command[0]),)
    if not server.has_failed:
        use = "checks edits" if is_used else "for questions only"
        if is_used and select_server.is_attended_only(launch.kind, workspace):
            use += f", but not a headless agent's, which wait for {launch.kind.compiler} at Stop"
        return Row(Level.OK, server.name, f"answers{where}, {use}", programs=programs)

    is_slow = server.state is State.LOADING and launch.kind.heavy
    # rustup installs a proxy on every machine, whether or not anyone wants the server.
    is_stub = server.state is State.BROKEN and launch.is_rustup_proxy
    harmless = not is_used or is_slow or (is_stub and server.name not in workspace.settings.servers)
    hint = f"{launch.kind.hint}; or set `enabled = false` under [lsp.{server.name}]"
    level = Level.NOTE if harmless else Level.PROBLEM
    return Row(level, server.name, f"{server.state}{where}: {server.reason}", hint, programs)


def _off_path(name: str, workspace: Workspace, setup: Installation) -> Row | None:
    """Report a program missing from the host's PATH. Hooks repair theirs, but plugins cannot."""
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
