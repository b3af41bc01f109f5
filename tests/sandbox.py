"""A scratch home and a real git repository, for the product to work in."""

import json
import os
import random
import shutil
import string
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from oracles.daemon import client, lifecycle
from oracles.daemon.protocol import Request
from oracles.hosts.claude.simulator import FakeHost
from oracles.hosts.hook_handler import handle
from oracles.lsp import pool
from tests.fork_server import ForkServer

CHECKOUT = Path(__file__).resolve().parent.parent
BIN = Path(sys.executable).parent
GIT = shutil.which("git")
FORK_SERVER = ForkServer()

_TIMEOUT_SECONDS = 300
_IDENTITY = ("-c", "user.name=Tests", "-c", "user.email=tests@example.com")


class Sandbox:
    def __init__(self, folder):
        self.folder = folder
        self.may_fork = True
        self.hook = BIN / "oracles-hook"
        self.home = folder / "home"
        self.root = folder / "my projé"
        self.env = {
            "HOME": str(self.home),
            "CLAUDE_CONFIG_DIR": str(self.home / ".claude"),
            "XDG_CONFIG_HOME": str(self.home / ".config"),
            "XDG_DATA_HOME": str(self.home / ".local/share"),
            "XDG_STATE_HOME": str(self.home / ".local/state"),
            "XDG_CACHE_HOME": str(self.home / ".cache"),
            "XDG_RUNTIME_DIR": str(folder),
            "TMPDIR": str(folder / "tmp"),
            "PATH": os.pathsep.join(dict.fromkeys([os.path.dirname(GIT), "/usr/bin", "/bin"])),
            "LANG": "C.UTF-8",
            # No test may depend on how busy the machine is.
            "ORACLES_BUDGET_MS": "60000",
        }
        for path in (self.home, self.root, folder / "tmp"):
            path.mkdir()
        self.git("init", "--quiet", "--initial-branch=main")

    def close(self):
        lifecycle.stop(client.address(self.env))
        pool.stop_all(under=self.folder)

    def git(self, *args, cwd=None):
        return self.run(GIT, *_IDENTITY, *args, cwd=cwd, check=True).stdout.strip()

    def run(self, *command, cwd=None, env=None, **options):
        if "stdin" not in options:
            options.setdefault("input", "")
        return subprocess.run(
            [str(word) for word in command],
            cwd=cwd or self.root,
            env=self.env | (env or {}),
            capture_output=True,
            text=True,
            timeout=_TIMEOUT_SECONDS,
            **options,
        )

    def put(self, path, content):
        """Writes a file as a person would: no hook hears of it."""
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def commit(self, files=None):
        for path, content in (files or {}).items():
            self.put(path, content)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message=Work")

    def program(self, path, script):
        file = self.put(path, f"#!/bin/sh\n{script}\n")
        file.chmod(0o755)
        return file

    def personal(self, text):
        return self.put(self.home / ".config/oracles/oracles.toml", text)

    def agent(self, cwd=None):
        """A new agent session whose hooks run in this process, which is much the quickest."""

        def hook(payload, args):
            reply = handle(Request(list(args), str(self.root), self.env, payload, time.monotonic()))
            reply.record()
            assert reply.status == 0 or b'"Stop"' in payload
            return reply

        return FakeHost(hook, cwd or self.root)

    def hooked_agent(self, cwd=None):
        """A new agent session that goes through the real executable, and so starts a daemon."""
        return FakeHost.running([str(self.hook)], cwd or self.root, self.env)

    def oracles(self, *args, cwd=None, env=None, **options):
        """Runs the command in a fork, unless the test or its variables need a real start."""
        command = [str(word) for word in (BIN / "oracles", *args)]
        cwd, env = cwd or self.root, self.env | (env or {})
        if self.may_fork and options.keys() <= {"input", "stdin", "check"}:
            forked = FORK_SERVER.run(command, cwd=cwd, env=env, timeout=_TIMEOUT_SECONDS, **options)
            if forked:
                return forked
        return self.run(*command, cwd=cwd, env=env, **options)

    def trust(self, answer="y", **options):
        """Runs `oracles trust` at a terminal."""
        keyboard, terminal = os.openpty()
        try:
            os.write(keyboard, f"{answer}\n".encode())
            return self.oracles("trust", stdin=terminal, **options)
        finally:
            os.close(keyboard)
            os.close(terminal)

    def check(self, *args, **options):
        """The JSON report of `oracles check`, with its exit status."""
        ended = self.oracles("check", "--format=json", *args, **options)
        assert ended.stdout, ended.stderr
        return json.loads(ended.stdout) | {"status": ended.returncode}


@contextmanager
def sandbox():
    # Not pytest's `tmp_path`, which is too long for a socket to lie in.
    with tempfile.TemporaryDirectory(prefix="o-", dir="/tmp") as folder:
        box = Sandbox(Path(folder).resolve())
        try:
            yield box
        finally:
            box.close()


def places(report):
    return [(item["path"], item["line"], item["rule"]) for item in report["findings"]]


def github_token(seed=0):
    return "ghp_" + "".join(random.Random(seed).sample(string.ascii_letters + string.digits, 36))


def notebook(*cells, language="python"):
    """A notebook as Jupyter saves it. A cell that starts with `# ` is Markdown."""
    rows = [
        {"cell_type": "markdown", "metadata": {}}
        if source.startswith("# ")
        else {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": []}
        for source in cells
    ]
    for number, (row, source) in enumerate(zip(rows, cells, strict=True), start=1):
        row |= {"id": f"c{number}", "source": source.splitlines(keepends=True)}
    metadata = {"language_info": {"name": language}}
    document = {"cells": rows, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(document, indent=1) + "\n"


def rule(name, pattern, severity="error", extra=""):
    return (
        f"id: {name}\nlanguage: python\nseverity: {severity}\nmessage: {name} matched\n"
        f"rule:\n  pattern: {pattern}\n{extra}"
    )


GUARD_RULE = """\
id: job-needs-guard
language: python
severity: error
message: This job never calls guard()
note: Call guard() first.
files: ["jobs/**"]
rule:
  kind: function_definition
  not:
    has: {pattern: guard(), stopBy: end}
"""


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return bool(state.stdout.strip()) and not state.stdout.strip().startswith("Z")


def eventually(condition, seconds=60):
    end = time.monotonic() + seconds
    while not (result := condition()) and time.monotonic() < end:
        time.sleep(0.02)
    return result
