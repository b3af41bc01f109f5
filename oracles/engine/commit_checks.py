"""Finds the secrets that commits add. A commit keeps one, whatever the later commits do."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from graphlib import TopologicalSorter

from oracles.checks.base import Oracle, Problem, TextOracle
from oracles.checks.context import RunContext, no_watcher
from oracles.checks.tools import Plan
from oracles.core.change import Source
from oracles.core.finding import Finding, Status, Tempo, Verdict
from oracles.engine.oracle_run import Run, mask_finding
from oracles.engine.runner import enabled_oracles
from oracles.git import diffs, log, texts
from oracles.git.diffs import Version
from oracles.system import files

MAX_COMMITS = 2000
_FILES_PER_CALL = 200

_REMEDY = (
    "Deleting it in a later commit leaves it in history. Rewrite the commit that added it "
    "(`git commit --amend`, or `git reset --soft` to its parent and commit again), and revoke it "
    "if it was ever pushed. If it is not a secret, the user can allow its fingerprint in "
    "oracles.toml."
)

Files = Mapping[str, Version | Source | None]
"""By path: where a file's content is, or its text, or `None` if it is deleted."""


def check(
    commits: Sequence[str], context: RunContext, oracles: Sequence[Oracle] | None = None
) -> Verdict:
    """Report each secret once, at the commit that added it. Give full ids, newest first."""
    verdict = Verdict()
    for scan in _scans(context, oracles) if commits else ():
        findings: list[Finding] = []
        with scan.run.noting_errors():
            findings = _in_history(commits[:MAX_COMMITS], scan)
        if len(commits) > MAX_COMMITS:
            reason = f"only the newest {MAX_COMMITS} of {len(commits)} commits were read"
            scan.run.note(Status.SKIPPED, reason)
        verdict += Verdict(tuple(findings), scan.run.outcomes())
    return verdict


def check_planned(changed: Files, parents: Sequence[str], context: RunContext) -> Verdict:
    """Report the secrets that a commit of these files would add to its parents."""
    verdict = Verdict()
    for scan in _scans(context, None):
        findings: list[Finding] = []
        with scan.run.noting_errors():
            if found := scan.findings([content for content in changed.values() if content]):
                old = scan.identities(_replaced(changed, parents, context))
                findings = _first_of_each(hit for hit in found if hit.identity not in old)
        verdict += Verdict(tuple(findings), scan.run.outcomes())
    return verdict


class _Scan:
    """Runs one oracle on versions of files, each only once, and keeps the findings that block."""

    def __init__(self, run: Run[TextOracle]) -> None:
        self.run = run
        self._found: dict[Version | Source, list[Finding]] = {}

    def findings(self, versions: Sequence[Version | Source]) -> list[Finding]:
        unseen = [version for version in dict.fromkeys(versions) if version not in self._found]
        for start in range(0, len(unseen), _FILES_PER_CALL):
            self._read(unseen[start : start + _FILES_PER_CALL])
        return [finding for version in versions for finding in self._found[version]]

    def identities(self, versions: Sequence[Version]) -> set[str]:
        return {finding.identity for finding in self.findings(versions)}

    def _read(self, versions: Sequence[Version | Source]) -> None:
        context = self.run.context
        self._found |= {version: [] for version in versions}
        stored = [item.blob for item in versions if isinstance(item, Version) and item.blob]
        git = context.git if context.deadline.remaining else None
        blobs = texts.blobs(git, stored) if git and stored else {}
        for version in versions:
            if not context.deadline.remaining:
                self.run.note(Status.FAILED, "the time ran out before every commit was read")
                return
            if (plan := self.run.plan(version.path)) and (source := self._source(version, blobs)):
                as_stored = isinstance(version, Version) and version.blob is not None
                self._found[version] = self._inspect(source, plan, as_stored)

    def _source(self, version: Version | Source, blobs: Mapping[str, bytes]) -> Source | None:
        if isinstance(version, Source):
            return version
        try:
            if version.blob is None:
                return files.source(self.run.context.root, version.path)
            if version.blob not in blobs:
                raise files.UnreadableError(f"git does not have it, or {files.TOO_LARGE}")
            return Source(version.path, files.decode(blobs[version.blob], version.path).text)
        except files.BinaryError:
            return None
        except files.UnreadableError as error:
            self.run.note(Status.SKIPPED, f"{version.path}: {error}")
            return None

    def _inspect(self, source: Source, plan: Plan, as_stored: bool) -> list[Finding]:
        run = self.run

        def work(context: RunContext) -> list[Finding | Problem]:
            return list(run.oracle.inspect([source], plan, replace(context, as_stored=as_stored)))

        findings = []
        for item in run.call(work, plan):
            if isinstance(item, Problem):
                run.note_problem(item)
                continue
            finding = run.as_configured(item)
            if finding.blocks and run.is_due(finding):
                findings.append(mask_finding(finding, source))
        return findings


def _scans(context: RunContext, oracles: Sequence[Oracle] | None) -> list[_Scan]:
    context = replace(context, watch=no_watcher)
    return [
        _Scan(Run(oracle, context, Tempo.STOP))
        for oracle in (enabled_oracles(context, Tempo.STOP) if oracles is None else oracles)
        if isinstance(oracle, TextOracle) and oracle.reads_history
    ]


def _in_history(commits: Sequence[str], scan: _Scan) -> list[Finding]:
    git = scan.run.context.git
    assert git
    patches = log.patches(git, commits)
    if not scan.findings([version for patch in patches.values() for version in patch.after]):
        return []
    # Read these in one go, rather than commit by commit below.
    scan.findings([version for patch in patches.values() for version in patch.before])

    findings = []
    # What a commit's ancestors had is old, so that putting an old secret back adds nothing.
    known: dict[str, set[str]] = {}
    graph = {commit: patch.parents for commit, patch in patches.items()}
    for commit in filter(patches.__contains__, TopologicalSorter(graph).static_order()):
        patch = patches[commit]
        old = scan.identities(patch.before)
        old.update(*(known.get(parent, ()) for parent in patch.parents))
        added = [finding for finding in scan.findings(patch.after) if finding.identity not in old]
        if added and len(patch.parents) > 1:
            # A parent of a merge may have had it under another name.
            for parent in patch.parents:
                pairs = diffs.between(git, parent, commit)
                old |= scan.identities([before for before, _ in pairs if before])
        known[commit] = old
        findings += [
            _at_commit(finding, commit) for finding in added if finding.identity not in old
        ]
    return _first_of_each(findings)


def _at_commit(finding: Finding, commit: str) -> Finding:
    message = f"{finding.message}, added by commit {commit[:10]}"
    return replace(finding, message=message, remedy=_REMEDY, commit=commit)


def _replaced(changed: Files, parents: Sequence[str], context: RunContext) -> list[Version]:
    git = context.git
    if git is None:
        return []
    return [version for parent in parents for version in diffs.versions_at(git, parent, changed)]


def _first_of_each(findings: Iterable[Finding]) -> list[Finding]:
    first: dict[str, Finding] = {}
    for finding in findings:
        first.setdefault(finding.identity, finding)
    return list(first.values())
