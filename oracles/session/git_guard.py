"""Denies a command that would commit a secret, and runs the gate before one that pushes."""

import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from oracles.checks import secrets
from oracles.checks.context import RunContext
from oracles.core.errors import OraclesError
from oracles.core.finding import Finding, Verdict
from oracles.engine import commit_checks
from oracles.git import diffs, log, repo
from oracles.git.repo import Git
from oracles.report import agent, user
from oracles.report.lines import one_line, skip_notices
from oracles.session import gate, git_commands, guesses, hook_bypass, windows
from oracles.session.events import BeforeShell, Response
from oracles.session.git_commands import Push
from oracles.session.git_forecast import Forecast
from oracles.session.hook_call import Call
from oracles.session.shell_steps import Step
from oracles.state import finding_log
from oracles.state.cache import digest
from oracles.state.session_store import WHOLE_SESSION
from oracles.system import dirs
from oracles.system.deadline import Deadline

_ALIAS_SECONDS = 5
_RESERVED_SECONDS = 12
"""Git may run for 10 s past a deadline, and the host lets the command through if we are late."""
_OTHER_PARENTS = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD")


@dataclass
class _Review:
    """What the checks of one command found, with the paths that the agent can open."""

    pushes: bool
    findings: dict[str, Finding] = field(default_factory=dict)
    """The blocking ones, each under a key that survives a move of its line."""
    heard: set[Finding] = field(default_factory=set)
    """The guesses among them that have already stopped the agent."""
    by_root: list[tuple[Path, Sequence[Finding]]] = field(default_factory=list)
    always_denies: bool = False
    unchecked: list[str] = field(default_factory=list)

    def add_secrets(self, verdict: Verdict, root: Path, call: Call) -> None:
        self.always_denies |= any(not finding.is_guess for finding in verdict.findings)
        self.unchecked += skip_notices(verdict.outcomes).values()
        self.add(verdict.findings, root, call)

    def add(self, findings: Sequence[Finding], root: Path, call: Call) -> None:
        self.by_root.append((root, findings))
        self.heard.update(call.with_agent_paths(guesses.heard(findings, root, call.state), root))
        counts: Counter[str] = Counter()
        for finding in call.with_agent_paths(findings, root):
            if finding.oracle == secrets.ORACLE.name:
                # It is the same secret in the work tree, the index and a commit.
                self.findings.setdefault(f"denied {finding.identity}", finding)
            elif finding.blocks and not finding.is_question:
                kind = digest(str(root), finding.path, finding_log.kind_of(finding))
                counts[kind] += 1
                self.findings[f"denied {kind} {counts[kind]}"] = finding


def before(event: BeforeShell, call: Call) -> Response:
    deadline = Deadline(abandoned=call.request.abandoned)
    env = call.request.env
    steps = git_commands.steps(event.command or "", event.cwd, env, deadline.within(_ALIAS_SECONDS))
    response = _guard(steps, deadline, call)
    if not response.blocks:
        hook_bypass.save_notices(steps, call)
    return response


def _guard(steps: Sequence[Step], deadline: Deadline, call: Call) -> Response:
    pushes = any(map(git_commands.push_of, steps))
    if not pushes and not any(map(git_commands.commits, steps)):
        return Response()

    allowed = call.capabilities.before_shell_seconds(call.root)
    seconds = max(allowed - _RESERVED_SECONDS, allowed / 2)
    deadline = replace(deadline, at=call.request.started + seconds)
    review = _Review(pushes)
    gated: dict[Path, list[Push]] = {}
    for root, own_steps in _by_work_tree(steps).items():
        context = replace(call.open(root), root=root, deadline=deadline)
        try:
            forecast = _check_secrets(own_steps, context, review, call)
        except OraclesError as error:
            call.tally.failed = True
            review.unchecked.append(f"nothing in {root} was checked: {one_line(str(error))}")
            continue
        if forecast.pushes and context.settings.before_push:
            gated[root] = forecast.pushes

    if gated and not review.always_denies:
        verdicts, errors = _run_gate(call, seconds)
        review.unchecked += errors.values()
        for root, verdict in verdicts.items():
            if _is_pushed(root, gated):
                review.unchecked += skip_notices(verdict.outcomes).values()
                review.add([finding for finding in verdict.findings if finding.blocks], root, call)
    if review.unchecked and time.monotonic() >= deadline.at:
        hint = "`oracles install` sets the full time"
        review.unchecked.append(f"the hook's timeout left {seconds:g} s for the checks; {hint}")
    return Response() if call.request.abandoned.is_set() else _respond(review, call)


