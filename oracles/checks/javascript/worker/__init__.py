"""Keeps a project's ESLint and prettier loaded between edits. `main.cjs` is the other side."""

import json
import os
import queue
import re
import threading
import time
from concurrent.futures import wait
from contextlib import suppress
from pathlib import Path

from oracles.checks.context import RunContext
from oracles.checks.tools import Plan
from oracles.core.errors import OraclesError, OutOfTimeError
from oracles.core.finding import Tempo
from oracles.state.cache import digest
from oracles.system import files, process, threads

IDLE_SECONDS = 15 * 60
MEGABYTES = 3000
_MOST_WORKERS = 6
_ANSWER_SECONDS = 120
_RETRY_SECONDS = 300
_POLL_SECONDS = 0.05

_MAIN = Path(__file__).with_name("main.cjs")
_MARK = b"oracles-worker "
_SETTINGS = re.compile(r"PATH|CI|(NODE|ESLINT|PRETTIER|TSESTREE)_.*")
"""Sessions share a worker if they agree on these variables."""

_resident = threading.Event()


def stay_resident() -> None:
    """Allow workers. Only the daemon lives long enough to gain from one."""
    _resident.set()


def serves(context: RunContext) -> bool:
    """Say whether a worker would be used. The end of a turn runs the command, as CI does."""
    return _resident.is_set() and context.tempo < Tempo.STOP


def run(
    tool: str, plan: Plan, context: RunContext, file: Path, *args: str, stdin: str
) -> process.Completed:
    """Run the planned command on one file's text, in a worker if there can be one."""
    if serves(context):
        slot = _slot(tool, plan, context)
        limit = context.settings.server_memory_mb or MEGABYTES
        request = {
            "args": [*plan.args, *args],
            "file": str(file),
            "text": stdin,
            "megabytes": limit,
        }
        # A tool that is still loading at the deadline goes on, and is ready for the next edit.
        answer = threads.start(lambda: slot.ask(request, plan, context))
        threads.end_turn()
        while not wait([answer], min(context.deadline.remaining, _POLL_SECONDS)).done:
            if not context.deadline.remaining:
                raise OutOfTimeError(f"{tool} did not finish in time")
        if completed := answer.result():
            return completed
    return context.run(plan, *args, stdin=stdin)


class _Worker:
    def __init__(self, tool: str, plan: Plan, context: RunContext) -> None:
        env = context.env_for(plan)
        options = env.get("NODE_OPTIONS", "")
        settings = {"tool": tool, "idleSeconds": IDLE_SECONDS, "nodeOptions": options}
        env["ORACLES_WORKER"] = json.dumps(settings)
        env["NODE_OPTIONS"] = f"{options} --require {json.dumps(str(_MAIN), ensure_ascii=False)}"
        self._child = process.start(
            [str(plan.program), "--version"], plan.folder or context.root, env
        )
        self._answers: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threads.start(self._read)
        threads.start(self._drain_errors)

    def ask(self, request: object) -> dict[str, str] | None:
        """Return the answer, or `None` if the worker has ended, hangs or is stale."""
        assert self._child.stdin
        with suppress(OSError, ValueError, queue.Empty):
            self._child.stdin.write(json.dumps(request).encode() + b"\n")
            self._child.stdin.flush()
            answer: dict[str, str] | None = json.loads(self._answers.get(timeout=_ANSWER_SECONDS))
            return answer
        return None

    def stop(self) -> None:
        process.end(self._child)

    def _read(self) -> None:
        assert self._child.stdout
        for line in self._child.stdout:
            if line.startswith(_MARK):
                self._answers.put(line.removeprefix(_MARK))
        self._answers.put(b"")
        self.stop()

    def _drain_errors(self) -> None:
        assert self._child.stderr
        while self._child.stderr.read(1 << 16):
            pass


class _Slot:
    """The worker of one tool in one folder, which is replaced whenever it goes stale."""

    def __init__(self, tool: str) -> None:
        self._tool = tool
        self._worker: _Worker | None = None
        self._lock = threading.Lock()
        self._failure = ("", 0.0)
        """The configs under which a new worker failed, and when."""

    def ask(self, request: object, plan: Plan, context: RunContext) -> process.Completed | None:
        with self._lock:
            if not context.deadline.remaining:
                return None
            worker = self._worker
            answer = worker and worker.ask(request)
            answer = answer or self._ask_new_worker(request, plan, context)
        if answer is None:
            return None
        stdout, stderr = (answer[name].encode(errors="replace") for name in ("stdout", "stderr"))
        return process.Completed(self._tool, int(answer["status"] or 0), stdout, stderr)

    def stop(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.stop()

    def _ask_new_worker(
        self, request: object, plan: Plan, context: RunContext
    ) -> dict[str, str] | None:
        self.stop()
        configs = digest(*map(context.files.text, plan.configs))
        if self._failure[0] == configs and time.monotonic() - self._failure[1] < _RETRY_SECONDS:
            return None
        with suppress(OraclesError):
            worker = self._worker = _Worker(self._tool, plan, context)
            if answer := worker.ask(request):
                return answer
        self.stop()
        self._failure = (configs, time.monotonic())
        return None


_slots: dict[object, _Slot] = {}
"""Least recently used first."""
_slots_lock = threading.Lock()


def _slot(tool: str, plan: Plan, context: RunContext) -> _Slot:
    assert plan.program
    shared = sorted(item for item in context.env.items() if _SETTINGS.fullmatch(item[0]))
    program = files.stamp(Path(os.path.realpath(plan.program)))
    key = (program, plan.folder or context.root, plan.env, *shared)
    with _slots_lock:
        slot = _slots[key] = _slots.pop(key, _Slot(tool))
        if len(_slots) > _MOST_WORKERS:
            _slots.pop(next(iter(_slots))).stop()
    return slot
