"""Adds our MCP server to Codex's `config.toml`, and takes it out again.

It changes the text itself, since a TOML writer moves the comments and dotted keys around a table.
"""

import json
import re
from pathlib import Path
from typing import Any

from oracles.core import toml
from oracles.core.errors import OraclesError
from oracles.core.tables import table
from oracles.hosts.json_installer import SERVER, is_our_server

_FOLDERS = ("CONFIG_HOME", "DATA_HOME", "STATE_HOME", "CACHE_HOME", "RUNTIME_DIR")
"""Codex passes on only the variables that a server names."""
_HEADER = f"[mcp_servers.{SERVER}]"
_TABLE = re.compile(
    rf"(?:(?<=\n)\n)?^\[mcp_servers\.{SERVER}[.\]].*\n(?:(?:(?:#.*)?\n)*[^\[#\n].*\n)*",
    re.MULTILINE,
)
"""With the blank line before it, and without the comments that lead to the next table."""
_COMMAND = re.compile(r"^(\s*command\s*=\s*).*", re.MULTILINE)


def with_server(text: str, cli: Path | None) -> str:
    try:
        others, entry = _split(text)
    except toml.TOMLDecodeError as error:
        raise OraclesError(f"it is not valid TOML ({error})") from error
    wanted = str(cli) if cli else None
    if table(entry).get("command") == wanted or (entry and not is_our_server(entry)):
        return text
    is_unfinished = bool(text) and not text.endswith("\n")
    changed = _changed(text + "\n" * is_unfinished, wanted, is_there=bool(entry))
    try:
        new_others, entry = _split(changed)
    except toml.TOMLDecodeError:
        new_others = None
    if new_others != others or table(entry).get("command") != wanted:
        raise OraclesError(f"write each MCP server as a table of its own, like {_HEADER}")
    return changed.removesuffix("\n") if is_unfinished else changed


def _changed(text: str, program: str | None, *, is_there: bool) -> str:
    if program is None:
        return _TABLE.sub("", text)
    quoted = json.dumps(program, ensure_ascii=False)
    if is_there:
        return _TABLE.sub(lambda ours: _COMMAND.sub(lambda line: line[1] + quoted, ours[0]), text)
    variables = json.dumps([f"XDG_{name}" for name in _FOLDERS])
    ours = f'{_HEADER}\ncommand = {quoted}\nargs = ["mcp"]\nenv_vars = {variables}\n'
    return f"{text}\n{ours}" if text else ours


def _split(text: str) -> tuple[Any, object]:
    """Return all the other settings, and our server's."""
    settings = toml.loads(text)
    servers = dict(table(settings.pop("mcp_servers", {})))
    entry = servers.pop(SERVER, None)
    return (settings, servers), entry
