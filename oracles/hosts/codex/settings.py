"""Our hooks and our MCP server in Codex's settings."""

import json
from pathlib import Path
from typing import Any

import tomlkit

from oracles.config.compare import table
from oracles.core import toml
from oracles.core.errors import OraclesError
from oracles.daemon.protocol import Reply
from oracles.hosts import simulator
from oracles.hosts.base import LONG_TIMEOUT
from oracles.hosts.codex import host, trust
from oracles.hosts.hook_table import Hooks
from oracles.hosts.json_installer import SERVER, JsonInstaller, is_our_server
from oracles.hosts.simulator import Dialect, HookResult, ToolUse

_TIMEOUTS = {
    "SessionStart": 30,
    "UserPromptSubmit": 30,
    "PreToolUse": LONG_TIMEOUT,
    "PostToolUse": 30,
    "SubagentStart": 30,
    "Stop": LONG_TIMEOUT,
    "SessionEnd": 3,
}
"""Any change to an entry ends each user's trust in it, and Codex then skips it in silence."""
_VARIABLES = [f"XDG_{name}" for name in ("CONFIG_HOME", "DATA_HOME", "STATE_HOME", "CACHE_HOME")]
"""Codex passes on only the variables that a server names."""
_REPLY_KEYS = {"decision", "reason", "hookSpecificOutput", "systemMessage"}


def _wiring(command: str) -> Hooks:
    return {
        event: [{"hooks": [{"type": "command", "command": command, "timeout": seconds}]}]
        for event, seconds in _TIMEOUTS.items()
    }


def _with_server(text: str, cli: Path | None) -> str:
    try:
        entry = table(toml.loads(text), "mcp_servers").get(SERVER)
        if not is_our_server(entry) and (entry or cli is None):
            return text
        document: Any = tomlkit.parse(text)
        if cli is None:
            del document["mcp_servers"][SERVER]
            # The blank line before our table is ours too.
            rest = tomlkit.dumps(document)
            return rest.removesuffix("\n") if rest.endswith("\n\n") else rest
        if not entry:
            servers = document.setdefault("mcp_servers", tomlkit.table(is_super_table=True))
            variables = [*_VARIABLES, "XDG_RUNTIME_DIR"]
            servers[SERVER] = {"command": str(cli), "args": ["mcp"], "env_vars": variables}
        elif entry["command"] != str(cli):
            document["mcp_servers"][SERVER]["command"] = str(cli)
        return tomlkit.dumps(document)
    except (ValueError, TypeError, tomlkit.exceptions.TOMLKitError) as error:
        raise OraclesError(f"it is not valid TOML for Codex ({error})") from error


def _write(file: Path, old: str | None, new: str) -> ToolUse:
    patch = simulator.as_patch(file, old, new)
    return ToolUse("apply_patch", {"command": patch}, {"tool_response": "Success."})


def _read(reply: Reply) -> HookResult:
    is_known = json.loads(reply.stdout or "{}").keys() <= _REPLY_KEYS
    return HookResult.of(reply) if is_known else HookResult()


INSTALLER = JsonInstaller(
    host.KEY,
    host.NAME,
    host.user_folder,
    hook_files=(host.USER_HOOKS, host.PROJECT_HOOKS),
    server_files=("config.toml", ".codex/config.toml"),
    wiring=_wiring,
    with_server=_with_server,
    dialect=Dialect(
        _write,
        lambda command: ToolUse("Bash", {"command": command}, {"tool_response": ""}),
        _read,
        has_call_ids=True,
    ),
    examine=trust.examine,
    after_install=f"Codex skips a hook in silence until you trust it: {trust.STEP}.",
    after_uninstall="Codex trusts a hook by its position, so check your other ones in its /hooks.",
)
