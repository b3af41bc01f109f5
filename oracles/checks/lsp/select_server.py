"""Which language server answers for a file, and how it is started."""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path

from oracles.checks.go import vet
from oracles.checks.javascript.typescript import tsc
from oracles.checks.project import Project
from oracles.checks.python import environments, pyright, ty
from oracles.checks.rust import cargo
from oracles.config.settings import ServerSettings
from oracles.core.errors import UnavailableError
from oracles.lsp import servers
from oracles.lsp.servers import Launch, ServerSpec

_COMPILERS = {
    each.name: each for each in (ty.ORACLE, pyright.ORACLE, tsc.ORACLE, cargo.ORACLE, vet.ORACLE)
}


def for_questions(path: str, project: Project) -> Launch:
    """The project's own checker if it is installed, else any server that is."""
    kinds = sorted(kinds_for(path, project), key=lambda kind: not _is_wanted(kind, path, project))
    if not kinds:
        suffix = Path(path).suffix or "such"
        hint = "add an [lsp.NAME] table with `command` and `extensions` to the config"
        raise UnavailableError(f"no language server is known for {suffix} files; {hint}")
    for kind in kinds:
        with contextlib.suppress(UnavailableError):
            return launch(kind, path, project)
    return launch(kinds[0], path, project)


def for_edits(path: str, project: Project) -> Launch | None:
    """`None` where diagnostics are off. A server that nobody asked for by name is not missed."""
    for kind in kinds_for(path, project):
        if not _is_wanted(kind, path, project):
            continue
        if _is_asked_for(kind, project):
            return launch(kind, path, project)
        if kind.heavy and project.env.get("CLAUDE_CODE_SESSION_ATTENDED") != "1":
            continue
        with contextlib.suppress(UnavailableError):
            found = launch(kind, path, project)
            if not kind.needs or (found.root / kind.needs).exists():
                return found
    return None


def is_compiled(kind: ServerSpec, path: str, project: Project) -> bool:
    """Whether a compiler will check the file at the end of the turn."""
    if not kind.compiler or kind.compiler in project.skipped_oracles:
        return False
    compiler = project.settings.of(kind.compiler)
    if not compiler.enabled or compiler.command:
        return False
    with contextlib.suppress(UnavailableError):
        return _COMPILERS[kind.compiler].plan(path, project) is not None
    return False


def launch(kind: ServerSpec, path: str, project: Project) -> Launch:
    """Raises `UnavailableError`, with the cure, if it is not installed."""
    if not kind.command:
        raise UnavailableError(project.settings.trust_notice)
    root = _root(kind, path, project)
    python, env = None, dict(project.env)
    if "python" in kind.languages.values() and project.settings.may_run_project_code:
        environment = environments.find(root, project)
        python = environment.python
        if not environment.is_guess:
            env["VIRTUAL_ENV"] = str(python.parent.parent)
    return Launch(kind, (*_program(kind, path, project), *kind.command[1:]), root, env, python)


def known_kinds(project: Project) -> list[ServerSpec]:
    """The kinds of server that are not switched off, in order of preference."""
    return project.memo("language servers", lambda: servers.kinds(project.settings.servers))


def kinds_for(path: str, project: Project) -> list[ServerSpec]:
    return [kind for kind in known_kinds(project) if kind.language(path)]


def _own_settings(kind: ServerSpec, project: Project) -> ServerSettings:
    return project.settings.servers.get(kind.name, ServerSettings())


def _is_asked_for(kind: ServerSpec, project: Project) -> bool:
    own = _own_settings(kind, project)
    return own.command is not None if own.diagnostics is None else own.diagnostics


def _is_wanted(kind: ServerSpec, path: str, project: Project) -> bool:
    if _own_settings(kind, project).diagnostics is False:
        return False
    if kind.self_contained or _is_asked_for(kind, project):
        return True
    try:
        return bool(kind.compiler and _COMPILERS[kind.compiler].plan(path, project))
    except UnavailableError:
        return True  # It is configured, and the server may be installed where the compiler is not.


def _root(kind: ServerSpec, path: str, project: Project) -> Path:
    folders = project.parents(path)[:: -1 if kind.outermost else 1]
    marked = (folder for name in kind.roots for folder in folders if os.path.isfile(folder / name))
    return next(marked, project.root)


def _program(kind: ServerSpec, path: str, project: Project) -> Iterator[str]:
    word = kind.command[0]
    if os.sep in word:
        program = project.root / word
        if not os.access(program, os.X_OK) or project.is_agents_program(program):
            raise UnavailableError(f"{word} is not a program that hooks may run; {kind.hint}")
    else:
        program = project.tool(word, path, hint=kind.hint, allow_bundled=word == "ty")
    if kind.typescript and _major_version(program, project) < kind.typescript:
        hint = "run `npm install --save-dev typescript-language-server`"
        raise UnavailableError(f"before TypeScript {kind.typescript}, tsc is no server; {hint}")
    if word == "pyright-langserver":
        yield from map(str, pyright.command(program, project, "langserver.index.js"))
    else:
        yield str(program)


def _major_version(tsc: Path, project: Project) -> int:
    # pnpm's entry in `.bin` is a script rather than a link.
    for package in (tsc.resolve().parent.parent, tsc.parent.parent / "typescript"):
        with contextlib.suppress(ValueError, LookupError, TypeError):
            return int(json.loads(project.text(package / "package.json"))["version"].split(".")[0])
    return 0
