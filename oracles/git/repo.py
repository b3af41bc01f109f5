"""Git, read only: nothing here takes the index lock or touches a work tree."""

import os
from collections.abc import Collection, Container, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from oracles.core.errors import OraclesError, UnavailableError
from oracles.system import executables, files, process
from oracles.system.deadline import Deadline

_TIMEOUT_SECONDS = 120

REDIRECTIONS = frozenset(
    {"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_NAMESPACE"}
    | {"GIT_OBJECT_DIRECTORY", "GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS"}
    | {"GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"}
)
"""These would point git at another repository, or change what a path means to it."""

_QUIET = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"}


def work_tree(folder: Path) -> Path | None:
    """The root of the work tree that holds `folder`, which need not exist yet."""
    for candidate in (folder, *folder.parents):
        marker = candidate / ".git"
        if os.path.isfile(marker) or os.path.isfile(marker / "HEAD"):
            return candidate
    return None


def common_folder(root: Path) -> Path:
    """The git folder that all the work trees of a repository share."""
    own = _own_folder(root)
    return Path(os.path.realpath(own / files.text_or_empty(own / "commondir").strip()))


def branch(root: Path) -> str:
    """Empty if there is none."""
    return files.text_or_empty(_own_folder(root) / "HEAD").partition("refs/heads/")[2].strip()


def _own_folder(root: Path) -> Path:
    own = root / ".git"
    return root / files.text_or_empty(own).removeprefix("gitdir:").strip() if own.is_file() else own


def main_checkout(root: Path) -> Path:
    """The work tree that the repository was cloned into; `root` itself unless it is linked."""
    common = common_folder(root)
    return common.parent if common.name == ".git" else root


@dataclass(frozen=True)
class Git:
    root: Path
    env: Mapping[str, str]
    deadline: Deadline
    index: str | None = None
    """Another index file than the usual one, as git gives to its own hooks."""

    def run(self, *arguments: str, stdin: bytes = b"", ok: Container[int] = (0,)) -> bytes:
        program = executables.on_path("git", {"PATH": self.env.get("PATH", os.defpath)})
        if program is None:
            raise UnavailableError("git is not on PATH; install it")
        env = {name: value for name, value in self.env.items() if name not in REDIRECTIONS}
        completed = process.run(
            [str(program), *arguments],
            cwd=self.root,
            env=env | _QUIET | ({"GIT_INDEX_FILE": self.index} if self.index else {}),
            deadline=self.deadline.within(_TIMEOUT_SECONDS),
            stdin=stdin,
        )
        return completed.expect(ok).stdout

    def fields(
        self, *arguments: str, stdin: Collection[str] = (), ok: Container[int] = (0,)
    ) -> list[str]:
        """Runs a command that was given `-z`, so that any file name comes through whole."""
        names = b"".join(os.fsencode(name) + b"\0" for name in stdin)
        return os.fsdecode(self.run(*arguments, stdin=names, ok=ok)).split("\0")[:-1]

    def commit(self, revision: str) -> str | None:
        name = f"{revision}^{{commit}}"
        found = self.run("rev-parse", "--verify", "--quiet", "--end-of-options", name, ok={0, 1})
        return found.decode().strip() or None

    def listed(self, *pathspecs: str) -> list[str]:
        """The tracked files, deleted ones too, and the others that git does not ignore."""
        which = ("--cached", "--others", "--exclude-standard")
        return self.fields("ls-files", "-z", *which, "--", *pathspecs)

    def ignored(self, paths: Collection[str], *options: str) -> set[str]:
        """Those of `paths` that git would not commit."""
        # The "./" keeps a leading colon from reading as pathspec magic.
        names = [f"./{path}" for path in paths]
        found = self.fields("check-ignore", "-z", "--stdin", *options, stdin=names, ok={0, 1})
        return {name.removeprefix("./") for name in found}

    def ignorable(self, paths: Collection[str]) -> set[str]:
        """Like `ignored`, with files that were added by force. It spares reading a large index."""
        return self.ignored(paths, "--no-index")

    def attributes(self, paths: Collection[str], *names: str) -> dict[str, set[str]]:
        """For each path, the values that `.gitattributes` gives to any of `names`."""
        fields = self.fields("check-attr", "-z", "--stdin", *names, stdin=paths)
        values: dict[str, set[str]] = {path: set() for path in paths}
        for path, value in zip(fields[0::3], fields[2::3], strict=True):
            values[path].add(value)
        return values

    def sizes(self, blobs: Sequence[str]) -> dict[str, int]:
        """The size of each of `blobs` that the repository holds."""
        lines = self.run("cat-file", "--batch-check", stdin="\n".join(blobs).encode())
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
                raise OraclesError(f"git does not hold the object {blob}; run `git fetch`")
            found[blob] = output[body : body + int(header[2])]
            start = body + int(header[2]) + 1
        return found
