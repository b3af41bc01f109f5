"""Tells the user of a git command that goes round one of the repository's hooks."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from oracles.checks.context import RunContext
from oracles.checks.tamper import ORACLE, weakening
from oracles.core.errors import OraclesError
from oracles.core.span import Span
from oracles.git import repo
from oracles.session import git_commands, tamper_notices
from oracles.session.hook_call import Call
from oracles.session.shell_steps import Step
from oracles.system import files

_RULE = "bypassed-hook"
_HOOKS = {
    "commit": ("pre-commit", "commit-msg"),
    "merge": ("pre-merge-commit", "commit-msg"),
    "push": ("pre-push",),
    "config": ("pre-commit", "commit-msg", "pre-push"),
}
"""The hooks that can refuse each subcommand. `config` can turn them all off."""
_SWITCHES = {
    r"HUSKY=0|HUSKY_SKIP_HOOKS=(?:1|true)": "husky",
    r"LEFTHOOK=(?:0|false)|LEFTHOOK_EXCLUDE=.+": "lefthook",
    r"SKIP=.+": "pre.commit.config|hook-impl|pre.commit run|overcommit",
    r"SKIP_SIMPLE_GIT_HOOKS=1": "SKIP_SIMPLE_GIT_HOOKS",
    r"(?i:(?:GIT_CONFIG_\w+='?)?core\.hooksPath\b.*)": "",
}
"""Each setting that skips hooks, with what the path or the text of a hook that obeys it holds."""


def save_notices(steps: Sequence[Step], call: Call) -> None:
    """Save a finding for the end of the turn for each step that skips a hook."""
    for step in steps:
        ways = dict(_ways_round(step))
        root = repo.work_tree(step.folder) if ways else None
        if root is None:
            continue
        context = call.open(root)
        if not context.settings.of(ORACLE.name).reports(_RULE):
            continue
        # Whatever is wrong with git, the guard reports it.
        with suppress(OraclesError):
            name = git_commands.subcommand(step)
            findings = [
                weakening.at_stop(
                    _RULE, str(hook), Span.at(1), f"skipped by `git {name}` with {way}"
                )
                for hook in _active_hooks(_HOOKS[name], context)
                for way, mark in ways.items()
                if re.search(mark, f"{hook.parent.name} {files.text_or_empty(hook)}")
            ]
            tamper_notices.save(findings, root, call.state)


def _ways_round(step: Step) -> Iterator[tuple[str, str]]:
    """Yield each way in which the step skips hooks, with the mark of the hooks that it skips."""
    name, args = git_commands.subcommand(step), git_commands.arguments(step)
    if name == "config":
        words = [word.lower() for word in args.operands if word not in ("set", "unset")]
        key, *values = words or [""]
        is_unset = args.has("--unset", "--unset-all") or "unset" in args.operands
        if key == "core.hookspath" and (is_unset or values in ([""], [os.devnull])):
            yield "`core.hooksPath`", ""
        return
    acts = name == "merge" or git_commands.commits(step) or git_commands.push_of(step)
    if name not in _HOOKS or not acts:
        return
    # Git accepts any abbreviation that is not also one of `--no-verbose`.
    if args.has("--no-verify", "--no-verif", "--no-veri") or (name == "commit" and args.has("-n")):
        yield "`--no-verify`", ""
    for setting in step.settings:
        for switch, mark in _SWITCHES.items():
            if re.fullmatch(switch, setting):
                yield f"`{setting.partition('=')[0]}` set", mark


def _active_hooks(names: Sequence[str], context: RunContext) -> list[Path]:
    git = context.git
    if git is None:
        return []
    folder = context.root / os.fsdecode(git.run("rev-parse", "--git-path", "hooks")).strip()
    hooks = [folder / name for name in names if os.access(folder / name, os.X_OK)]
    if folder.name == "_":
        # Husky installs a stub for every hook, which runs the project's file if there is one.
        return [own for hook in hooks if (own := folder.parent / hook.name).is_file()]
    return hooks
