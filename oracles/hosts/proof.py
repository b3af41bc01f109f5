"""Plants mistakes in a temporary repository, and sends them through an agent's hook commands."""

import json
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from oracles.core.errors import OraclesError, OutOfTimeError
from oracles.daemon.protocol import Reply
from oracles.hosts import hook_table, scratch_project
from oracles.hosts.simulator import Dialect, HookResult, Simulator
from oracles.report.doctor_report import Level, Row, problem
from oracles.system import process
from oracles.system.deadline import Deadline

HOOK_SECONDS = 60


def prove(
    handlers: Sequence[tuple[str, object, Any]], dialect: Dialect, env: Mapping[str, str], hint: str
) -> list[Row]:
    """Try `handlers`, each with its event and its matcher."""
    rows: list[Row] = []
    with scratch_project.repository(scratch_project.PROOF_FILES) as root:
        env = scratch_project.isolated_env(env, root.parent)

        def hook(data: bytes, _: Sequence[str]) -> Reply:
            payload = json.loads(data)
            subject = payload.get("tool_name") or payload.get("source", "")
            for event, matcher, fields in handlers:
                if event == payload["hook_event_name"] and hook_table.matches(matcher, subject):
                    reply = run_hook(fields["command"], data, root, env, HOOK_SECONDS)
                    check_reply(reply, dialect.read)
                    return reply
            return Reply()

        try:
            for name, expected, passed, result in _steps(
                Simulator(hook, root, dialect=dialect), env
            ):
                said = result.user or result.agent or "nothing"
                failure = problem(name, f"not {expected}; the hook said: {said}", hint)
                rows.append(Row(Level.OK, name, expected) if passed else failure)
        except OraclesError as error:
            rows.append(problem("hooks", f"our command {error}", hint))
    return rows


def run_hook(
    command: str,
    payload: bytes,
    root: Path,
    env: Mapping[str, str],
    seconds: float,
    statuses: Container[int] = (0,),
) -> Reply:
    try:
        shell, deadline = ["/bin/sh", "-c", command], Deadline().within(seconds)
        result = process.run(shell, cwd=root, env=env, deadline=deadline, stdin=payload)
        return Reply(result.expect(statuses).output_text, result.error_text, result.status)
    except OutOfTimeError as error:
        raise OraclesError(f"did not answer within {seconds:g} s") from error
    except OraclesError as error:
        raise OraclesError(f"fails: {error}") from error


def check_reply(reply: Reply, read: Callable[[Reply], HookResult]) -> None:
    try:
        read(reply)
    except (ValueError, AttributeError, TypeError) as error:
        raise OraclesError(f"prints something that is not a reply: {reply.stdout[:200]}") from error


def _steps(agent: Simulator, env: Mapping[str, str]) -> Iterator[tuple[str, str, bool, HookResult]]:
    """Yield each step's name, what should come of it, whether that did, and the hooks' output."""
    result = agent.send("SessionStart", source="startup")
    result += agent.send("UserPromptSubmit", prompt="Go on.")
    result += agent.write("app.py", "total = 2\nprint(total)\n")
    yield "a clean edit", "let through", not (result.denied or result.agent), result

    result = agent.write("deploy.py", f'TOKEN = "{scratch_project.fake_token()}"\n')
    yield "a token", "kept off the disk", result.denied, result
    result = agent.write("typo.py", "total = 1\nprint(totl)\n")
    yield "a typo", "reported beside the result", "totl" in result.agent, result
    result = agent.bash("echo 'print(prise)' > one.py", env)
    yield "a typo by shell", "reported beside the result", "prise" in result.agent, result

    result = agent.end_turn()
    yield "a turn", "held for those typos", result.blocked and "totl" in result.agent, result
    result = agent.send("UserPromptSubmit", prompt=result.agent) + agent.end_turn()
    yield "the next turn", "let end", "totl" not in result.agent, result
