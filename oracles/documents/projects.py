"""Tell apart the projects that share a vault."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from oracles.documents.document import Document
from oracles.documents.markdown import folded
from oracles.git import repo
from oracles.git.repo import Git

_HOSTED = re.compile(r"(?:(?!file:)\w+://[^/]+/|[^/:]+:(?!//))/?(.+?)(?:\.git)?/?")
"""The path of a remote that has a host, which is the same over SSH and HTTPS."""
_REGISTER = ".projects"
"""A folder of the vault, with an empty file for each project that uses it."""


@dataclass(frozen=True)
class Project:
    """A name is for people. Two projects may have the same, so a note also has its repository."""

    root: Path
    git: Git | None
    configured: str
    """If the config names the project, that name alone counts."""

    @cached_property
    def name(self) -> str:
        source = self._remotes[0] if self._remotes else str(self._checkout)
        last = re.split("[/:]", source.rstrip("/").removesuffix("/.git"))[-1]
        return self.configured or last.removesuffix(".git")

    @cached_property
    def fields(self) -> dict[str, object]:
        """Return the frontmatter that marks a note as this project's."""
        fields: dict[str, object] = {"project": self.name}
        if self.configured:
            return fields
        if self._hosted:
            return fields | {"repository": self._hosted[0]}
        if self._first_commits:
            fields |= {"repository": self._first_commits[0], "checkout": str(self._checkout)}
        return fields

    def owns(self, document: Document) -> bool:
        names = {folded(name) for name in document.front.words("project")}
        repository, checkout = _repository(document), document.front.text("checkout")
        if self.configured or not repository:
            return folded(self.name) in names
        if not checkout:
            return repository in self._hosted
        # The same history under another name is a renamed folder, or a copy that went its own way.
        is_same = folded(self.name) in names or checkout == str(self._checkout)
        return repository in self._first_commits and (is_same or not Path(checkout).exists())

    @cached_property
    def _checkout(self) -> Path:
        """Return the main work tree or, if there is none, the bare repository."""
        common = repo.common_folder(self.root)
        return common.parent if common.name in (".git", ".bare") else common

    @cached_property
    def _remotes(self) -> list[str]:
        """List the remotes' addresses, that of `origin` first."""
        query = ("config", "-z", "--get-regexp", r"^remote\..*\.url$")
        rows = self.git.fields(*query, ok={0, 1}) if self.git else []
        rows.sort(key=lambda row: not row.startswith("remote.origin."))
        return [row.partition("\n")[2] for row in rows]

    @cached_property
    def _hosted(self) -> list[str]:
        return [match[1].lower() for match in map(_HOSTED.fullmatch, self._remotes) if match]

    @cached_property
    def _first_commits(self) -> list[str]:
        query = ("rev-list", "--max-parents=0", "--branches", "--reverse")
        return [name[:12] for name in self.git.run(*query).decode().split()] if self.git else []


def is_marked(document: Document) -> bool:
    """Say whether we wrote its `project`. A user's own key may mean something else."""
    own_key = {"note": "kind", "journal": "session"}.get(document.type)
    return own_key in document.front.fields or bool(_repository(document))


def register(name: str, vault: Path) -> None:
    """Record that a project uses the vault. A read-only vault stays as it is."""
    folder = vault / _REGISTER
    with suppress(OSError):
        folder.mkdir(exist_ok=True)
        if not folder.is_symlink():
            (folder / folded(name)).touch(exist_ok=False)


def registered(vault: Path) -> frozenset[str]:
    """Return the folded names of the projects that use the vault."""
    try:
        return frozenset(os.listdir(vault / _REGISTER))
    except OSError:
        return frozenset()


def _repository(document: Document) -> str:
    """Return its `repository`, unless that is an address, which we never write."""
    written = document.front.text("repository")
    return "" if ":" in written else written
