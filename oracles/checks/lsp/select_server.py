"""Chooses the language server for a file, and works out how to start it."""

import contextlib
import json
import os
from dataclasses import replace
from functools import partial
from pathlib import Path

from oracles.checks import go
from oracles.checks.context import RunContext
from oracles.checks.javascript.typescript import tsc
from oracles.checks.python import environments, pyright, ty
from oracles.checks.rust import cargo, shared_build
from oracles.checks.workspace import Workspace
from oracles.config.settings import ServerSettings
from oracles.core.errors import UnavailableError
from oracles.core.finding import Finding
from oracles.lsp import servers
from oracles.lsp.servers import Launch, ServerSpec
from oracles.system import dirs

_COMPILER_ORACLES = (ty.ORACLE, pyright.ORACLE, tsc.ORACLE, cargo.ORACLE, go.VET)
_COMPILERS = {oracle.name: oracle for oracle in _COMPILER_ORACLES}


def for_questions(path: str, context: RunContext) -> Launch:
    """Pick the server of the project's own checker if it is installed, else any installed one."""
    specs = sorted(specs_for(path, context), key=lambda spec: not _is_wanted(spec, path, context))
    if not specs:
        suffix = Path(path).suffix or "such"
        hint = "add an [lsp.NAME] table with `command` and `extensions` to the config"
        raise UnavailableError(f"no language server is known for {suffix} files; {hint}")
    for spec in specs:
        with contextlib.suppress(UnavailableError):
            return launch(spec, path, context)
    return launch(specs[0], path, context)


def for_edits(path: str, context: RunContext) -> Launch | None:
    """Pick the server that checks edits, if any. Raise only if a requested one is missing."""
    for spec in specs_for(path, context):
        if not _is_wanted(spec, path, context):
            continue
        if _is_requested(spec, context):
            return launch(spec, path, context)
        if is_attended_only(spec, context) and not context.caller.is_attended:
            continue
        with contextlib.suppress(UnavailableError):
            found = launch(spec, path, context)
            if not spec.needs or (found.root / spec.needs).exists():
                return found
    return None


def is_attended_only(spec: ServerSpec, workspace: Workspace) -> bool:
    """Say whether the server leaves a headless agent's edits to its compiler."""
    return spec.heavy and not _is_requested(spec, workspace)


def is_compiled(path: str, context: RunContext) -> bool:
    """Check whether the compiler behind the file's server will check it at the end of the turn."""
    server = for_edits(path, context)
    name = server.kind.compiler if server else None
    if not name or name in context.skipped_oracles:
        return False
    settings = context.settings.of(name)
    if not settings.enabled or settings.command:
        return False
    with contextlib.suppress(UnavailableError):
        return _COMPILERS[name].plan(path, context) is not None
    return False


def compiler_mismatch(spec: ServerSpec, path: str, context: RunContext) -> str:
    """Say how the checker behind a server differs from the version that the project pins."""
    with contextlib.suppress(UnavailableError):
        if spec.compiler and (plan := _COMPILERS[spec.compiler].plan(path, context)):
            return plan.mismatch
    return ""


def is_certain(finding: Finding) -> bool:
    return any(compiler.is_certain(finding) for compiler in _COMPILERS.values())


def launch(spec: ServerSpec, path: str, workspace: Workspace) -> Launch:
    """Work out how to start a server. Raise `UnavailableError` if it is not installed."""
    if not spec.command:
        raise UnavailableError(workspace.settings.trust_notice)
    root = _root(spec, path, workspace)
    python, env = None, dict(workspace.env)
    if "python" in spec.languages.values() and workspace.settings.may_run_project_code:
        environment = environments.find(root, workspace)
        python = environment.python
        if not environment.is_guess:
            env["VIRTUAL_ENV"] = str(python.parent.parent)
    command = (*_program(spec, path, workspace), *spec.command[1:])
    found = Launch(spec, command, root, env, python, workspace.settings.server_memory_mb)
    if spec.compiler == cargo.ORACLE.name:
        return replace(found, more_options=partial(shared_build.analyzer_options, root, workspace))
    return found


def enabled_specs(workspace: Workspace) -> list[ServerSpec]:
    """List the enabled servers, in order of preference."""
    settings = workspace.settings.servers
    return workspace.files.memo("language servers", lambda: servers.enabled(settings))


def specs_for(path: str, workspace: Workspace) -> list[ServerSpec]:
    return [spec for spec in enabled_specs(workspace) if spec.language(path)]


def _settings(spec: ServerSpec, workspace: Workspace) -> ServerSettings:
    return workspace.settings.servers.get(spec.name, ServerSettings())


def _is_requested(spec: ServerSpec, workspace: Workspace) -> bool:
    settings = _settings(spec, workspace)
    return settings.command is not None if settings.diagnostics is None else settings.diagnostics


def _is_wanted(spec: ServerSpec, path: str, context: RunContext) -> bool:
    if _settings(spec, context).diagnostics is False:
        return False
    if spec.self_contained or _is_requested(spec, context):
        return True
    try:
        return bool(spec.compiler and _COMPILERS[spec.compiler].plan(path, context))
    except UnavailableError:
        return True  # It is configured, and the server may be installed where the compiler is not.


def _root(spec: ServerSpec, path: str, workspace: Workspace) -> Path:
    parents = workspace.parents(path)
    for name in spec.roots:
        if marked := [folder for folder in parents if os.path.isfile(folder / name)]:
            return marked[-1] if spec.outermost else marked[0]
    return workspace.root


def _program(spec: ServerSpec, path: str, workspace: Workspace) -> list[str]:
    executable = spec.command[0]
    if os.sep in executable:
        program = workspace.root / executable
        if not os.access(program, os.X_OK) or workspace.is_agents_program(program):
            raise UnavailableError(f"{executable} is not a program that hooks may run; {spec.hint}")
    else:
        is_bundled = executable == "ty"
        program = workspace.find_tool(executable, path, hint=spec.hint, allow_bundled=is_bundled)
    if spec.typescript and _major_version(program, workspace) < spec.typescript:
        raise UnavailableError(f"before TypeScript {spec.typescript}, tsc is no server")
    if spec.bridge:
        script = _typescript_package(program) / "lib/tsserver.js"
        if not script.is_file():
            raise UnavailableError(f"{executable} has no tsserver.js beside it; {spec.hint}")
        node = workspace.find_tool("node", path, hint="install Node.js", allow_bundled=False)
        return [str(node), str(dirs.bundled("lsp") / spec.bridge), str(script)]
    if executable == "pyright-langserver":
        return list(map(str, pyright.command(program, workspace, "langserver.index.js")))
    return [str(program)]


def _typescript_package(tsc: Path) -> Path:
    # pnpm's entry in `.bin` is a script rather than a link.
    linked = tsc.resolve().parent.parent
    return linked if (linked / "package.json").is_file() else tsc.parent.parent / "typescript"


def _major_version(tsc: Path, workspace: Workspace) -> int:
    with contextlib.suppress(ValueError, LookupError, TypeError):
        manifest = workspace.files.text(_typescript_package(tsc) / "package.json")
        return int(json.loads(manifest)["version"].split(".")[0])
    return 0
