"""Claude Code as a `Host`. What only `install` and `doctor` need is not loaded for a hook."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

from oracles.config.caller import Caller, HostSettings
from oracles.daemon.protocol import Reply
from oracles.hosts.base import Installation, Scope
from oracles.hosts.claude import payload, weakened_hooks
from oracles.hosts.claude.environment import ATTENDED, NAME, PROJECT_VARIABLE, user_folder
from oracles.session.events import Capabilities, Event, Response

GATE_SECONDS = 1740
"""A minute short of the Stop hook's timeout, after which Claude Code kills it silently."""
_SHORTEST_TIMEOUT = 30
"""What release 0.1.0 gave the hook before a command. Assumed where the settings do not say."""

parse = payload.parse


def render(event: Event | None, response: Response) -> Reply:
    """Write the reply. None allows a call or changes its input: that would bypass permissions."""
    hook = event.name.partition(" ")[0] if event else ""
    if response.blocks and hook == "Stop":
        # The only form that wakes an agent from the background, and that the host does not repeat.
        return Reply(stderr=response.to_agent + "\n", status=2)
    output: dict[str, object] = {}
    context = [response.context]
    if response.blocks and hook == "PreToolUse":
        denial = {"permissionDecision": "deny", "permissionDecisionReason": response.to_agent}
        output["hookSpecificOutput"] = {"hookEventName": hook, **denial}
    elif response.blocks and hook == "PostToolUse":
        output |= {"decision": "block", "reason": response.to_agent}
    else:
        context.insert(0, response.to_agent)
    if text := "\n\n".join(filter(None, context)):
        output["hookSpecificOutput"] = {"hookEventName": hook, "additionalContext": text}
    if response.notices:
        lines = response.notices.values()
        output["systemMessage"] = "\n".join(f"oracles: {line}" for line in lines)
    return Reply(json.dumps(output) + "\n" if output else "")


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
    from oracles.hosts.claude import merged_settings

    entries = merged_settings.read(Path(env.get(PROJECT_VARIABLE) or root), env).entries
    timeouts = [
        entry.timeout or _SHORTEST_TIMEOUT
        for entry in entries
        if entry.event == "PreToolUse" and entry.fires_for("Bash")
    ]
    return min(timeouts, default=_SHORTEST_TIMEOUT)


def _upgrade_notice(env: Mapping[str, str], root: Path) -> str:
    from oracles.hosts.claude import merged_settings

    entries = merged_settings.read(Path(env.get(PROJECT_VARIABLE) or root), env).entries
    before_tools = [entry for entry in entries if entry.event == "PreToolUse"]
    if not before_tools or any(entry.fires_for("mcp__any__tool") for entry in before_tools):
        return ""
    return (
        "the hooks' settings do not cover MCP tools, and leave little time for the checks before "
        f"a push; run {before_tools[0].setup_command()} to widen them"
    )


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


def install(scope: Scope, dry_run: bool, servers: Sequence[str]) -> Iterable[str]:
    from oracles.hosts.claude import installer

    return installer.install(scope, dry_run, servers)


def uninstall(scope: Scope, dry_run: bool) -> Iterable[str]:
    from oracles.hosts.claude import installer

    return installer.uninstall(scope, dry_run)


def installation(root: Path, env: Mapping[str, str]) -> Installation:
    from oracles.hosts.claude import audit, merged_settings, self_test

    setup = merged_settings.read(root, env)
    return Installation(
        NAME,
        setup.env,
        setup.variable("PATH")[0],
        setup.plugin_that_starts,
        partial(audit.audit, setup),
        partial(self_test.prove, setup),
    )
