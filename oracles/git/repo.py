"""Git, read only: nothing here takes the index lock or touches a work tree."""

import os
import re
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path

from oracles.core.errors import CrashError, OraclesError, UnavailableError
from oracles.system import dirs, executables, files, process
from oracles.system.deadline import Deadline

_TIMEOUT_SECONDS = 120

REDIRECTIONS = frozenset(
    {"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_NAMESPACE"}
    | {"GIT_OBJECT_DIRECTORY", "GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS"}
    | {"GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"}
)
"""These would point git at another repository, or change what a path means to it."""

_QUIET = {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none", "GIT_LFS_SKIP_SMUDGE": "1"}
"""An older git does not know the first."""


def work_tree(folder: Path) -> Path | None:
    """Find the root of the work tree that contains `folder`, which need not exist yet."""
    for candidate in chain([folder], folder.parents):
        if os.path.isfile(f"{candidate}/.git/HEAD") or os.path.isfile(f"{candidate}/.git"):
            return candidate
    return None


def common_folder(root: Path) -> Path:
    """Return the git folder that all the work trees of a repository share."""
    return _common_folder(root, files.stamp(dirs.child(root, ".git")))


@lru_cache(maxsize=64)
def _common_folder(root: Path, stamp: str) -> Path:
    folder = git_folder(root)
    return Path(os.path.realpath(folder / files.text_or_empty(folder / "commondir").strip()))


def branch(root: Path) -> str:
    """Return the current branch, or an empty string if there is none."""
    return files.text_or_empty(git_folder(root) / "HEAD").partition("refs/heads/")[2].strip()


def index_stamp(root: Path) -> str:
    """Return a string that changes whenever the set of tracked files may have."""
    return files.stamp(git_folder(root) / "index")


def git_folder(root: Path) -> Path:
    dot_git = root / ".git"
    if dot_git.is_file():
        return root / files.text_or_empty(dot_git).removeprefix("gitdir:").strip()
    return dot_git


def is_linked(root: Path) -> bool:
    """Say whether `root` was made by `git worktree add`."""
    return (git_folder(root) / "commondir").exists()


def main_checkout(root: Path) -> Path:
    """Return the repository's main work tree, which is `root` unless that is a linked one."""
    common = common_folder(root)
    return common.parent if common.name == ".git" else root


@dataclass(frozen=True)
class Git:
    root: Path
    env: Mapping[str, str]
    deadline: Deadline
    index: str | None = None
    """An alternative index file, such as the one that git gives its own hooks."""
    folder: str | None = None
    """A git folder to use for `root`, in place of its own."""

    def run(self, *arguments: str, stdin: bytes = b"", ok: Container[int] = (0,)) -> bytes:
        program = executables.on_path("git", {"PATH": self.env.get("PATH", os.defpath)})
        if program is None:
            raise UnavailableError("git is not on PATH; install it")
        env = {name: value for name, value in self.env.items() if name not in REDIRECTIONS}
        if self.folder:
            env |= {"GIT_DIR": self.folder, "GIT_WORK_TREE": str(self.root)}
        completed = process.run(
            [str(program), *arguments],
            cwd=self.root,
            env=env | _QUIET | _OFFLINE | ({"GIT_INDEX_FILE": self.index} if self.index else {}),
            deadline=self.deadline.within(_TIMEOUT_SECONDS),
            stdin=stdin,
        )
        return completed.expect(ok).stdout

    def fields(
        self, *arguments: str, stdin: Collection[str] = (), ok: Container[int] = (0,)
    ) -> list[str]:
        """Run a command that was given `-z`, and split its output. Any file name survives this."""
        names = b"".join(os.fsencode(name) + b"\0" for name in stdin)
        return os.fsdecode(self.run(*arguments, stdin=names, ok=ok)).split("\0")[:-1]

    def commit(self, revision: str) -> str | None:
        name = f"{revision}^{{commit}}"
        found = self.run("rev-parse", "--verify", "--quiet", "--end-of-options", name, ok={0, 1})
        return found.decode().strip() or None

    def config(self, key: str, *options: str) -> str:
        return os.fsdecode(self.run("config", *options, "--get", key, ok={0, 1})).strip()

    def list_files(self, *pathspecs: str) -> list[str]:
        """List the tracked files, even deleted ones, and the untracked that are not ignored."""
        options = ("--cached", "--others", "--exclude-standard")
        return self.fields("ls-files", "-z", *options, "--", *pathspecs)

    def files_with(
        self, patterns: Iterable[str], *options: str, among: Sequence[str] = ()
    ) -> list[str]:
        """List the text files that match a pattern. `options` are those of `git grep`."""
        options = ("-l", "--no-recurse-submodules", *options)
        return self._grep(patterns, options, among).split("\0")[:-1]

    def lines_with(
        self, patterns: Iterable[str], *options: str, among: Sequence[str] = ()
    ) -> list[tuple[str, str]]:
        """Like `files_with`, but list each matching line with its file."""
        options = ("--no-line-number", "--no-column", *options)
        return re.findall(r"([^\0]+)\0(.*)\n", self._grep(patterns, options, among))

    def _grep(self, patterns: Iterable[str], options: Sequence[str], among: Sequence[str]) -> str:
        search = ("grep", "-zI", "--no-color", "-f", "-", *options, "--", *among)
        return os.fsdecode(self.run(*search, stdin=os.fsencode("\n".join(patterns)), ok={0, 1}))

    def ignored(self, paths: Collection[str], *options: str) -> set[str]:
        """Return those of `paths` that git would not commit."""
        # The "./" keeps a leading colon from reading as pathspec magic.
        names = [f"./{path}" for path in paths]
        found = self.fields("check-ignore", "-z", "--stdin", *options, stdin=names, ok={0, 1})
        return {name.removeprefix("./") for name in found}

    def match_ignore_rules(self, paths: Collection[str]) -> set[str]:
        """Like `ignored`, but include force-added files, which avoids reading a large index."""
        return self.ignored(paths, "--no-index")

    def ignore_sources(self, paths: Collection[str]) -> dict[str, str]:
        """Map each path that an ignore rule covers to the file which holds that rule."""
        names = [f"./{path}" for path in paths]
        options = ("-z", "--stdin", "--verbose", "--no-index")
        fields = self.fields("check-ignore", *options, stdin=names, ok={0, 1})
        rows = zip(fields[0::4], fields[2::4], fields[3::4], strict=True)
        return {name.removeprefix("./"): file for file, rule, name in rows if rule[:1] != "!"}

    def attributes(self, paths: Collection[str], *names: str) -> dict[str, set[str]]:
        """Map each path to the values that `.gitattributes` gives to any of `names`."""
        fields = self.fields("check-attr", "-z", "--stdin", *names, stdin=paths)
        values: dict[str, set[str]] = {path: set() for path in paths}
        for path, value in zip(fields[0::3], fields[2::3], strict=True):
            values[path].add(value)
        return values

    def sizes(self, blobs: Sequence[str]) -> dict[str, int]:
        """Return the size of each of `blobs` that the repository has."""
        names = "".join(f"{blob}\n" for blob in blobs).encode()
        try:
            lines = self.run("cat-file", "--batch-check", stdin=names)
        except CrashError:
            # In a partial clone, git gives up at the first blob that it may not fetch.
            options = ("--objects", "--no-object-names", "--ignore-missing", "--missing=allow-any")
            present = self.run("rev-list", *options, "--stdin", stdin=names)
            lines = self.run("cat-file", "--batch-check", stdin=present)
        rows = (line.split() for line in lines.decode().splitlines())
        return {row[0]: int(row[2]) for row in rows if row[1] == "blob"}

    def contents(self, blobs: Sequence[str]) -> dict[str, bytes]:
        output = self.run("cat-file", "--batch", stdin="\n".join(blobs).encode())
        found = {}
        start = 0
        for blob in blobs:
            body = output.index(b"\n", start) + 1
            header = output[start:body].split()
            if header[1] != b"blob":
                raise OraclesError(f"git does not have the object {blob}; run `git fetch`")
            found[blob] = output[body : body + int(header[2])]
            start = body + int(header[2]) + 1
        return found
