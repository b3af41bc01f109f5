"""Declares servers for Claude Code's own LSP tool.

The host starts a server with its own PATH, which no hook can repair. So every entry names
`oracles lsp launch`, which finds the program as the hooks do, project by project.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from oracles.config.caller import Caller
from oracles.core.errors import UnavailableError
from oracles.engine import project_loader
from oracles.hosts.claude.plugin_folder import encode_json
from oracles.lsp import servers
from oracles.lsp.servers import ServerSpec
from oracles.queries import launcher
from oracles.system import files

_CHOSEN = ".oracles-servers.json"
_DEFAULT_SERVERS = ("css", "html")
"""Claude Code has no plugin of its own for these."""

_NAME = re.compile(r"\w[\w.-]*")
_SUFFIX = re.compile(r"\.[^./\s]+")
"""Claude Code picks a server by a file's last suffix alone."""


def declare(
    named: Sequence[str], cli: Path, plugin: Path, cwd: Path, env: Mapping[str, str]
) -> tuple[dict[str, bytes], list[str]]:
    """Return files and messages for the servers named now or before, and installed defaults."""
    # The plugin serves many projects, so only the personal config counts, and `/` has no other.
    caller = Caller(is_agent=True)
    personal = project_loader.open_project(Path("/"), Path("/"), env, caller).settings
    context = replace(project_loader.open_project(cwd, cwd, env, caller), settings=personal)
    specs = launcher.specs(context)
    for name in named:
        launcher.named(name, specs)
    chosen = [name for name in dict.fromkeys([*named, *_chosen(plugin)]) if name in specs]
    custom = [name for name in specs if name not in servers.bundled()]
    defaults = [name for name in _DEFAULT_SERVERS if name in specs]

    entries: dict[str, object] = {}
    messages = list(personal.problems)
    taken: set[str] = set()
    for name in dict.fromkeys([*chosen, *custom, *defaults]):
        spec = specs[name]
        if reason := _invalid_reason(spec):
            messages.append(f"[lsp.{name}] is not declared to Claude Code, since {reason}.")
            continue
        try:
            launcher.launch(name, context, context.root)
        except UnavailableError as error:
            if name not in chosen:
                continue
            messages.append(f"{name} will only work in projects that have it. Here, {error}.")
        # Of two servers for one suffix, the host would start only the first.
        languages = {ext: language for ext, language in spec.languages.items() if ext not in taken}
        if languages:
            entries[name] = _entry(replace(spec, languages=languages), cli)
            taken.update(languages)
        elif name in named:
            messages.append(f"{name} is left out, since a server named before it takes its files.")
    if entries:
        messages.append(f"Claude Code's LSP tool gets these servers: {', '.join(entries)}.")
    documents = {".lsp.json": entries, _CHOSEN: chosen}
    contents = {name: encode_json(value) for name, value in documents.items() if value}
    return contents, messages


def _chosen(plugin: Path) -> list[str]:
    try:
        return [str(name) for name in json.loads(files.text_or_empty(plugin / _CHOSEN))]
    except (ValueError, TypeError):
        return []


def _invalid_reason(spec: ServerSpec) -> str | None:
    """Say why Claude Code would reject the entry, which silently disables all the others too."""
    if not _NAME.fullmatch(spec.name):
        return "its name has more than letters, digits, dots and dashes; rename it"
    for suffix, language in spec.languages.items():
        if not _SUFFIX.fullmatch(suffix) or not language.strip():
            return f'"{suffix}" is not a plain suffix with a language; fix `extensions`'
    return None


def _entry(spec: ServerSpec, cli: Path) -> dict[str, object]:
    # What differs by project cannot be written here, and servers have defaults for it.
    settings = {
        section: value for section, value in spec.settings.items() if "{python}" not in str(value)
    }
    return {
        "command": str(cli),
        "args": ["lsp", "launch", spec.name],
        "extensionToLanguage": spec.languages,
        "initializationOptions": spec.options,
        **({"settings": settings} if settings else {}),
        # The hooks report new findings. Claude Code would add all the old ones, a call late.
        "diagnostics": False,
    }
