"""The kinds of language server that we know, from `lsp/servers.toml` and the config."""

import json
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from oracles.config.settings import ServerSettings
from oracles.state import prune
from oracles.system import dirs


@dataclass(frozen=True)
class ServerSpec:
    name: str
    command: Sequence[str]
    languages: Mapping[str, str]
    """The protocol's language id for each suffix."""
    hint: str
    """How to install or fix it."""
    roots: Sequence[str] = ()
    """Files that mark the folder to start it in, the surest first; by default, the root."""
    outermost: bool = False
    configs: Sequence[str] = ()
    """Names of the files whose change it is restarted for."""
    reads: Sequence[str] = ()
    """Suffixes of other files that its code can import."""
    compiler: str | None = None
    """The oracle that checks the same at the end of a turn. Where that applies, this one is on."""
    needs: str | None = None
    """A file in its root without which hooks do not start it."""
    typescript: int = 0
    """The least major version of TypeScript whose `tsc` is this server."""
    heavy: bool = False
    self_contained: bool = False
    """It judges each file by itself, so it is always on and is not told of the others."""
    reports_status: bool = False
    """Its answers are empty until it says that it has come to rest."""
    slow_to_notice: bool = False
    """After a mere file event it may answer from the old text, so changed files are opened."""
    diagnostics_by: Literal["pull", "tsserver", "offer"] = "pull"
    """With "offer", diagnostics are pulled if it offers that, and else waited for."""
    canary: str | None = None
    """A text in which a healthy server finds something."""
    unresolved: Sequence[str] = ()
    """Codes for an import that it cannot find."""
    half_finished: Sequence[str] = ()
    """Codes of errors that wait for the end of the turn."""
    said_elsewhere: Sequence[str] = ()
    """Codes for what another oracle reports at the same edit."""
    unchecked: Sequence[str] = ()
    """Codes with which it says that it does not check the file."""
    ignored: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)

    def language(self, path: str) -> str | None:
        return self.languages.get(PurePosixPath(path).suffix.lower())


@dataclass(frozen=True)
class Launch:
    """All that it takes to start one server."""

    kind: ServerSpec
    command: tuple[str, ...]
    root: Path
    env: Mapping[str, str]
    python: Path | None = None

    @property
    def key(self) -> tuple[object, ...]:
        """Agent sessions share a server if this is the same, whatever their environments."""
        return self.kind.name, self.command, self.root, self.python, self.env.get("HOME")

    @property
    def is_rustup_proxy(self) -> bool:
        """rustup puts a link to itself on PATH for each tool, whether or not that is installed."""
        program = Path(self.command[0])
        rustup = program.with_name("rustup")
        return program.exists() and rustup.exists() and rustup.samefile(program)

    def filled_in(self, table: Mapping[str, Any]) -> dict[str, Any]:
        """`table`, with paths in place of `{python}` and `{cache}`."""
        text = json.dumps(table).replace("{python}", json.dumps(str(self.python or ""))[1:-1])
        if "{cache}" in text:
            home = prune.tree_folder(self.root, self.env)
            text = text.replace("{cache}", json.dumps(str(dirs.private(home / "server")))[1:-1])
        return dict(json.loads(text))


@cache
def bundled() -> dict[str, ServerSpec]:
    tables = tomllib.loads((dirs.bundled("lsp") / "servers.toml").read_text())
    kinds: dict[str, ServerSpec] = {}
    for name, table in tables.items():
        like = table.pop("like", None)
        kinds[name] = (
            replace(kinds[like], name=name, **table) if like else ServerSpec(name, **table)
        )
    return kinds


def kinds(configured: Mapping[str, ServerSettings]) -> list[ServerSpec]:
    """Those that are not switched off, the user's own first."""
    own = [
        _own(name, settings)
        for name, settings in configured.items()
        if settings.command is not None and name not in bundled()
    ]
    known = [_adjusted(kind, configured.get(kind.name)) for kind in bundled().values()]
    return [kind for kind in (*own, *known) if configured.get(kind.name, ServerSettings()).enabled]


def _own(name: str, settings: ServerSettings) -> ServerSpec:
    hint = f"see that the command under [lsp.{name}] starts a language server"
    return _adjusted(ServerSpec(name, (), {}, hint, diagnostics_by="offer"), settings)


def _adjusted(kind: ServerSpec, settings: ServerSettings | None) -> ServerSpec:
    if settings is None:
        return kind
    suffixes = [f".{each.lower().removeprefix('.')}" for each in settings.extensions]
    usual = {suffix: name for each in bundled().values() for suffix, name in each.languages.items()}
    languages = {suffix: settings.language or usual.get(suffix, suffix[1:]) for suffix in suffixes}
    if settings.command is not None:
        kind = replace(kind, command=settings.command, typescript=0)
    return replace(
        kind, languages=languages or kind.languages, env={**kind.env, **dict(settings.env)}
    )
