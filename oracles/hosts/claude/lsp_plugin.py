"""Declares servers for Claude Code's own LSP tool, and says how our launcher starts them.

The host starts a server with its own PATH, which no hook can repair. So every entry names
`oracles lsp launch`, which finds the program as the hooks do, project by project.
"""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from oracles.checks.lsp import select_server
from oracles.checks.workspace import Workspace
from oracles.config.schema import suggestion_or_list
from oracles.core.errors import OraclesError, UnavailableError
from oracles.engine import project_loader
from oracles.lsp import servers
from oracles.lsp.servers import Launch, ServerSpec
from oracles.state.ledger import Ledger
from oracles.system import files

_DECLARATION = ".lsp.json"
_CHOSEN = ".oracles-servers.json"
_WITHOUT_A_PLUGIN = ("css", "html")

_NAME = re.compile(r"\w[\w.-]*")
_SUFFIX = re.compile(r"\.[^./\s]+")
"""The host goes by a file's last suffix alone."""


@dataclass(frozen=True)
class Declaration:
    files: dict[str, bytes]
    """For the plugin's folder."""
    remarks: list[str]


def declare(
    named: Sequence[str], cli: Path, plugin: Path, cwd: Path, env: Mapping[str, str]
) -> Declaration:
    """The servers named now or at an earlier install, and the usual ones that are installed."""
    # The plugin serves many projects, so only the personal config counts, and `/` has no other.
    personal = project_loader.open_project(Path("/"), Path("/"), env, needs_trust=True).settings
    context = replace(
        project_loader.open_project(cwd, cwd, env, needs_trust=True), settings=personal
    )
    kinds = {kind.name: kind for kind in servers.kinds(personal.servers)}
    for name in named:
        _known(name, kinds)
    chosen = [name for name in dict.fromkeys([*named, *_chosen(plugin)]) if name in kinds]
    own = [name for name in kinds if name not in servers.bundled()]

    entries: dict[str, object] = {}
    remarks = list(personal.problems)
    taken: set[str] = set()
    for name in dict.fromkeys([*chosen, *own, *filter(kinds.__contains__, _WITHOUT_A_PLUGIN)]):
        kind = kinds[name]
        if flaw := _flaw(kind):
            remarks.append(f"[lsp.{name}] is not declared to Claude Code, since {flaw}.")
            continue
        try:
            _launch(kind, context)
        except UnavailableError as error:
            if name not in chosen:
                continue
            remarks.append(f"{name} will only work in projects that have it. Here, {error}.")
        # Of two servers for one suffix, the host would start only the first.
        if languages := {end: each for end, each in kind.languages.items() if end not in taken}:
            entries[name] = _entry(replace(kind, languages=languages), cli)
            taken.update(languages)
        elif name in named:
            remarks.append(f"{name} is left out, since a server named before it takes its files.")
    if entries:
        remarks.append(f"Claude Code's LSP tool gets these servers: {', '.join(entries)}.")
    documents = {_DECLARATION: entries, _CHOSEN: chosen}
    return Declaration(
        {
            name: f"{json.dumps(each, indent=2)}\n".encode()
            for name, each in documents.items()
            if each
        },
        remarks,
    )


def invocation(name: str, cwd: Path, env: Mapping[str, str]) -> tuple[list[str], dict[str, str]]:
    """A server's command and environment. Nobody is asked first, so it is trusted as a hook is."""
    context = project_loader.open_project(cwd, cwd, env, needs_trust=True)
    kind = _known(name, {kind.name: kind for kind in servers.kinds(context.settings.servers)})
    with closing(Ledger("", env)) as ledger:
        launch = _launch(kind, replace(context, is_agents_program=ledger.is_agents_program), cwd)
    return list(launch.command), {**launch.env, **launch.filled_in(kind.env)}


def _known(name: str, kinds: Mapping[str, ServerSpec]) -> ServerSpec:
    if name not in kinds:
        hint = suggestion_or_list(name, kinds)
        raise OraclesError(f'the language server "{name}" is unknown or switched off{hint}')
    return kinds[name]


def _launch(kind: ServerSpec, workspace: Workspace, folder: Path | None = None) -> Launch:
    some_file = (folder or workspace.root).relative_to(workspace.root) / "any"
    return select_server.launch(kind, str(some_file), workspace)


def _chosen(plugin: Path) -> list[str]:
    try:
        return [str(name) for name in json.loads(files.text_or_empty(plugin / _CHOSEN))]
    except (ValueError, TypeError):
        return []


def _flaw(kind: ServerSpec) -> str | None:
    """One entry that the host rejects would switch off all the others, without a word."""
    if not _NAME.fullmatch(kind.name):
        return "its name has more than letters, digits, dots and dashes; rename it"
    for suffix, language in kind.languages.items():
        if not _SUFFIX.fullmatch(suffix) or not language.strip():
            return f'"{suffix}" is not a plain suffix with a language; mend `extensions`'
    return None


def _entry(kind: ServerSpec, cli: Path) -> dict[str, object]:
    # What differs by project cannot be written here, and servers have defaults for it.
    settings = {
        section: value for section, value in kind.settings.items() if "{python}" not in str(value)
    }
    return {
        "command": str(cli),
        "args": ["lsp", "launch", kind.name],
        "extensionToLanguage": kind.languages,
        "initializationOptions": kind.options,
        **({"settings": settings} if settings else {}),
        # The hooks tell the agent what is new; the host would add all that is old, a call late.
        "diagnostics": False,
    }
