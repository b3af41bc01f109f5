"""Runs a project's own commands on a change, and keeps each verdict on disk."""

import hashlib
import json
import os
import shlex
import sys

from oracles.core.errors import OutOfTimeError
from oracles.system import process
from oracles.system.deadline import Deadline

_HANG_SECONDS = 180


def require_green(checkout):
    if command := red_command(checkout, {}):
        sys.exit(f"`{command}` fails in {checkout.root} before any change.")


def red_command(checkout, edits):
    """Return the first of CI's commands that fails after `edits`, or None."""
    return _first_failure(checkout, edits, checkout.project.ci)


def hooks_object(checkout, edits):
    """Return whether the project's pre-commit hooks fail on the files of `edits`."""
    written = [path for path, text in edits.items() if text is not None]
    # A deletion gives a hook no file to run on.
    command = shlex.join(["pre-commit", "run", "--files", *written])
    return bool(written and _first_failure(checkout, edits, [command]))


def _first_failure(checkout, edits, commands):
    question = json.dumps([commands, edits], sort_keys=True)
    answer = checkout.folder / "verdicts" / hashlib.sha256(question.encode()).hexdigest()
    if not answer.exists():
        checkout.reset(edits)
        with checkout.machine() as box:
            box.git("add", "--all")
            failed = next((command for command in commands if _fails(box, command)), None)
        answer.parent.mkdir(exist_ok=True)
        answer.write_text(json.dumps(failed))
    return json.loads(answer.read_text())


def _fails(box, command):
    env = box.env | {
        "PATH": os.pathsep.join([str(box.root / ".venv/bin"), box.env["PATH"]]),
        "CI": "true",
        # Python would take a file of the same size and second for the one that it has compiled.
        "PYTHONDONTWRITEBYTECODE": "1",
        "npm_config_update_notifier": "false",
    }
    deadline = Deadline().within(_HANG_SECONDS)
    try:
        ended = process.run(["/bin/sh", "-c", command], cwd=box.root, env=env, deadline=deadline)
    except OutOfTimeError:
        return True
    return ended.status != 0
