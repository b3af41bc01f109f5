"""Keep the files that only we write from conflicting when git merges two branches."""

from pathlib import Path

from oracles.git import repo
from oracles.git.repo import Git
from oracles.system import files, safe_write

_ATTRIBUTES = """\
# oracles writes these. When two branches change one, keep the lines of both.
/stubs/*.md merge=union
/lessons/*.md merge=union
/archive/*.md merge=union
/notes/????-??-??-*.md merge=union
/journal/????-??-??-??????*-????????.md merge=union
"""


def add_attributes(vault: Path) -> None:
    """Add our lines to the vault's `.gitattributes`, if git may track the vault."""
    file = vault / ".gitattributes"
    if repo.work_tree(vault) is None or file.is_symlink():
        return
    old = files.read_or_none(file)
    if old is None:
        safe_write.replace(file, _ATTRIBUTES.encode(), expected=None)
    elif _ATTRIBUTES.partition("\n")[0] not in old.text:
        # The last line that matches counts, and that should be the user's.
        safe_write.replace(file, old.encode(_ATTRIBUTES + old.text), expected=old.data)


def keep_folder(folder: Path) -> None:
    """Leave a file in an emptied folder, or git would take the folder for renamed."""
    if repo.work_tree(folder) and not any(folder.iterdir()):
        (folder / ".gitkeep").touch()


def is_committed(file: Path, git: Git | None, *, elsewhere: bool) -> bool:
    """Say whether a commit has the file. With `elsewhere`, another branch must have that commit."""
    root = repo.work_tree(file.parent)
    if git is None or root is None:
        return False
    git, name = Git(root, git.env, git.deadline), f":(literal){file}"
    # Looking for an untracked file would walk the whole history.
    if not git.run("ls-files", "--", name):
        return False
    commit = git.run("rev-list", "-1", "--ignore-missing", "HEAD", "--", name).decode().strip()
    if not (commit and elsewhere):
        return bool(commit)
    listing = ("for-each-ref", "--format=%(refname)", "--contains", commit)
    holders = git.run(*listing, "refs/heads", "refs/remotes").decode(errors="replace").split()
    return bool(set(holders) - {f"refs/heads/{repo.branch(root)}"})
