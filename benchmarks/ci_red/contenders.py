"""Plays the cases under each set-up."""

import os
import shlex
import sys
from dataclasses import dataclass

from benchmarks.ci_red import truth
from benchmarks.ci_red.cases import Case
from oracles.hosts.claude.simulator import HookResult
from tests.sandbox import BIN

# `init` fetches tools, so it needs the way to the package registries.
_REGISTRY_VARIABLES = ("PIP_", "NPM_CONFIG_", "SSL_CERT_", "NODE_EXTRA_CA_", "HTTP_", "HTTPS_")


@dataclass(frozen=True)
class Result:
    case: Case
    is_right: bool
    """A mistake was caught, or a correct change got through."""
    said: str = ""


def after_init(checkout, cases):
    checkout.reset()
    with checkout.machine() as box:
        env = {k: v for k, v in os.environ.items() if k.upper().startswith(_REGISTRY_VARIABLES)}
        ended = box.run(BIN / "oracles", "init", "--yes", env=env)
        (checkout.folder / "init.log").write_text(ended.stdout + ended.stderr)
        if ended.returncode:
            sys.exit(f"`oracles init` failed in {checkout.root}:\n{ended.stdout}{ended.stderr}")
        return [_play(checkout, box, case) for case in cases]


def without_init(checkout, cases):
    with checkout.machine() as box:
        return [_play(checkout, box, case) for case in cases]


def pre_commit(checkout, cases):
    if not checkout.has_hooks:
        return []
    return [
        Result(case, truth.hooks_object(checkout, case.edits) == bool(case.red_command))
        for case in cases
    ]


def _play(checkout, box, case):
    """Make the change in one turn of a new session."""
    checkout.reset()
    agent = box.hooked_agent()
    agent.send("SessionStart", source="startup")
    agent.send("UserPromptSubmit", prompt="Make the change.")
    heard = HookResult()
    for path, text in case.edits.items():
        if text is None:
            heard += agent.bash(shlex.join(["rm", path]), box.env)
        else:
            heard += agent.write(path, text)
    # Once the agent has been stopped, the end of the turn cannot change the result.
    if not (heard.blocked or heard.denied):
        heard += agent.end_turn()
    agent.send("SessionEnd")
    said = f"{heard.agent}\n{heard.user}".strip()
    if heard.blocked or heard.denied:
        return Result(case, bool(case.red_command), said)
    # A formatter may have repaired a mistake, or broken a correct change.
    return Result(case, not truth.red_command(checkout, checkout.changes()), said)


SET_UPS = {"init": after_init, "no-init": without_init, "pre-commit": pre_commit}
