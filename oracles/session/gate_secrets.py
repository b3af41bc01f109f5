"""Searches for the secrets that a session's recorded edits do not show."""

from oracles.checks import secrets
from oracles.checks.context import RunContext
from oracles.core.finding import Outcome, Status, Tempo, Verdict
from oracles.engine import commit_checks
from oracles.engine.runner import enabled_oracles, run_oracles
from oracles.git import diffs, log, texts
from oracles.session import ignored_files, unread_files, windows
from oracles.session.hook_call import Call
from oracles.state.cache import digest
from oracles.state.stamp_cache import StampCache

_history_cache: StampCache[Verdict] = StampCache()


def added_to(verdict: Verdict, context: RunContext, call: Call) -> Verdict:
    """Add the secrets that are not in the session's recorded edits."""
    others = _check_whole_files(context, call) + _check_commits(context, call)
    findings = {finding.identity: finding for finding in reversed(others.findings)}
    for finding in verdict.findings:
        findings.pop(finding.identity, None)
    missed = tuple(outcome for outcome in others.outcomes if outcome.status is not Status.RAN)
    return verdict + Verdict(tuple(findings.values()), missed)


def _check_whole_files(context: RunContext, call: Call) -> Verdict:
    """Search the files that the session exposed to git, or changed from an unknown text."""
    uncompared = unread_files.kept(context, call.state)
    paths = uncompared | ignored_files.exposed_files(context, call.state)
    if not paths:
        return Verdict()
    pairs = [(None, diffs.Version(path)) for path in sorted(paths)]
    created, unread = texts.read(context.root, None, pairs)
    scanners = enabled_oracles(context, Tempo.STOP, only={secrets.ORACLE.name})
    reason = "was only searched for secrets, as its earlier text is unknown"
    skips = (
        Outcome("git", Status.SKIPPED, f"{change.path} {reason}")
        for change in created
        if change.path in uncompared
    )
    verdict = run_oracles(created, context, Tempo.STOP, scanners, unread)
    return verdict + Verdict(outcomes=tuple(skips))


def _check_commits(context: RunContext, call: Call) -> Verdict:
    """Search the session's commits that are still on a branch."""
    made = set(windows.commits(context.root, call))
    if not made or context.git is None:
        return Verdict()
    found = call.state.ledger.found_commit(context.root)
    bounds = ["--ignore-missing", "HEAD", "--branches", *([f"^{found}"] if found else [])]
    commits = [commit for commit in log.commit_ids(context.git, *bounds) if commit in made]
    key, state = (call.state.ledger.session, context.root), digest(repr(context.settings), *commits)
    verdict = _history_cache.get(key, state)
    if verdict is None:
        verdict = commit_checks.check(commits, context)
        if not verdict.failed and context.deadline.remaining:
            _history_cache.put(key, (), verdict, state)
    return verdict
