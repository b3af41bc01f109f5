"""Our hooks and our MCP server in Copilot's settings."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from oracles.core.errors import OraclesError
from oracles.daemon.protocol import Reply
from oracles.hosts import settings_file, simulator
from oracles.hosts.base import LONG_TIMEOUT
from oracles.hosts.copilot import host
from oracles.hosts.hook_table import Hooks
from oracles.hosts.json_installer import GONE, JsonInstaller, with_json_server
from oracles.hosts.simulator import Dialect, HookResult, ToolUse
from oracles.report.doctor_report import Row, problem

_TIMEOUTS = {
    "SessionStart": 30,
    "UserPromptSubmit": 30,
    "PreToolUse": LONG_TIMEOUT,
    "PostToolUse": 30,
    "PostToolUseFailure": 30,
    "SubagentStart": 30,
    "Stop": LONG_TIMEOUT,
    "SessionEnd": 30,
}
_RESULT = {"tool_result": {"result_type": "success", "text_result_for_llm": ""}}


def _wiring(command: str) -> Hooks:
    # Copilot denies a tool if the hook before it fails.
    command += f" || echo '{json.dumps({'type': 'progress', 'message': GONE})}'"
    return {
        event: [{"type": "command", "command": command, "timeoutSec": seconds}]
        for event, seconds in _TIMEOUTS.items()
    }


def _switches(paths: Sequence[Path], root: Path, env: Mapping[str, str]) -> Iterator[Row]:
    candidates = [host.user_folder(env) / name for name in ("settings.json", "config.json")]
    candidates += [root / f".github/copilot/settings{kind}.json" for kind in ("", ".local")]
    for file in (*paths, *candidates):
        with suppress(OraclesError):
            if settings_file.read(file, has_comments=True).get("disableAllHooks") is True:
                yield problem("switch", f'"disableAllHooks" in {file} turns hooks off', "remove it")


def _write(file: Path, old: str | None, new: str) -> ToolUse:
    """Spell it as each family of models does."""
    if old is None:
        return ToolUse("Write", {"path": str(file), "file_text": new}, _RESULT)
    return ToolUse("Edit", simulator.as_patch(file, old, new), _RESULT)


def _read(reply: Reply) -> HookResult:
    lines = [json.loads(line) for line in reply.stdout.splitlines()]
    shown = [line["message"] for line in lines if line.get("type") == "progress"]
    output = lines[-1] if lines else {}
    texts = map(output.get, ("permissionDecisionReason", "reason", "additionalContext"))
    return HookResult(
        "\n".join(filter(None, texts)),
        "\n".join(shown),
        blocked=output.get("decision") == "block",
        denied=output.get("permissionDecision") == "deny",
    )


INSTALLER = JsonInstaller(
    host.KEY,
    host.NAME,
    host.user_folder,
    hook_files=(host.USER_HOOKS, host.PROJECT_HOOKS),
    server_files=("mcp-config.json", ".github/mcp.json"),
    wiring=_wiring,
    # Copilot refuses the file without `mcpServers`.
    with_server=partial(with_json_server, needs_key=True),
    dialect=Dialect(_write, lambda command: ToolUse("Bash", {"command": command}, _RESULT), _read),
    examine=_switches,
    own_file={"version": 1},
)
