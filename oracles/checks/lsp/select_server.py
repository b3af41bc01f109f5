"""Which language server answers for a file, and how it is started."""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path

from oracles.checks.context import RunContext
from oracles.checks.go import vet
from oracles.checks.javascript.typescript import tsc
from oracles.checks.python import environments, pyright, ty
from oracles.checks.rust import cargo
from oracles.checks.workspace import Workspace
from oracles.config.settings import ServerSettings
from oracles.core.errors import UnavailableError
from oracles.lsp import servers
from oracles.lsp.servers import Launch, ServerSpec

_COMPILERS = {
    each.name: each for each in (ty.ORACLE, pyright.ORACLE, tsc.ORACLE, cargo.ORACLE, vet.ORACLE)
}


def for_questions(path: str, context: RunContext) -> Launch:
    """The project's own checker if it is installed, else any server that is."""
    kinds = sorted(kinds_for(path, context), key=lambda kind: not _is_wanted(kind, path, context))
    if not kinds:
        suffix = Path(path).suffix or "such"
        hint = "add an [lsp.NAME] table with `command` and `extensions` to the config"
        raise UnavailableError(f"no language server is known for {suffix} files; {hint}")
    for kind in kinds:
        with contextlib.suppress(UnavailableError):
            return launch(kind, path, context)
    return launch(kinds[0], path, context)


def for_edits(path: str, context: RunContext) -> Launch | None:
    """`None` where diagnostics are off. A server that nobody asked for by name is not missed."""
    for kind in kinds_for(path, context):
        if not _is_wanted(kind, path, context):
            continue
        if _is_asked_for(kind, context):
            return launch(kind, path, context)
        if kind.heavy and not context.caller.is_attended:
            continue
        with contextlib.suppress(UnavailableError):
            found = launch(kind, path, context)
            if not kind.needs or (found.root / kind.needs).exists():
                return found
    return None


def is_compiled(kind: ServerSpec, path: str, context: RunContext) -> bool:
    """Whether a compiler will check the file at the end of the turn."""
    if not kind.compiler or kind.compiler in context.skipped_oracles:
        return False
    compiler = context.settings.of(kind.compiler)
    if not compiler.enabled or compiler.command:
        return False
    with contextlib.suppress(UnavailableError):
        return _COMPILERS[kind.compiler].plan(path, context) is not None
    return False


def launch(kind: ServerSpec, path: str, workspace: Workspace) -> Launch:
    """Raises `UnavailableError`, with the cure, if it is not installed."""
    if not kind.command:
        raise UnavailableError(workspace.settings.trust_notice)
    root = _root(kind, path, workspace)
    python, env = None, dict(workspace.env)
    if "python" in kind.languages.values() and workspace.settings.may_run_project_code:
        environment = environments.find(root, workspace)
        python = environment.python
        if not environment.is_guess:
            env["VIRTUAL_ENV"] = str(python.parent.parent)
    return Launch(kind, (*_program(kind, path, workspace), *kind.command[1:]), root, env, python)


def known_kinds(workspace: Workspace) -> list[ServerSpec]:
    """The kinds of server that are not switched off, in order of preference."""
    return workspace.files.memo(
        "language servers", lambda: servers.kinds(workspace.settings.servers)
    )


def kinds_for(path: str, workspace: Workspace) -> list[ServerSpec]:
    return [kind for kind in known_kinds(workspace) if kind.language(path)]


def _own_settings(kind: ServerSpec, workspace: Workspace) -> ServerSettings:
    return workspace.settings.servers.get(kind.name, ServerSettings())


def _is_asked_for(kind: ServerSpec, workspace: Workspace) -> bool:
    own = _own_settings(kind, workspace)
    return own.command is not None if own.diagnostics is None else own.diagnostics


def _is_wanted(kind: ServerSpec, path: str, context: RunContext) -> bool:
    if _own_settings(kind, context).diagnostics is False:
        return False
    if kind.self_contained or _is_asked_for(kind, context):
        return True
    try:
        return bool(kind.compiler and _COMPILERS[kind.compiler].plan(path, context))
    except UnavailableError:
        return True  # It is configured, and the server may be installed where the compiler is not.


def _root(kind: ServerSpec, path: str, workspace: Workspace) -> Path:
    folders = workspace.parents(path)[:: -1 if kind.outermost else 1]
    marked = (folder for name in kind.roots for folder in folders if os.path.isfile(folder / name))
    return next(marked, workspace.root)


def _program(kind: ServerSpec, path: str, workspace: Workspace) -> Iterator[str]:
    word = kind.command[0]
    if os.sep in word:
        program = workspace.root / word
        if not os.access(program, os.X_OK) or workspace.is_agents_program(program):
            raise UnavailableError(f"{word} is not a program that hooks may run; {kind.hint}")
    else:
        program = workspace.tools.find(word, path, hint=kind.hint, allow_bundled=word == "ty")
    if kind.typescript and _major_version(program, workspace) < kind.typescript:
        hint = "run `npm install --save-dev typescript-language-server`"
        raise UnavailableError(f"before TypeScript {kind.typescript}, tsc is no server; {hint}")
    if word == "pyright-langserver":
        yield from map(str, pyright.command(program, workspace, "langserver.index.js"))
    else:
        yield str(program)


def _major_version(tsc: Path, workspace: Workspace) -> int:
    # pnpm's entry in `.bin` is a script rather than a link.
    for package in (tsc.resolve().parent.parent, tsc.parent.parent / "typescript"):
        with contextlib.suppress(ValueError, LookupError, TypeError):
            return int(
                json.loads(workspace.files.text(package / "package.json"))["version"].split(".")[0]
            )
    return 0
