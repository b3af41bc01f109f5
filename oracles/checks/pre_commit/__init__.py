"""Runs the project's pre-commit hooks that no other oracle covers, in a copy of the tree."""

import json
import os
import re
import shlex
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from oracles.checks import pre_commit_config, project_env
from oracles.checks.base import Problem, Tree, TreeOracle
from oracles.checks.context import RunContext
from oracles.checks.pre_commit import hooks, results
from oracles.checks.pre_commit.hooks import Entry
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.config import schema
from oracles.core.errors import UnavailableError, UnsupportedError
from oracles.core.finding import Finding, Status
from oracles.git import baseline_tree, repo
from oracles.git.repo import Git
from oracles.system import files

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

_PROJECT_PROGRAMS = (".venv/bin", "venv/bin", "node_modules/.bin")
_HEADING = re.compile(r"^hook-(\d+)\.{3,}.*?(Passed|Failed|Skipped)$", re.MULTILINE)
_RUNNERS_LINE = re.compile(r"^- (hook id|exit code|duration|description): .*\n?", re.MULTILINE)
_NOT_RUNNABLE = re.compile(r"^- exit code: 12[67]$|^Executable `.*` not found$", re.MULTILINE)
_BATCH = 1000


def _plan(path: str, workspace: Workspace) -> Plan | None:
    configs = []
    for folder in workspace.parents(path):
        candidates = (folder / name for name in pre_commit_config.FILES)
        configs += list(filter(workspace.files.exists, candidates))[:1]
    if not configs:
        return None
    runner = workspace.files.memo(("runner", configs[-1]), lambda: _runner(configs[-1], workspace))
    return Plan(runner, configs=tuple(configs))


def _runner(config: Path, workspace: Workspace) -> Path:
    """Find pre-commit or prek, whichever has more of the hooks installed."""
    path = str(config.relative_to(workspace.root))
    installed, errors = {}, []
    for name in ["prek"] if config.suffix == ".toml" else hooks.INSTALL:
        try:
            program = workspace.find_tool(name, path, hint="install it", allow_bundled=False)
        except UnavailableError as error:
            errors.append(error)
            continue
        entries = hooks.read(config, workspace.files.text(config), name, workspace)
        installed[program] = sum(hooks.is_installed(entry, name, workspace) for entry in entries)
    if not installed:
        raise errors[0]
    return max(installed, key=installed.__getitem__)


def _inspect(tree: Tree, plan: Plan, context: RunContext) -> Iterator[Finding | Problem]:
    assert plan.program
    if context.git is None:
        raise UnsupportedError("it needs a git repository")
    for config in plan.configs:
        if not tree.locate(config).is_file():
            continue
        text = files.text_or_empty(tree.locate(config))
        chosen, left_out = [], defaultdict(list)
        for entry in hooks.read(config, text, plan.program.name, context):
            if entry.hook.id in context.settings.of(results.NAME).ignore:
                continue
            given = [path for path in tree.touched if entry.hook.is_given(tree.live / path)]
            if not (given or entry.hook.always_run) or hooks.is_covered(entry.hook, given, context):
                continue
            if reason := _obstacle(entry, config, tree, plan.program, context):
                left_out[reason].append(f"`{entry.hook.id}`")
            else:
                chosen.append(entry)
        for reason, names in left_out.items():
            subject = "the hook" if len(names) == 1 else "each of the hooks"
            yield Problem(f"{subject} {', '.join(names)} {reason}", Status.SKIPPED)
        if chosen:
            with project_env.private_copy(tree, context) as copy:
                yield from _Runner(tree, copy, config.parent, plan, context).check(chosen)


def _obstacle(entry: Entry, config: Path, tree: Tree, runner: Path, context: RunContext) -> str:
    """Say why the hook cannot run here, or return "" if it can."""
    if hooks.needs_network(entry.hook):
        return "needs the network, so it was not run"
    if not hooks.is_installed(entry, runner.name, context):
        return f"is not installed; run `{hooks.INSTALL[runner.name]}`"
    for change in tree.changes if context.caller.is_agent else ():
        if tree.live / change.path == config:
            text = change.before.text if change.before else "repos: []"
            known = hooks.read(config, text, runner.name, context)
            if entry.command not in [old.command for old in known]:
                return "is an agent's, so hooks do not run it; `oracles check` does"
    program = hooks.program(entry.hook)
    if os.sep in program:
        script = Path(os.path.normpath(config.parent / program))
        if context.is_agents_program(script):
            return f"runs {program}, which an agent wrote; only `oracles check` runs that"
        program = str(tree.locate(script) if tree.locate(script).exists() else script)
    if program and not shutil.which(program, path=_search_path(config.parent, runner, context)):
        return f"needs {os.path.basename(program)}, which is not installed"
    return ""


def _search_path(folder: Path, runner: Path, context: RunContext) -> str:
    """Put the project's programs first, as they are in the shell that its developers commit in."""
    bases = (folder, context.root, repo.main_checkout(context.root))
    own = [str(base / name) for base in bases for name in _PROJECT_PROGRAMS]
    found = dict.fromkeys(filter(os.path.isdir, own))
    return os.pathsep.join([*found, context.env.get("PATH", os.defpath), str(runner.parent)])


@dataclass(frozen=True)
class _Runner:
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

    def _names(self) -> list[str]:
        return [os.path.relpath(self.copy.root / path, self._folder) for path in self.tree.touched]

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
        path = _search_path(self.live_folder, self.plan.program, self.context)
        env = {**_OFFLINE, "PATH": path, "PWD": str(self._folder), **dict(self.plan.env)}
        plan = replace(self.plan, args=(), env=tuple(env.items()), folder=self._folder)
        plan = project_env.isolated(plan, self.copy, self.context)
        # In a git hook, these would lead the runner to the real repository.
        outer = {
            key: text for key, text in self.context.env.items() if key not in repo.REDIRECTIONS
        }
        context = replace(self.context, env=outer)
        options = ("run", "--color=never", f"--config={config}", "--hook-stage=manual")

        outputs: dict[int, str] = {}
        names = [f"./{name}" for name in self._names()]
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
                given = [path] if entry.hook.is_given(self.tree.live / path) else []
                target = ["--files", *given] if given else ["--all-files"]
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


ORACLE = TreeOracle(
    name=results.NAME,
    plan=_plan,
    inspect=_inspect,
    summarise=results.summarise,
    config_keys={**schema.TOOL_KEYS, "enabled": schema.CONSENT},
    reads_packages=False,
)
