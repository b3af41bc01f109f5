"""Turns Claude Code's hook payloads into events."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from oracles.config.compare import items, table
from oracles.core.errors import OraclesError
from oracles.daemon.protocol import Request
from oracles.hosts import payload_fields
from oracles.hosts.claude import file_tools
from oracles.hosts.claude.environment import ATTENDED, BACKGROUND, NAME
from oracles.hosts.payload_fields import PayloadError, optional_text, required_text
from oracles.session import events

_Fields = Mapping[str, Any]

_SHELLS = ("Bash", "Monitor", "PowerShell")
_OUR_TOOLS = "mcp__plugin_oracles_"
_MAX_PATH_CHARS = 250


def parse(request: Request) -> events.Event:
    fields = payload_fields.load(request.stdin, NAME)
    hook = fields.get("hook_event_name")
    if not isinstance(hook, str):
        raise PayloadError("names no event")
    folder = optional_text(fields, "cwd").replace("\0", "")
    in_background = BACKGROUND in request.args
    common: dict[str, Any] = {
        "name": f"{hook} {fields.get('tool_name', '')}".strip(),
        "session": optional_text(fields, "session_id"),
        "cwd": Path(os.path.realpath(os.path.join(request.cwd, folder))),
        "agent": ascii(fields.get("agent_id")),
        "in_background": in_background,
        # Claude Code drops what these hooks print.
        "can_notify": not in_background and hook not in ("InstructionsLoaded", "SessionEnd"),
    }
    try:
        return _event(hook, fields, request.env, common)
    except OraclesError as error:
        return events.InvalidEvent(error=error, **common)


def _event(hook: str, fields: _Fields, env: Mapping[str, str], common: _Fields) -> events.Event:
    match hook:
        case "PreToolUse" if fields.get("tool_name") in ("Agent", "Task"):
            call = table(fields.get("tool_input"))
            task = "\n".join(optional_text(call, key) for key in ("description", "prompt"))
            agent_type = optional_text(call, "subagent_type") or "general-purpose"
            return events.Delegation(agent_type=agent_type, task=task, **common)
        case "PreToolUse" | "PostToolUse" | "PostToolUseFailure":
            return _tool_event(hook, fields, common)
        case "SessionStart":
            env_file = env.get("CLAUDE_ENV_FILE")
            return events.SessionStart(
                is_new=fields.get("source") in ("startup", "clear"),
                is_compacted=fields.get("source") == "compact",
                is_cleared=fields.get("source") == "clear",
                env_file=Path(env_file) if env_file else None,
                host_pid=env.get("CLAUDE_PID", ""),
                **common,
            )
        case "SessionEnd":
            is_cleared = fields.get("reason") == "clear"
            host_pid = env.get("CLAUDE_PID", "")
            return events.SessionEnd(is_cleared=is_cleared, host_pid=host_pid, **common)
        case "UserPromptSubmit":
            text = optional_text(fields, "prompt")
            # Our own wake arrives as a prompt too.
            if not text.lstrip().startswith("<task-notification>"):
                return events.Prompt(text=text, **common)
        case "InstructionsLoaded":
            name = optional_text(fields, "file_path")
            if "/rules/" in name and "\0" not in name:
                return events.RuleLoaded(file=Path(os.path.realpath(name)), **common)
        case "SubagentStart":
            return events.SubagentStart(agent_type=optional_text(fields, "agent_type"), **common)
        case "Stop":
            return _turn_end(fields, env.get(ATTENDED) == "1", common)
        case _:
            hint = "run `oracles install` again"
            raise OraclesError(f"there is nothing to do on the event {hook[:80]}; {hint}")
    return events.Event(**common)


def _tool_event(hook: str, fields: _Fields, common: _Fields) -> events.Event:
    tool = optional_text(fields, "tool_name")
    tool_input, result = table(fields.get("tool_input")), table(fields.get("tool_response"))
    if tool in _SHELLS or (tool.startswith("mcp__") and not tool.startswith(_OUR_TOOLS)):
        return _shell_event(hook, tool, fields, common)
    # A staged change is held for review, and the file is as it was.
    if tool not in file_tools.PATH_KEYS or hook == "PostToolUseFailure" or result.get("staged"):
        return events.Event(**common)
    file = file_tools.target(tool, tool_input, common["cwd"])
    if hook == "PreToolUse":
        return events.BeforeWrite(writes=(file_tools.proposed(tool, file, tool_input),), **common)
    return events.AfterWrite(writes=(file_tools.completed(tool, file, result),), **common)


def _shell_event(hook: str, tool: str, fields: _Fields, common: _Fields) -> events.Event:
    tool_input, result = table(fields.get("tool_input")), table(fields.get("tool_response"))
    call: dict[str, Any] = {"call_id": ascii(fields.get("tool_use_id")), "command": None, **common}
    if tool == "Bash" or (tool == "Monitor" and "command" in tool_input):
        call["command"] = required_text(tool_input, "command")
    else:
        texts = (value for value in tool_input.values() if isinstance(value, str))
        call["arguments"] = tuple(text for text in texts if len(text) < _MAX_PATH_CHARS)
    if hook == "PreToolUse":
        return events.BeforeShell(**call)
    in_background = tool_input.get("run_in_background") or result.get("backgroundTaskId")
    ms = fields.get("duration_ms")
    return events.AfterShell(
        goes_on=bool(in_background) or tool == "Monitor",
        seconds=ms / 1000 if isinstance(ms, int) and 0 <= ms < 10**9 else None,
        **call,
    )


def _turn_end(fields: _Fields, is_attended: bool, common: _Fields) -> events.Event:
    """Decide which of our two Stop entries runs the gate.

    With a user present, the one in the background runs it and can wake the agent later. A headless
    run would lose that wake, so there the plain entry runs it and holds the stop.
    """
    tasks = map(table, items(fields.get("background_tasks")))
    running = [task.get("type") for task in tasks if task.get("status") in ("running", "pending")]
    # Another Stop comes once the subagents are done.
    if "subagent" in running or (common["in_background"] and not is_attended):
        return events.Event(**common)
    return events.TurnEnd(
        runs_gate=common["in_background"] or not is_attended,
        last_message=optional_text(fields, "last_assistant_message"),
        has_background_work=bool(running),
        follows_wake=fields.get("stop_hook_active") is True,
        **common,
    )
