"""Selects the changes for `oracles check` from git or the disk, and checks them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from oracles.checks import foreign_files
from oracles.checks.base import Oracle
from oracles.checks.context import RunContext
from oracles.core.change import Change, Source, Unread
from oracles.core.errors import OraclesError
from oracles.core.finding import Outcome, Status, Tempo, Verdict
from oracles.documents.document import is_markdown
from oracles.engine import commit_checks, exclusions, runner
from oracles.git import diffs, log, texts
from oracles.git.repo import Git, work_tree
from oracles.leaks.mask import mask


@dataclass(frozen=True)
class Selection:
    paths: Sequence[Path] = ()
    """Files or folders. With none, it is the whole project."""
    base: str | None = None
    staged: bool = False
    everything: bool = False
    parent: str | None = "HEAD"
    """What to compare with, unless there is a `base`. With `None`, every file is new."""
    tip: str | None = None
    """If set, select the changes up to this commit instead of the work tree's."""
    untracked: bool = True


def select(selection: Selection, context: RunContext) -> tuple[list[Change], list[Unread]]:
    within = [_relative(path, context) for path in selection.paths]

    def is_wanted(path: str) -> bool:
        return not within or any(Path(path).is_relative_to(folder) for folder in within)

    git = context.git
    no_git = f"{context.root} is not in a git repository"
    if git:
        pairs = _from_git(selection, git)
    elif selection.base or selection.staged:
        raise OraclesError(f"{no_git}; leave out --base and --staged")
    elif selection.everything or within:
        pairs = _from_disk(within or [Path()], context)
    else:
        raise OraclesError(f"{no_git}; name the files, or use --all")
    # Deleted files stay in, since what is wanted may have been moved from one of them.
    pairs = [(before, after) for before, after in pairs if after is None or is_wanted(after.path)]
    return texts.load(context.root, git, pairs)


def _unselected_documents(selection: Selection, context: RunContext) -> frozenset[str]:
    """Return all changed documents, if the selection is limited to some paths."""
    if not (selection.paths and context.git) or selection.everything:
        return frozenset()
    changed = (after.path for _, after in _from_git(selection, context.git) if after)
    return frozenset(filter(is_markdown, changed))


def all_paths(context: RunContext) -> list[str]:
    pairs = diffs.all_files(context.git) if context.git else _from_disk([Path()], context)
    return [after.path for _, after in pairs if after]


def _overlay(selection: Selection, git: Git) -> dict[str, Source | None]:
    """Return the selected version of each file that differs in the work tree."""
    if selection.staged:
        git = _with_hook_index(git)
        return _old_sides(git, diffs.unstaged(git))
    return _old_sides(git, diffs.since(git, selection.tip)) if selection.tip else {}


def _old_sides(git: Git, pairs: Sequence[diffs.Pair]) -> dict[str, Source | None]:
    """Map each path to its text on the old side of a diff, or to `None` if it was not there."""
    stored = texts.sources(git, [old for old, _ in pairs if old])
    absent = {new.path: None for old, new in pairs if new and not (old and old.path == new.path)}
    return absent | {source.path: source for source in stored}


def _with_hook_index(git: Git) -> Git:
    # `git commit -a` and `git commit FILE` give their hooks an index of their own.
    return replace(git, index=git.env.get("GIT_INDEX_FILE"))


def _relative(path: Path, context: RunContext) -> Path:
    resolved = Path(os.path.realpath(path))
    if not resolved.exists():
        raise OraclesError(f"{path} does not exist")
    if not resolved.is_relative_to(context.root):
        raise OraclesError(f"{path} is outside the project at {context.root}")
    owner = work_tree(resolved)
    if context.git and owner not in (context.root, resolved):
        raise OraclesError(f"{path} is in a repository of its own, {owner}; check it by itself")
    return resolved.relative_to(context.root)


def _from_git(selection: Selection, git: Git) -> list[diffs.Pair]:
    if selection.everything:
        return diffs.all_files(git)
    if selection.staged:
        git = _with_hook_index(git)
    commit = _start(selection, git)
    if selection.tip:
        return diffs.between(git, commit, selection.tip)
    return diffs.since(git, commit, staged=selection.staged, untracked=selection.untracked)


def _start(selection: Selection, git: Git) -> str | None:
    if selection.base:
        return _merge_base(selection.base, git, selection.tip or "HEAD")
    return git.commit(selection.parent) if selection.parent else None


