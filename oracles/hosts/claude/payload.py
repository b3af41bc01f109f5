"""Turns Claude Code's hook payloads into events."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from oracles.core.tables import items, table
from oracles.daemon.protocol import Request
from oracles.hosts import translation
from oracles.hosts.claude import file_tools
from oracles.hosts.claude.environment import ATTENDED
from oracles.hosts.payload_fields import Fields, optional_text, required_text
from oracles.hosts.tool_calls import ToolCall
from oracles.session import events

_SHELLS = ("Bash", "Monitor", "PowerShell")
_OUR_TOOLS = "mcp__plugin_oracles_"


def parse(request: Request, fields: Fields) -> events.Event:
    common = translation.common_fields(request, fields)
    hook = fields["hook_event_name"]
    # Claude Code drops what this hook prints.
    common["can_notify"] &= hook != "InstructionsLoaded"
    return translation.or_invalid(lambda: _event(hook, fields, request.env, common), common)


def _event(hook: str, fields: Fields, env: Mapping[str, str], common: Fields) -> events.Event:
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
            return replace(
                translation.session_start(fields, common),
                env_file=Path(env_file) if env_file else None,
                host_pid=env.get("CLAUDE_PID", ""),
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
            raise translation.unknown_event(hook)
    return events.Event(**common)


def _tool_event(hook: str, fields: Fields, common: Fields) -> events.Event:
    tool, result = required_text(fields, "tool_name"), table(fields.get("tool_response"))
    tool_input, is_over = table(fields.get("tool_input")), hook != "PreToolUse"
    call = ToolCall(tool, tool_input, is_over, common, fields.get("tool_use_id"))
    if tool.startswith(_OUR_TOOLS):
        return call.as_nothing()
    if tool in _SHELLS or tool.startswith("mcp__"):
        return _shell_event(call, result, fields.get("duration_ms"))
    if tool not in file_tools.PATH_KEYS:
        return call.as_unknown() if call.seems_to_write else call.as_nothing()
    # A staged change is held for review, and the file is as it was.
    if hook == "PostToolUseFailure" or result.get("staged"):
        return call.as_nothing()
    file = call.file(file_tools.PATH_KEYS[tool])
    if is_over:
        return call.as_writes([file_tools.completed(tool, file, result)])
    return call.as_writes([file_tools.proposed(tool, file, tool_input)])


def _shell_event(call: ToolCall, result: Fields, ms: object) -> events.Event:
    has_command = call.tool == "Bash" or (call.tool == "Monitor" and "command" in call.input)
    in_background = call.input.get("run_in_background") or result.get("backgroundTaskId")
    return call.as_command(
        call.text("command") if has_command else None,
        goes_on=bool(in_background) or call.tool == "Monitor",
        seconds=ms / 1000 if isinstance(ms, int) and 0 <= ms < 10**9 else None,
    )


def _turn_end(fields: Fields, is_attended: bool, common: Fields) -> events.Event:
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
