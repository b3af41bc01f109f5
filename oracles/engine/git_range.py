"""The changes that `oracles check` judges."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from oracles.checks.base import Oracle
from oracles.checks.project import Project
from oracles.core.change import Change, Source, Unread
from oracles.core.errors import OraclesError
from oracles.core.finding import Tempo, Verdict
from oracles.core.globs import VENDORED_FOLDERS
from oracles.documents.document import is_markdown
from oracles.engine import exclusions, runner
from oracles.engine.runner import run_oracles
from oracles.git import diffs, log
from oracles.git.repo import Git, work_tree


@dataclass(frozen=True)
class Selection:
    paths: Sequence[Path] = ()
    """Files or folders. With none, it is the whole project."""
    base: str | None = None
    staged: bool = False
    everything: bool = False
    parent: str = "HEAD"
    """What to compare with, unless there is a `base`."""
    commit: log.Commit | None = None
    """Stands for what this commit changed, rather than for the work tree."""


def select(selection: Selection, project: Project) -> tuple[list[Change], list[Unread]]:
    within = [_relative(path, project) for path in selection.paths]

    def is_wanted(path: str) -> bool:
        return not within or any(Path(path).is_relative_to(folder) for folder in within)

    git = project.git
    if git:
        pairs = _from_git(selection, git)
    elif selection.base or selection.staged:
        raise OraclesError(
            f"{project.root} is not in a git repository; leave out --base and --staged"
        )
    elif selection.everything or within:
        pairs = _from_disk(within or [Path()], project)
    else:
        raise OraclesError(
            f"{project.root} is not in a git repository; name the files, or use --all"
        )
    # Deleted files stay in, since what is wanted may have been moved from one of them.
    pairs = [(before, after) for before, after in pairs if after is None or is_wanted(after.path)]
    return diffs.load(project.root, git, pairs)


def unselected_documents(selection: Selection, project: Project) -> frozenset[str]:
    """The documents that have changed too, for a selection of only some paths."""
    if not (selection.paths and project.git) or selection.everything:
        return frozenset()
    changed = (after.path for _, after in _from_git(selection, project.git) if after)
    return frozenset(filter(is_markdown, changed))


def all_paths(project: Project) -> list[str]:
    pairs = diffs.everything(project.git) if project.git else _from_disk([Path()], project)
    return [after.path for _, after in pairs if after]


def unstaged(project: Project) -> dict[str, Source | None]:
    """The index's version of each file that the work tree has otherwise."""
    assert project.git
    git = _committing(project.git)
    pairs = diffs.unstaged(git)
    staged, _ = diffs.load(project.root, git, [(None, old) for old, _ in pairs if old])
    untracked = {new.path: None for old, new in pairs if new and not old}
    return untracked | {change.after.path: change.after for change in staged if change.after}


def _committing(git: Git) -> Git:
    # `git commit -a` and `git commit FILE` give their hooks an index of their own.
    return replace(git, index=git.env.get("GIT_INDEX_FILE"))


def _relative(path: Path, project: Project) -> Path:
    resolved = Path(os.path.realpath(path))
    if not resolved.exists():
        raise OraclesError(f"{path} does not exist")
    if not resolved.is_relative_to(project.root):
        raise OraclesError(f"{path} is outside the project at {project.root}")
    holder = work_tree(resolved)
    if project.git and holder not in (project.root, resolved):
        raise OraclesError(f"{path} is in a repository of its own, {holder}; check it by itself")
    return resolved.relative_to(project.root)


def _from_git(selection: Selection, git: Git) -> list[diffs.Pair]:
    if selection.everything:
        return diffs.everything(git)
    if selection.commit:
        return diffs.between(git, selection.commit.parent, selection.commit.id)
    if selection.staged:
        git = _committing(git)
    commit = _merge_base(selection.base, git) if selection.base else git.commit(selection.parent)
    return diffs.since(git, commit, staged=selection.staged)


def _merge_base(base: str, git: Git) -> str:
    commit = git.commit(base)
    found = commit and git.run("merge-base", commit, "HEAD", ok={0, 1}).decode().strip()
    if found:
        return found
    problem = f'HEAD shares no history with "{base}"' if commit else f'git does not know "{base}"'
    if log.is_shallow(git):
        problem += f"; {log.DEEPEN} and fetch that branch"
    raise OraclesError(problem)


def _from_disk(within: list[Path], project: Project) -> list[diffs.Pair]:
    found = [project.root / path for path in within if (project.root / path).is_file()]
    for folder in within:
        for parent, children, names in os.walk(project.root / folder):
            children[:] = sorted(set(children) - VENDORED_FOLDERS - {".git"})
            found += [Path(parent, name) for name in sorted(names)]
    paths = dict.fromkeys(str(file.relative_to(project.root)) for file in found)
    return [(None, diffs.Version(p)) for p in paths if not exclusions.is_ignored(p, project)]


def check_range(
    selection: Selection, project: Project, tempo: Tempo, oracles: Sequence[Oracle]
) -> tuple[Verdict, dict[str, Source]]:
    """The verdict, and the judged text of each file that has a finding."""
    git = project.git
    project = replace(project, from_scratch=selection.everything or git is None)
    changes, unread = select(selection, project)
    project = replace(project, unselected=unselected_documents(selection, project))
    if selection.staged and changes:
        project = replace(project, overlay=unstaged(project))
    verdict = run_oracles(changes, project, tempo, oracles, unread)
    if tempo is Tempo.STOP:
        verdict = runner.run_fallbacks(verdict, changes, project, oracles)

    # In the middle of a merge, what either parent had is old.
    against_head = git and verdict.findings and not selection.base and not selection.everything
    if git and against_head and (merged := git.commit("MERGE_HEAD")):
        against_merged, _ = select(replace(selection, parent=merged), project)
        also_new = run_oracles(against_merged, project, tempo, oracles)
        if not also_new.failed:
            new = set(also_new.findings)
            verdict = replace(verdict, findings=tuple(f for f in verdict.findings if f in new))

    judged = {**project.overlay, **{change.path: change.after for change in changes}}
    return verdict, {
        path: judged.get(path) or Source(path, project.text(project.root / path))
        for path in {finding.path for finding in verdict.findings}
    }
