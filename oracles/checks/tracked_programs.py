"""Finds out whether a program came with the repository, as a `.venv/bin/ruff` in a clone may."""

import os
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from oracles.git import repo
from oracles.state.cache import Cache, digest
from oracles.system.deadline import Deadline

_GIT_SECONDS = 10
_MAX_LINKS = 40

_answers: Cache[bool] = Cache(capacity=1000, weigh=lambda _: 1)


def is_tracked(program: Path, root: Path, env: Mapping[str, str]) -> bool:
    """Return whether the project's git tracks the program, or a link on the way to it."""
    # Version managers are repositories too, but they are the user's.
    checkouts = {root, repo.main_checkout(root)}
    for step in _links_and_target(program):
        if any(map(step.is_relative_to, checkouts)) and (owner := repo.work_tree(step.parent)):
            git = repo.Git(owner, env, Deadline().within(_GIT_SECONDS))
            key = digest(str(step), repo.index_stamp(owner))
            if _answers.get(key, partial(_is_in_index, step, git), git.deadline):
                return True
    return False


def _is_in_index(file: Path, git: repo.Git) -> bool:
    # On macOS, `.VENV` answers to `.venv`.
    return bool(git.fields("ls-files", "-z", f":(literal,icase){file.relative_to(git.root)}"))


def _links_and_target(program: Path) -> Iterator[Path]:
    """Resolve a path one name at a time. Yield each symbolic link, and then the file."""
    resolved, names, links = "/", list(reversed(program.parts)), 0
    while names and links < _MAX_LINKS:
        step = os.path.normpath(os.path.join(resolved, names.pop()))
        if os.path.islink(step):
            yield Path(step)
            names += reversed(Path(os.readlink(step)).parts)
            links += 1
        else:
            resolved = step
    yield Path(resolved)
