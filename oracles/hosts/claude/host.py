"""Claude Code as a `Host`."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from oracles.config.caller import Caller, HostSettings
from oracles.daemon.protocol import Reply
from oracles.hosts import translation, weakened_hooks
from oracles.hosts.base import GATE_SECONDS, Installer, Scope
from oracles.hosts.claude import environment, payload
from oracles.hosts.claude.environment import ATTENDED, PROJECT_VARIABLE
from oracles.session.events import Capabilities, Event, Response

if TYPE_CHECKING:
    from oracles.hosts.claude.hook_entry import Entry

KEY = "claude"
NAME = environment.NAME
SCOPES = tuple(Scope)

_SHORTEST_TIMEOUT = 30
"""What release 0.1.0 gave the hook before a command. Assumed where the settings do not say."""

parse = payload.parse
user_folder = environment.user_folder


def render(event: Event | None, response: Response) -> Reply:
    hook = translation.hook_of(event)
    if response.blocks and hook == "Stop":
        # The only form that wakes an agent from the background, and that the host does not repeat.
        return Reply(stderr=response.to_agent + "\n", status=2)
    if translation.denies(event, response):
        output = translation.nested_denial(response)
    elif response.blocks and hook == "PostToolUse":
        output = {"decision": "block", "reason": response.to_agent}
        output |= translation.added_context(event, response.context)
    else:
        output = translation.added_context(event, translation.for_agent(response))
    return translation.reply(output, response)


def capabilities(env: Mapping[str, str]) -> Capabilities:
    return Capabilities(
        turn_end_seconds=GATE_SECONDS,
        before_shell_seconds=partial(_before_shell_seconds, env),
        upgrade_notice=partial(_upgrade_notice, env),
        notices_with_wake=False,
        user_rules=user_folder(env) / "rules",
        project_rules=".claude/rules",
    )


def _before_shell_seconds(env: Mapping[str, str], root: Path) -> float:
    entries = [entry for entry in _before_tools(env, root) if entry.fires_for("Bash")]
    return min((entry.timeout or _SHORTEST_TIMEOUT for entry in entries), default=_SHORTEST_TIMEOUT)


def _upgrade_notice(env: Mapping[str, str], root: Path) -> str:
    before_tools = _before_tools(env, root)
    if not before_tools or any(entry.fires_for("mcp__any__tool") for entry in before_tools):
        return ""
    return (
        "the hooks' settings do not cover MCP tools, and leave little time for the checks before "
        f"a push; run {before_tools[0].setup_command()} to widen them"
    )


def _before_tools(env: Mapping[str, str], root: Path) -> list["Entry"]:
    from oracles.hosts.claude import merged_settings

    entries = merged_settings.read(Path(env.get(PROJECT_VARIABLE) or root), env).entries
    return [entry for entry in entries if entry.event == "PreToolUse"]


def caller(env: Mapping[str, str]) -> Caller:
    project_files = (".claude/settings.json", ".claude/settings.local.json")
    user_file = user_folder(env) / "settings.json"
    return Caller(
        is_agent=bool(env.get("CLAUDECODE")),
        is_attended=env.get(ATTENDED) == "1",
        session=env.get("CLAUDE_CODE_SESSION_ID", ""),
        project_folder=env.get(PROJECT_VARIABLE, ""),
        host_settings=(HostSettings(NAME, project_files, user_file, weakened_hooks.losses),),
    )


def installer() -> Installer:
    from oracles.hosts.claude import installer

    return installer
