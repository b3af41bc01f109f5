"""Declares servers for Claude Code's own LSP tool.

The host starts a server with its own PATH, which no hook can repair. So every entry names
`oracles lsp launch`, which finds the program as the hooks do, project by project.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from oracles.config.caller import Caller
from oracles.core.errors import UnavailableError
from oracles.engine import project_loader
from oracles.lsp import servers
from oracles.lsp.servers import ServerSpec
from oracles.queries import launcher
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
    caller = Caller(is_agent=True)
    personal = project_loader.open_project(Path("/"), Path("/"), env, caller).settings
    context = replace(project_loader.open_project(cwd, cwd, env, caller), settings=personal)
    kinds = launcher.specs(context)
    for name in named:
        launcher.named(name, kinds)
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
            launcher.launch(name, context, context.root)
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
            return f'"{suffix}" is not a plain suffix with a language; fix `extensions`'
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
