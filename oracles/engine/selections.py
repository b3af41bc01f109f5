"""Selects the changes for `oracles check`, from git or from the disk."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from oracles.checks import foreign_files
from oracles.checks.context import RunContext
from oracles.core.change import Change, Source, Unread
from oracles.core.errors import OraclesError
from oracles.documents.document import is_markdown
from oracles.engine import exclusions
from oracles.git import diffs, log, texts
from oracles.git.repo import Git, work_tree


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
    within = [relative(path, context) for path in selection.paths]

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


def unselected_documents(selection: Selection, context: RunContext) -> frozenset[str]:
    """Return all changed documents, if the selection is limited to some paths."""
    if not (selection.paths and context.git) or selection.everything:
        return frozenset()
    changed = (after.path for _, after in _from_git(selection, context.git) if after)
    return frozenset(filter(is_markdown, changed))


def all_paths(context: RunContext) -> list[str]:
    pairs = diffs.all_files(context.git) if context.git else _from_disk([Path()], context)
    return [after.path for _, after in pairs if after]


def overlay(selection: Selection, git: Git) -> dict[str, Source | None]:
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


def relative(path: Path, context: RunContext) -> Path:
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
    commit = start_commit(selection, git)
    if selection.tip:
        return diffs.between(git, commit, selection.tip)
    return diffs.since(git, commit, staged=selection.staged, untracked=selection.untracked)


def start_commit(selection: Selection, git: Git) -> str | None:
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
