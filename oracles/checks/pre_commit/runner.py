"""Runs chosen hooks through pre-commit or prek, in a copy of the tree."""

import json
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from oracles.checks import project_env
from oracles.checks.base import Problem, Tree
from oracles.checks.context import RunContext
from oracles.checks.pre_commit import results
from oracles.checks.pre_commit.hooks import Entry
from oracles.checks.tools import Plan
from oracles.core.finding import Finding, Status
from oracles.git import baseline_tree, repo
from oracles.git.repo import Git
from oracles.system.search_path import PROJECT_FOLDERS

_OFFLINE = {
    "GIT_ALLOW_PROTOCOL": "none",
    "PIP_NO_INDEX": "1",
    "UV_OFFLINE": "1",
    "npm_config_offline": "true",
    "GOPROXY": "off",
    "CARGO_NET_OFFLINE": "true",
    "GOTOOLCHAIN": "local",
    "RUSTUP_AUTO_INSTALL": "0",
    "COREPACK_ENABLE_NETWORK": "0",
}
"""Neither runner has an offline switch. Only installed hooks run, and this is a second guard."""

_HEADING = re.compile(r"^hook-(\d+)\.{3,}.*?(Passed|Failed|Skipped)$", re.MULTILINE)
_RUNNERS_LINE = re.compile(r"^- (hook id|exit code|duration|description): .*\n?", re.MULTILINE)
_NOT_RUNNABLE = re.compile(r"^- exit code: 12[67]$|^Executable `.*` not found$", re.MULTILINE)
_BATCH = 1000


def search_path(folder: Path, runner: Path, context: RunContext) -> str:
    """Put the project's programs first, as they are in the shell that its developers commit in."""
    bases = (folder, context.root, repo.main_checkout(context.root))
    own = [str(base / name) for base in bases for name in PROJECT_FOLDERS]
    found = dict.fromkeys(filter(os.path.isdir, own))
    return os.pathsep.join([*found, context.env.get("PATH", os.defpath), str(runner.parent)])


@dataclass(frozen=True)
class Runner:
    """Runs the hooks of one config in a copy."""

    tree: Tree
    copy: Tree
    live_folder: Path
    plan: Plan
    context: RunContext

    @property
    def _folder(self) -> Path:
        return self.copy.locate(self.live_folder)

    @property
    def _git(self) -> Git:
        return Git(self._folder, self.context.env, self.context.deadline)

    def check(self, entries: Sequence[Entry]) -> Iterator[Finding | Problem]:
        self._stage()
        failed = self._run(entries)
        if len(entries) == 1 or not self._rewritten():
            for entry, output in failed:
                yield from self._findings(entry, output)
            return
        # Each hook saw what those before it wrote, so run the failed ones again, one by one.
        for suspect, _ in failed:
            self._git.run("checkout", "--quiet", "--", ".")
            for entry, output in self._run([suspect]):
                yield from self._findings(entry, output)

    def _stage(self) -> None:
        """Fill the index: a runner only notices that a hook changed a file which is in it."""
        assert self.context.git
        if self._folder == self.copy.root:
            baseline_tree.add_repository(self.copy.root, self.context.git)
        else:
            # The hooks of a nested config take its folder for the root.
            self._git.run("init", "--quiet", "--template=")
        self._git.run("add", "--all")

    def _rewritten(self) -> list[str]:
        names = self._git.fields("diff", "--name-only", "-z")
        return [str((self._folder / name).relative_to(self.copy.root)) for name in names]

    def _run(self, entries: Sequence[Entry]) -> list[tuple[Entry, str]]:
        """Run the hooks on the changed files, and return each that failed with its output."""
        assert self.plan.program
        config = self.copy.root / ".git/chosen-hooks.yaml"
        config.parent.mkdir(exist_ok=True)
        config.write_text(json.dumps(_config_for(entries), ensure_ascii=False, default=str))
        path = search_path(self.live_folder, self.plan.program, self.context)
        env = {**_OFFLINE, "PATH": path, "PWD": str(self._folder), **dict(self.plan.env)}
        plan = replace(self.plan, args=(), env=tuple(env.items()), folder=self._folder)
        plan = project_env.isolated(plan, self.copy, self.context)
        context = self.context.for_copy()
        options = ("run", "--color=never", f"--config={config}", "--hook-stage=manual")

        outputs: dict[int, str] = {}
        touched = (self.copy.root / path for path in self.tree.touched)
        names = [f"./{os.path.relpath(file, self._folder)}" for file in touched]
        for start in range(0, len(names), _BATCH):
            batch = names[start : start + _BATCH]
            completed = context.run(plan, *options, *self.plan.args, "--files", *batch)
            _, *parts = _HEADING.split(completed.expect({0, 1}).output_text)
            if completed.status and "Failed" not in parts[1::3]:
                raise completed.failure()
            for number, ending, output in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
                if ending == "Failed":
                    outputs[int(number)] = outputs.get(int(number), "") + output
        return [(entries[number], output) for number, output in outputs.items()]

    def _findings(self, entry: Entry, output: str) -> Iterator[Finding | Problem]:
        assert self.plan.program
        hook = entry.hook.id
        if rewritten := self._rewritten():
            for path in rewritten:
                is_given = entry.hook.is_given(self.tree.live / path)
                target = ["--files", path] if is_given else ["--all-files"]
                command = shlex.join([self.plan.program.name, "run", hook, *target])
                yield from results.rewrites(hook, path, self.tree, self.copy, command)
        elif _NOT_RUNNABLE.search(output):
            yield Problem(f"the hook `{hook}` needs a program that is missing", Status.SKIPPED)
        else:
            text = _RUNNERS_LINE.sub("", output)
            yield from results.complaints(hook, text, self.tree.touched, self.copy, self._folder)


def _config_for(entries: Sequence[Entry]) -> dict[str, object]:
    """Build a config of these hooks alone, since a runner clones every repository in one."""
    repos = []
    for number, entry in enumerate(entries):
        (source,) = entry.config["repos"]
        keys = {"name": f"hook-{number}", "stages": ["manual"], "fail_fast": False}
        if not entry.hook.pass_filenames:
            # The file that calls for it may be in only one of the two trees.
            keys["always_run"] = True
        own = {key: value for key, value in source["hooks"][0].items() if key != "priority"}
        repos.append(source | {"hooks": [own | keys]})
    return entries[0].config | {"repos": repos}
