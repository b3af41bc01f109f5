"""Loads the known language servers from `lsp/servers.toml` and the user's config."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

from oracles.config.settings import ServerSettings
from oracles.core import toml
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
    """Files that mark the folder to start it in, best first. The default is the project root."""
    outermost: bool = False
    configs: Sequence[str] = ()
    """A change to a file with one of these names restarts the server."""
    reads: Sequence[str] = ()
    """Suffixes of other files that its code can import."""
    compiler: str | None = None
    """The oracle that runs the same checks when a turn ends. Where it applies, the server is on."""
    needs: str | None = None
    """Hooks start the server only if its root has this file."""
    typescript: int = 0
    """The lowest major version of TypeScript whose `tsc` is this server."""
    bridge: str | None = None
    """A script beside `servers.toml` that serves the `tsserver.js` of the command's package."""
    leaves_out: str = ""
    """The mistakes that only its compiler finds."""
    heavy: bool = False
    """Unless the config asks for it, it checks only the edits of an agent whose user is present."""
    self_contained: bool = False
    """It checks each file in isolation, so it is always on and gets no file events."""
    reports_status: bool = False
    """Its answers are empty until it reports that it has finished loading."""
    waits_for_settings: bool = False
    """Some of its versions answer nothing until they hear that the settings have changed."""
    slow_to_notice: bool = False
    """After a mere file event it may answer from the old text, so changed files are opened."""
    diagnostics_by: Literal["pull", "tsserver", "offer"] = "pull"
    """With "offer", diagnostics are pulled if the server supports that, and pushed otherwise."""
    canary: str | None = None
    """A text in which a healthy server finds something."""
    unresolved: Sequence[str] = ()
    """Codes for an import that it cannot find."""
    half_finished: Sequence[str] = ()
    """Codes of errors that wait for the end of the turn."""
    said_elsewhere: Sequence[str] = ()
    """Codes for errors that another oracle reports on the same edit."""
    unchecked: Sequence[str] = ()
    """Codes that mean that it does not check the file."""
    ignored: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)

    def language(self, path: str) -> str | None:
        return self.languages.get(os.path.splitext(path)[1].lower())


@dataclass(frozen=True)
class Launch:
    """Everything needed to start one server."""

    kind: ServerSpec
    command: tuple[str, ...]
    root: Path
    env: Mapping[str, str]
    python: Path | None = None
    memory_mb: int | None = None
    """The user's limit on the memory of all servers together."""
    more_options: Callable[[], Mapping[str, Any]] = dict
    """Computes options that are too slow to work out unless the server is really started."""

    @property
    def key(self) -> tuple[object, ...]:
        """Identify the server. Sessions with the same key share it, whatever their environments."""
        return self.kind.name, self.command, self.root, self.python, self.env.get("HOME")

    @property
    def is_rustup_proxy(self) -> bool:
        """Say whether the program is rustup's link, which exists even if the tool does not."""
        program = Path(self.command[0])
        rustup = program.with_name("rustup")
        return program.exists() and rustup.exists() and rustup.samefile(program)

    def filled_in(self, table: Mapping[str, Any]) -> dict[str, Any]:
        """Return `table` with `{python}` and `{cache}` replaced by paths."""
        text = json.dumps(table).replace("{python}", json.dumps(str(self.python or ""))[1:-1])
        if "{cache}" in text:
            home = prune.tree_folder(self.root, self.env)
            text = text.replace("{cache}", json.dumps(str(dirs.private(home / "server")))[1:-1])
        return dict(json.loads(text))


@cache
def bundled() -> dict[str, ServerSpec]:
    tables = toml.loads((dirs.bundled("lsp") / "servers.toml").read_text())
    specs: dict[str, ServerSpec] = {}
    for name, table in tables.items():
        if like := table.pop("like", None):
            specs[name] = replace(specs[like], name=name, **table)
        else:
            specs[name] = ServerSpec(name, **table)
    return specs


def enabled(configured: Mapping[str, ServerSettings]) -> list[ServerSpec]:
    """List the enabled servers with the user's settings applied, user-defined ones first."""
    specs = []
    for name, settings in configured.items():
        if settings.command is not None and name not in bundled():
            hint = f"see that the command under [lsp.{name}] starts a language server"
            specs.append(ServerSpec(name, (), {}, hint, diagnostics_by="offer"))
    specs += bundled().values()
    specs = [_with_settings(spec, configured.get(spec.name)) for spec in specs]
    return [spec for spec in specs if configured.get(spec.name, ServerSettings()).enabled]


def _with_settings(spec: ServerSpec, settings: ServerSettings | None) -> ServerSpec:
    if settings is None:
        return spec
    suffixes = [f".{extension.lower().removeprefix('.')}" for extension in settings.extensions]
    usual = {end: name for known in bundled().values() for end, name in known.languages.items()}
    languages = {suffix: settings.language or usual.get(suffix, suffix[1:]) for suffix in suffixes}
    if settings.command is not None:
        spec = replace(spec, command=settings.command, typescript=0, bridge=None)
    env = {**spec.env, **dict(settings.env)}
    return replace(spec, languages=languages or spec.languages, env=env)
