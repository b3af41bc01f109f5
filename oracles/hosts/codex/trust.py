"""Asks Codex whether the user has trusted our hooks. Only the user may do that."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from oracles.core import toml
from oracles.core.errors import OraclesError
from oracles.core.tables import table
from oracles.hosts import hook_table, settings_file
from oracles.hosts.codex import host
from oracles.report.doctor_report import Level, Row, problem
from oracles.system import executables, files, process, threads

STEP = "start `codex`, open /hooks and trust each hook of oracles"

_SECONDS = 30
_OFFLINE = ("--config=analytics.enabled=false", "--config=features.plugins=false")


def examine(paths: Sequence[Path], root: Path, env: Mapping[str, str]) -> Iterator[Row]:
    try:
        listed = [hook for hook in list_hooks(root, env) if hook_table.is_ours(hook)]
    except OraclesError as error:
        # Without Codex we can see that a record of trust is missing, but not that it is current.
        if events := ", ".join(_without_a_record(paths, env)):
            yield problem("trust", f"Codex skips our hooks, which are not trusted: {events}", STEP)
        else:
            yield Row(Level.NOTE, "trust", f"not known, as {error}", "see /hooks in Codex")
        return
    skipped = [f"{hook['eventName']} ({_status(hook)})" for hook in listed if _status(hook)]
    if not listed:
        hint = "trust the project in Codex, and see that its `features.hooks` is not false"
        yield problem("trust", "Codex does not load our hooks", hint)
    elif skipped:
        yield problem("trust", f"Codex skips our hooks in silence: {', '.join(skipped)}", STEP)
    else:
        yield Row(Level.OK, "trust", "Codex trusts each of our hooks")


def _without_a_record(paths: Sequence[Path], env: Mapping[str, str]) -> Iterator[str]:
    """Yield the event of each hook of ours for whose position Codex has recorded no trust."""
    records: Mapping[str, Any] = {}
    with suppress(toml.TOMLDecodeError):
        config = toml.loads(files.text_or_empty(host.user_folder(env) / "config.toml"))
        records = table(config, "hooks", "state")
    for path in paths:
        with suppress(OraclesError):
            for event, group, index in hook_table.our_positions(settings_file.read(path)):
                place = f"{re.sub(r'(?<=.)(?=[A-Z])', '_', event).lower()}:{group}:{index}"
                record = records.get(f"{path}:{place}") or records.get(f"{path.resolve()}:{place}")
                if "trusted_hash" not in table(record) or table(record).get("enabled") is False:
                    yield event


def _status(hook: Mapping[str, Any]) -> str:
    """Return why Codex skips a hook, if it does."""
    if not hook.get("enabled", True):
        return "disabled"
    return hook["trustStatus"] if hook.get("trustStatus") in ("untrusted", "modified") else ""


def list_hooks(root: Path, env: Mapping[str, str]) -> list[Any]:
    program = executables.on_path(host.KEY, env)
    if program is None:
        raise OraclesError("`codex` is not on PATH")
    client = {"name": "oracles", "version": "1"}
    messages = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": client}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [str(root)]}},
    ]

    def ask(server: process.Child) -> list[Any]:
        assert server.stdin
        assert server.stdout
        # The server exits when its input ends, so that stays open until the answer has come.
        server.stdin.write("".join(f"{json.dumps(message)}\n" for message in messages).encode())
        server.stdin.flush()
        answer = next(line for line in map(json.loads, server.stdout) if line.get("id") == 2)
        return list(answer["result"]["data"][0]["hooks"])

    with process.start([str(program), *_OFFLINE, "app-server"], Path("/"), env) as server:
        try:
            return threads.start(lambda: ask(server)).result(_SECONDS)
        except (OSError, ValueError, LookupError, StopIteration) as error:
            raise OraclesError("`codex app-server` did not list its hooks") from error
        finally:
            process.end(server)
