"""Our hooks and our MCP server in Gemini's settings."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from oracles.core.errors import OraclesError
from oracles.daemon.protocol import Reply
from oracles.hosts import settings_file, weakened_hooks
from oracles.hosts.base import LONG_TIMEOUT
from oracles.hosts.gemini import host
from oracles.hosts.hook_table import Hooks
from oracles.hosts.json_installer import GONE, JsonInstaller, with_json_server
from oracles.hosts.simulator import Dialect, HookResult, ToolUse
from oracles.report.doctor_report import Row, problem

_TIMEOUTS = {
    "SessionStart": 30,
    "BeforeAgent": 30,
    "BeforeTool": LONG_TIMEOUT,
    "AfterTool": 30,
    "AfterAgent": LONG_TIMEOUT,
    "SessionEnd": 30,
}
_EVENTS = {
    "UserPromptSubmit": "BeforeAgent",
    "PreToolUse": "BeforeTool",
    "PostToolUse": "AfterTool",
    "Stop": "AfterAgent",
}


def _wiring(command: str) -> Hooks:
    # Gemini takes a shell's "not found" for a denial.
    command += f" || echo '{json.dumps({'systemMessage': GONE})}'"
    handler = {"name": "oracles", "type": "command", "command": command}
    return {
        event: [{"hooks": [handler | {"timeout": seconds * 1000}]}]
        for event, seconds in _TIMEOUTS.items()
    }


def _switches(paths: Sequence[Path], root: Path, env: Mapping[str, str]) -> Iterator[Row]:
    for file in (host.user_folder(env) / host.USER_SETTINGS, root / host.PROJECT_SETTINGS):
        with suppress(OraclesError):
            if weakened_hooks.is_switched_off(settings_file.read(file, has_comments=True)):
                yield problem("switch", f'"hooksConfig" in {file} turns our hooks off', "remove it")


def _write(file: Path, old: str | None, new: str) -> ToolUse:
    shown = {"filePath": str(file), "originalContent": old or "", "isNewFile": old is None}
    result = {"tool_response": {"returnDisplay": shown}}
    if old:
        call = {"file_path": str(file), "old_string": old, "new_string": new}
        return ToolUse("replace", call, result)
    return ToolUse("write_file", {"file_path": str(file), "content": new}, result)


def _shell(command: str) -> ToolUse:
    result = {"tool_response": {"returnDisplay": ""}}
    return ToolUse("run_shell_command", {"command": command}, result)


def _read(reply: Reply) -> HookResult:
    output = json.loads(reply.stdout or "{}")
    blocked = output.get("decision") in ("deny", "block")
    context = output.get("hookSpecificOutput", {}).get("additionalContext", "")
    text = output.get("reason", "") if blocked else context
    return HookResult(text, output.get("systemMessage", ""), blocked)


INSTALLER = JsonInstaller(
    host.KEY,
    host.NAME,
    host.user_folder,
    hook_files=(host.USER_SETTINGS, host.PROJECT_SETTINGS),
    server_files=(host.USER_SETTINGS, host.PROJECT_SETTINGS),
    wiring=_wiring,
    with_server=partial(with_json_server, has_comments=True),
    dialect=Dialect(_write, _shell, _read, _EVENTS),
    examine=_switches,
    has_comments=True,
)
