"""Claude Code as a `Host`. What only `install` and `doctor` need is not loaded for a hook."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

from oracles.config.caller import Caller, HostSettings
from oracles.hosts.base import Installation, Scope
from oracles.hosts.claude import payload, replies, weakened_hooks
from oracles.hosts.claude.environment import ATTENDED, NAME, PROJECT_VARIABLE, user_folder
from oracles.session.events import Capabilities

GATE_SECONDS = 1740
"""A minute short of the Stop hook's timeout, after which Claude Code kills it in silence."""

parse = payload.parse
render = replies.render


def capabilities(env: Mapping[str, str]) -> Capabilities:
    return Capabilities(
        turn_end_seconds=GATE_SECONDS,
        notices_with_wake=False,
        user_rules=user_folder(env) / "rules",
        project_rules=".claude/rules",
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
        setup.host_path,
        setup.plugin_that_starts,
        partial(audit.audit, setup),
        partial(self_test.prove, setup),
    )
