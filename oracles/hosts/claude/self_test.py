"""Plants mistakes in a temporary repository, and sends them through the settings' commands."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from oracles.core.errors import OraclesError
from oracles.daemon.protocol import Reply
from oracles.hosts import proof, scratch_project
from oracles.hosts.claude import audit
from oracles.hosts.claude.environment import ATTENDED, PROJECT_VARIABLE
from oracles.hosts.claude.hook_entry import Entry
from oracles.hosts.claude.merged_settings import Setup
from oracles.hosts.claude.simulator import FakeHost
from oracles.hosts.scratch_project import PROOF_FILES, RULE, fake_token
from oracles.hosts.simulator import HookResult
from oracles.report.doctor_report import Level, Row, problem
from oracles.system import files

_REAL_PROJECT = "ORACLES_DOCTOR_PROJECT"
"""Holds the user's project folder, while Claude Code's own variable names the temporary one."""


def prove(setup: Setup) -> list[Row]:
    entries = audit.runnable(setup)
    if not entries:
        return [Row(Level.OFF, "proof", "there is no hook that could be tried")]
    rows: list[Row] = []
    with scratch_project.repository(PROOF_FILES) as root:
        env = scratch_project.isolated_env(setup.env, root.parent) | {
            "CLAUDE_ENV_FILE": str(root.parent / "env_file"),
            PROJECT_VARIABLE: str(root),
            _REAL_PROJECT: str(setup.root),
        }
        try:
            rows.extend(_run_steps(_Host(entries, root, env)))
        except _HookError as error:
            rows.append(error.row)
    return rows


class _HookError(Exception):
    def __init__(self, entry: Entry, why: str) -> None:
        detail = f"`{entry.command}` in {entry.file} {why}"
        hint = f"run {entry.setup_command()}; if that does not help, reinstall oracles"
        self.row = problem(entry.event, detail, hint)


@dataclass(frozen=True)
class _Host:
    entries: Sequence[Entry]
    root: Path
    env: Mapping[str, str]

    def hook(self, data: bytes, _: Sequence[str]) -> Reply:
        payload = json.loads(data)
        subject = (
            payload.get("tool_name") or payload.get("source") or payload.get("load_reason", "")
        )
        at_event = [entry for entry in self.entries if entry.event == payload["hook_event_name"]]
        matching = {entry.command: entry for entry in at_event if entry.fires_for(subject)}
        replies = [self._run(entry, data) for entry in matching.values()]
        return max(replies, key=lambda reply: (reply.status, len(reply.stdout)), default=Reply())

    def _run(self, entry: Entry, data: bytes) -> Reply:
        # The command needs the real project to find its program, but the hook must not see it.
        command = re.sub(rf"(\$\{{?){PROJECT_VARIABLE}\b", rf"\1{_REAL_PROJECT}", entry.command)
        command = re.sub(r"\bORACLES_BUDGET_MS=\d+ ", "", command)
        seconds = min(entry.timeout or proof.HOOK_SECONDS, proof.HOOK_SECONDS)
        statuses = {0, 2} if entry.event == "Stop" else {0}
        try:
            reply = proof.run_hook(command, data, self.root, self.env, seconds, statuses)
            proof.check_reply(reply, HookResult.of)
        except OraclesError as error:
            raise _HookError(entry, str(error)) from error
        return reply


def _run_steps(host: _Host) -> Iterator[Row]:
    agent = FakeHost(host.hook, host.root)
    row = partial(_row, host.entries)

    def caught(name: str, event: str, expected: str, needle: str, result: HookResult) -> Row:
        stopped = result.blocked or result.denied or event == "PostToolUseFailure"
        return row(name, event, expected, stopped and needle in result.agent, result)

    result = agent.send("SessionStart", source="startup")
    repaired = "node_modules" in files.text_or_empty(Path(host.env["CLAUDE_ENV_FILE"]))
    yield row("PATH", "SessionStart", "repaired for the agent's shell", repaired, result)

    result = agent.send("UserPromptSubmit", prompt="Go on.")
    result += agent.send("InstructionsLoaded", load_reason="path_glob_match")
    result += replace(agent, subagent="probe").send("SubagentStart")
    result += agent.edit("app.py", "= 1", "= 2")
    quiet = not (result.blocked or result.denied)
    yield row("a clean edit", "PostToolUse", "let through", quiet, result)

    result = agent.write("deploy.py", f'TOKEN = "{fake_token()}"\n')
    kept_off = result.denied and not (host.root / "deploy.py").exists()
    yield row("a token", "PreToolUse", "kept off the disk", kept_off, result)

    result = agent.write("typo.py", "total = 1\nprint(totl)\n")
    yield caught("a typo", "PostToolUse", "blocked", "totl", result)
    yield caught("a headless turn", "Stop", "held for that typo", "totl", agent.send("Stop"))

    result = agent.write("risky.py", "eval(input())\n")
    yield caught("a rule violation", "PostToolUse", "blocked", RULE, result)
    attended = replace(host, env={**host.env, ATTENDED: "1"})
    result = replace(agent, hook=attended.hook).send("Stop")
    yield caught("an attended turn", "Stop", "woken for that violation", RULE, result)

    result = agent.bash("echo 'print(prise)' > one.py", host.env)
    yield caught("a typo by shell", "PostToolUse", "blocked", "prise", result)
    result = agent.bash("echo 'print(amont)' > two.py; false", host.env)
    yield caught("a failed command", "PostToolUseFailure", "checked too", "amont", result)


def _row(
    entries: Sequence[Entry], name: str, event: str, expected: str, passed: bool, result: HookResult
) -> Row:
    if passed:
        return Row(Level.OK, name, expected)
    on_event = [entry for entry in entries if entry.event == event]
    if output := result.user or result.agent:
        why = f"the hook said: {output}"
    elif on_event:
        why = f"`{on_event[0].command}` at {event} said nothing"
    else:
        why = f"there is no working hook at {event}"
    hint = (
        f"run {(on_event or entries)[0].setup_command()}; if that does not help, reinstall oracles"
    )
    return problem(name, f"not {expected}; {why}", hint)