def _run_gate(call: Call, seconds: float) -> tuple[dict[Path, Verdict], dict[str, str]]:
    """Run the gate of the end of a turn, within `seconds` of the hook's start."""
    # An agent's calls that may write run one at a time.
    gaps = windows.settle(call, is_over=lambda snapshot: snapshot.agent == call.event.agent)
    gaps |= windows.catch_up_with_background(call, is_running=True)
    results = gate.check_session(call, seconds)
    if not results.is_complete and not results.errors:
        line = "the gate gave no result, as files were edited while it ran"
        gaps[line] = line
    return results.verdicts, gaps | results.errors


def _by_work_tree(steps: Sequence[Step]) -> dict[Path, list[Step]]:
    """Group the steps by work tree, and keep the trees in which they commit or push."""
    created: list[Path] = []
    grouped: defaultdict[Path, list[Step]] = defaultdict(list)
    has_cloned = False
    for step in steps:
        has_cloned |= git_commands.subcommand(step) in ("clone", "worktree")
        if has_cloned and not step.folder.exists():
            continue
        if git_commands.subcommand(step) == "init":
            created.append(step.folder.joinpath(*git_commands.arguments(step).operands[:1]))
        roots = [folder for folder in created if step.folder.is_relative_to(folder)]
        roots += filter(None, [repo.work_tree(step.folder)])
        if roots and (root := max(roots, key=lambda folder: len(folder.parts))).is_dir():
            grouped[root].append(step)
    return {
        root: own
        for root, own in grouped.items()
        if any(git_commands.commits(step) or git_commands.push_of(step) for step in own)
    }


def _check_secrets(
    steps: Sequence[Step], context: RunContext, review: _Review, call: Call
) -> Forecast:
    root = context.root
    with _repository(context) as git:
        forecast = Forecast.of(steps, git)
        parents = list(filter(None, map(git.commit, ("HEAD", *_OTHER_PARENTS))))
        unpushed = _unpushed(forecast.pushes, git)
    for files in forecast.commits:
        review.add_secrets(commit_checks.check_planned(files, parents, context), root, call)
    if forecast.amended is not None and parents and parents[0] in unpushed:
        # The push sends the commit that replaces HEAD, which may be how a secret is taken out.
        unpushed.remove(parents[0])
        patch = log.patches(git, parents[:1])[parents[0]]
        files = diffs.by_path([(None, version) for version in patch.after]) | forecast.amended
        files = dict.fromkeys(version.path for version in patch.before) | files
        review.add_secrets(commit_checks.check_planned(files, patch.parents, context), root, call)
    review.add_secrets(commit_checks.check(unpushed, context), root, call)
    return forecast


@contextmanager
def _repository(context: RunContext) -> Iterator[Git]:
    """Yield the project's git, or an empty stand-in if the command has yet to run `git init`."""
    if context.git:
        yield context.git
        return
    with tempfile.TemporaryDirectory(dir=dirs.temporary(context.env)) as folder:
        git = Git(context.root, context.env, context.deadline, folder=folder)
        git.run("init", "--quiet")
        yield git


def _unpushed(pushes: Sequence[Push], git: Git) -> list[str]:
    tips = [git.commit(revision) for push in pushes for revision in push.revisions]
    ref_sets = [ref_set for push in pushes for ref_set in push.ref_sets]
    selected = [*filter(None, tips), *ref_sets]
    return log.commit_ids(git, *selected, "--not", "--remotes") if selected else []


def _is_pushed(root: Path, gated: Mapping[Path, Sequence[Push]]) -> bool:
    """Say whether the command pushes from this work tree, or its branch from another one."""
    branch = repo.branch(root)
    return root in gated or any(
        branch in push.revisions or "--branches" in push.ref_sets
        for other, pushes in gated.items()
        if repo.common_folder(other) == repo.common_folder(root)
        for push in pushes
    )


def _respond(review: _Review, call: Call) -> Response:
    """Deny for a certain secret, or for a finding that is yet to stop a command or the agent."""
    action = "push" if review.pushes else "commit"
    unheard = {key: found for key, found in review.findings.items() if found not in review.heard}
    unchecked = list(dict.fromkeys(review.unchecked))
    to_agent = agent.unchecked(action, unchecked) if unchecked else ""
    for_user = [user.unchecked(action, unchecked)] if unchecked else []

    # With nothing to remember it by, a finding would deny every try.
    is_new = bool(call.state.store.give(WHOLE_SESSION, unheard)) and not call.state.storage_error
    denies = is_new or review.always_denies
    if denies:
        for root, findings in review.by_root:
            guesses.note_heard(findings, root, call.state)
        denial = agent.command_denial(action, [*unheard.values()], is_final=review.always_denies)
        to_agent = "\n".join(filter(None, [denial, to_agent]))
    elif review.findings:
        for_user.append(user.let_through(action, [*review.findings.values()]))
    return Response(to_agent, denies, {line: line for line in for_user})
