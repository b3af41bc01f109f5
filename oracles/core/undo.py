"""Takes a series of edits out of a tree, wherever their lines have gone since."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from oracles.core.change import Change, Source, text_of
from oracles.core.rebase import rebase, significant

Read = Callable[[str], Source | None]


@dataclass(eq=False)
class _File:
    now: Source | None
    earlier: Source | None


def undo(
    edits: Sequence[Change],
    read: Read,
    find_renamed: Callable[[Change], str | None] = lambda edit: None,
) -> list[Change]:
    """Return the changes from the tree without `edits`, oldest first, to the one of `read`.

    `find_renamed` is asked for the path of an edit's file if none like it is under its old name.
    """
    files: dict[str, _File] = {}
    known_as: dict[str, list[_File]] = {}

    def at(path: str) -> _File:
        if path not in files:
            now = read(path)
            files[path] = _File(now, now)
        return files[path]

    def named(path: str) -> list[_File]:
        return known_as.setdefault(path, [at(path)])

    for edit in reversed(edits):
        targets = named(edit.path)
        if edit.after is None:
            if not any(file.earlier for file in targets):
                targets[0].earlier = edit.before
            continue
        if not any(file.now and is_similar(edit.after, file.earlier) for file in targets):
            path = find_renamed(edit)
            if path and at(path) not in targets:
                targets.append(at(path))
        for file in [file for file in targets if file.earlier]:
            assert file.earlier
            path = file.earlier.path
            if edit.before and edit.before.path != edit.path:
                namesakes = named(edit.before.path)
                if path == edit.path and not any(other.earlier for other in namesakes):
                    path = edit.before.path
                if file not in namesakes:
                    namesakes.append(file)
            text = rebase(text_of(edit.before), edit.after.text, file.earlier.text)
            file.earlier = None if text is None else Source(path, text)
    return [
        Change.between(file.earlier, file.now)
        for _, file in sorted(files.items())
        if file.earlier != file.now
    ]


def is_similar(one: Source, other: Source | None) -> bool:
    """Say whether two texts share half their lines, which is how git tells a renamed file."""
    if other is None or one.text == other.text:
        return other is not None
    ours, theirs = significant(one.lines), significant(other.lines)
    return 2 * (ours & theirs).total() >= max(ours.total(), theirs.total())


def is_part_of(part: Change, whole: Change) -> bool:
    """Say whether `whole` adds and removes every line that `part` does, and there is one."""
    (added, removed), (all_added, all_removed) = _delta(part), _delta(whole)
    return bool(added or removed) and added <= all_added and removed <= all_removed


def _delta(change: Change) -> tuple[Counter[str], Counter[str]]:
    old, new = (significant(side.lines if side else ()) for side in (change.before, change.after))
    return new - old, old - new
