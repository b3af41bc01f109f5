"""Our hooks and our MCP server in Codex's settings."""

import json
from pathlib import Path

from oracles.daemon.protocol import Reply
from oracles.hosts import simulator
from oracles.hosts.base import LONG_TIMEOUT
from oracles.hosts.codex import host, mcp_table, trust
from oracles.hosts.hook_table import Hooks
from oracles.hosts.json_installer import JsonInstaller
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
_REPLY_KEYS = {"decision", "reason", "hookSpecificOutput", "systemMessage"}


def _wiring(command: str) -> Hooks:
    return {
        event: [{"hooks": [{"type": "command", "command": command, "timeout": seconds}]}]
        for event, seconds in _TIMEOUTS.items()
    }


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
    with_server=mcp_table.with_server,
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