def _merge_base(base: str, git: Git, tip: str) -> str:
    commit = git.commit(base)
    found = commit and git.run("merge-base", commit, tip, ok={0, 1}).decode().strip()
    if found:
        return found
    problem = f'{tip} shares no history with "{base}"' if commit else f'git does not know "{base}"'
    if log.is_shallow(git):
        problem += f"; {log.UNSHALLOW_HINT} and fetch that branch"
    raise OraclesError(problem)


def _from_disk(within: list[Path], context: RunContext) -> list[diffs.Pair]:
    found = [context.root / path for path in within if (context.root / path).is_file()]
    for folder in within:
        for parent, children, names in os.walk(context.root / folder):
            above = Path(parent).relative_to(context.root)
            children[:] = [
                name
                for name in sorted(set(children) - {".git"})
                if not foreign_files.is_vendored_folder(above / name, context)
            ]
            found += [Path(parent, name) for name in sorted(names)]
    paths = dict.fromkeys(str(file.relative_to(context.root)) for file in found)
    return [(None, diffs.Version(p)) for p in paths if not exclusions.is_ignored(p, context)]


def _failed_comparison(file: Unread) -> Outcome:
    reason = f"{file.path} was checked as a new file, since {file.reason}"
    return Outcome("git", Status.FAILED, mask(reason))


def check_range(
    selection: Selection, context: RunContext, tempo: Tempo, oracles: Sequence[Oracle]
) -> tuple[Verdict, dict[str, Source]]:
    """Return the verdict, and the checked text of each file that has a finding."""
    git = context.git
    context = replace(
        context,
        from_scratch=selection.everything or git is None,
        base=lambda: _start(selection, git) if git else None,
        target=selection.base,
    )
    changes, unread = select(selection, context)
    without_before = [file for file in unread if file.best_effort]
    unread = [file for file in unread if not file.best_effort]
    changes += [file.best_effort for file in without_before if file.best_effort]
    context = replace(context, unselected=_unselected_documents(selection, context))
    if git and changes:
        context = replace(context, overlay=_overlay(selection, git))
    verdict = runner.run_oracles(changes, context, tempo, oracles, unread)
    verdict += Verdict(outcomes=tuple(map(_failed_comparison, without_before)))
    if tempo is Tempo.STOP:
        verdict = runner.run_fallbacks(verdict, changes, context, oracles)

    if selection.base:
        verdict = _with_history(verdict, selection, context, oracles)
    elif verdict.findings and not selection.everything:
        verdict = _without_merged(verdict, selection, context, tempo, oracles)

    checked = {**context.overlay, **{change.path: change.after for change in changes}}
    return verdict, {
        path: checked.get(path) or Source(path, context.files.text(context.root / path))
        for path in {finding.path for finding in verdict.findings}
    }


def _without_merged(
    verdict: Verdict,
    selection: Selection,
    context: RunContext,
    tempo: Tempo,
    oracles: Sequence[Oracle],
) -> Verdict:
    """In the middle of a merge, drop the findings that the other parent had."""
    merged = context.git and context.git.commit("MERGE_HEAD")
    if not merged:
        return verdict
    against_merged, _ = select(replace(selection, parent=merged), context)
    also_new = runner.run_oracles(against_merged, context, tempo, oracles)
    if also_new.failed:
        return verdict
    new = set(also_new.findings)
    return replace(verdict, findings=tuple(found for found in verdict.findings if found in new))


def _with_history(
    verdict: Verdict, selection: Selection, context: RunContext, oracles: Sequence[Oracle]
) -> Verdict:
    """Add the secrets that the commits since the base hold, and that its two ends do not show."""
    assert context.git
    assert selection.base
    base = context.git.commit(selection.base)
    commits = log.commit_ids(context.git, selection.tip or "HEAD", f"^{base}")
    history = commit_checks.check(commits, context, oracles)
    within = [_relative(path, context) for path in selection.paths] or [Path()]
    reported = {finding.identity for finding in verdict.findings if finding.blocks}
    findings = tuple(
        finding
        for finding in history.findings
        if finding.identity not in reported and any(map(Path(finding.path).is_relative_to, within))
    )
    listed = {replace(outcome, ms=0) for outcome in verdict.outcomes}
    outcomes = tuple(item for item in history.outcomes if replace(item, ms=0) not in listed)
    return verdict + Verdict(findings, outcomes)
