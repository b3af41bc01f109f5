"""Installs, removes and audits our hooks for an agent that a table of facts can describe."""

import json
import os
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from oracles.core.errors import OraclesError
from oracles.core.tables import table
from oracles.git import repo
from oracles.hosts import hook_table, proof, settings_file
from oracles.hosts.base import AGENT_OPTION, USER_AND_PROJECT, Installation, Scope
from oracles.hosts.hook_table import Hooks, Settings
from oracles.hosts.simulator import Dialect
from oracles.report.doctor_report import Level, Row, problem
from oracles.system import files

SERVER = "oracles"
GONE = "oracles: the hook cannot run, so nothing is checked; run `oracles install` or `uninstall`"
"""What the command itself says if our program is gone."""


@dataclass(frozen=True)
class JsonInstaller:
    key: str
    name: str
    user_folder: Callable[[Mapping[str, str]], Path]
    hook_files: tuple[str, str]
    """In the user's folder, and in a project."""
    server_files: tuple[str, str]
    wiring: Callable[[str], Hooks]
    """Takes our command, and returns the hooks by event."""
    with_server: Callable[[str, Path | None], str]
    """Takes a server file's text, and adds this program's MCP server or removes ours."""
    dialect: Dialect
    examine: Callable[[Sequence[Path], Path, Mapping[str, str]], Iterable[Row]]
    """Takes the files with our hooks and the project, and finds what else would stop them."""
    has_comments: bool = False
    own_file: Settings = field(default_factory=dict)
    """If the hooks have a file to themselves, its other keys."""
    after_install: str = ""
    after_uninstall: str = ""

    def install(self, scope: Scope, dry_run: bool, servers: Sequence[str]) -> Iterator[str]:
        executable = hook_table.own_executable()
        hooks = self._hooks_for(str(executable))

        def add(old: Settings) -> Settings:
            return hook_table.with_ours(self.own_file | old, hooks)

        revisions = self._revise(scope, add, executable.with_name("oracles"))
        for revision, what in revisions:
            note = f"Added {what} to {revision.path}, for {self.name}'s next start."
            yield from revision.apply(note, scope, os.environ, dry_run=dry_run)
        if not revisions:
            yield f"The hooks are already in {self._own_paths(scope)[0]}."
        elif scope is Scope.PROJECT:
            yield "They name this installation by its path, which may differ on other machines."
        if self.after_install:
            yield self.after_install

    def uninstall(self, scope: Scope, dry_run: bool) -> Iterator[str]:
        revisions = self._revise(scope, hook_table.without_ours, None)
        for revision, what in revisions:
            is_empty = bool(self.own_file) and json.loads(revision.text) == self.own_file
            note = f"Removed {what} from {revision.path}."
            if is_empty and not dry_run:
                revision.path.unlink()
                yield note
            else:
                yield from revision.apply(note, scope, os.environ, dry_run=dry_run)
        hook_file = self._own_paths(scope)[0]
        if not revisions:
            yield f"There are no oracles hooks in {hook_file}."
        elif self.after_uninstall and not dry_run and "hooks" in self._read(hook_file):
            yield self.after_uninstall

    def installation(self, root: Path, env: Mapping[str, str]) -> Installation:
        paths = {scope: self._paths(scope, root, env)[0] for scope in USER_AND_PROJECT}
        # In the home folder, the project's settings are the user's.
        if os.path.realpath(paths[Scope.USER]) == os.path.realpath(paths[Scope.PROJECT]):
            del paths[Scope.PROJECT]
        hooked = {scope: path for scope, path in paths.items() if self._has_ours(path)}
        audit, prove = partial(self._audit, hooked, root, env), partial(self._prove, hooked, env)
        return Installation(self.name, bool(hooked), env, env.get("PATH", ""), audit, prove)

    def _hooks_for(self, program: str) -> Hooks:
        return self.wiring(f"{shlex.quote(program)} {AGENT_OPTION}{self.key}")

    def _paths(self, scope: Scope, root: Path, env: Mapping[str, str]) -> tuple[Path, Path]:
        """Return the file for the hooks, and the one for the MCP server."""
        folder = Path.cwd() / self.user_folder(env) if scope is Scope.USER else root
        index = USER_AND_PROJECT.index(scope)
        return folder / self.hook_files[index], folder / self.server_files[index]

    def _own_paths(self, scope: Scope) -> tuple[Path, Path]:
        return self._paths(scope, repo.work_tree(Path.cwd()) or Path.cwd(), os.environ)

    def _read(self, path: Path) -> Settings:
        return settings_file.read(path, has_comments=self.has_comments)

    def _revise(
        self, scope: Scope, change: Callable[[Settings], Settings], cli: Path | None
    ) -> list[tuple[settings_file.Revision, str]]:
        """Work out every change before the first is made, so that a bad file stops them all."""

        def hooks(text: str) -> str:
            return settings_file.changed(text, change, has_comments=self.has_comments)

        def server(text: str) -> str:
            return self.with_server(text, cli)

        hook_file, server_file = self._own_paths(scope)
        steps = [(hook_file, hooks, "the hooks"), (server_file, server, "the MCP server")]
        if hook_file == server_file:
            steps = [(hook_file, lambda text: server(hooks(text)), "the hooks and the MCP server")]
        revisions = [(settings_file.revise_text(path, step), what) for path, step, what in steps]
        return [(revision, what) for revision, what in revisions if revision]

    def _has_ours(self, path: Path) -> bool:
        try:
            return bool(hook_table.ours(self._read(path)))
        except OraclesError:
            return hook_table.EXECUTABLE in files.text_or_empty(path)

    def _hint(self, scope: Scope, verb: str = "install") -> str:
        option = "" if scope is Scope.USER else f" --scope {scope}"
        return f"run `oracles {verb} --agent {self.key}{option}`"

    def _audit(self, hooked: Mapping[Scope, Path], root: Path, env: Mapping[str, str]) -> list[Row]:
        rows: list[Row] = []
        for scope, path in hooked.items():
            try:
                rows += self._hook_rows(scope, path)
                rows.append(self._server_row(scope, self._paths(scope, root, env)[1]))
            except OraclesError as error:
                hint = f"fix it; until then, {self.name} may ignore all that is in it"
                rows.append(problem("settings", str(error), hint))
        if len(hooked) > 1:
            detail = f"installed twice, in {' and '.join(map(str, hooked.values()))}"
            rows.append(problem("hooks", detail, self._hint(Scope.PROJECT, "uninstall")))
        if hook_table.disables(env.get("ORACLES_DISABLE", "")):
            detail = "ORACLES_DISABLE in the environment turns our hooks off"
            rows.append(problem("switch", detail, f"unset it, and restart {self.name}"))
        return [*rows, *self.examine(list(hooked.values()), root, env)]

    def _hook_rows(self, scope: Scope, path: Path) -> Iterator[Row]:
        try:
            found = hook_table.ours(self._read(path))
        except OraclesError as error:
            raise OraclesError(f"{path}: {error}") from error
        program, hint = hook_table.program_words(found[0][2]["command"])[0], self._hint(scope)
        wanted = list(hook_table.handlers({"hooks": self._hooks_for(program)}))
        events = [event for event, _, _ in found]
        if os.path.isabs(program) and not os.path.exists(program):
            yield problem("hooks", f"{path} names {program}, which does not exist", hint)
        elif missing := [event for event, _, _ in wanted if event not in events]:
            yield problem("events", f"no oracles hook runs at {', '.join(missing)}", hint)
        elif changed := [handler[0] for handler in found if handler not in wanted]:
            detail = f"our entry for {', '.join(changed)} in {path} is not as we write it"
            yield Row(Level.NOTE, "hooks", detail, hint)
        else:
            yield Row(Level.OK, "hooks", f"in {path}", programs=(Path(program),))

    def _server_row(self, scope: Scope, path: Path) -> Row:
        cli = hook_table.own_executable().with_name("oracles")
        if settings_file.revise_text(path, lambda text: self.with_server(text, cli)):
            detail = f"{path} does not start this installation's"
            return Row(Level.NOTE, "MCP server", detail, self._hint(scope))
        return Row(Level.OK, "MCP server", f"in {path}")

    def _prove(self, hooked: Mapping[Scope, Path], env: Mapping[str, str]) -> list[Row]:
        rows = (row for scope, path in hooked.items() for row in self._prove_one(scope, path, env))
        return list(dict.fromkeys(rows))

    def _prove_one(self, scope: Scope, path: Path, env: Mapping[str, str]) -> list[Row]:
        try:
            found = hook_table.ours(self._read(path))
        except OraclesError:
            return [Row(Level.OFF, "proof", "there is no hook that could be tried")]
        own = hook_table.handlers({"hooks": self._hooks_for(str(hook_table.own_executable()))})
        commands = {fields["command"] for _, _, fields in own}
        # A cloned repository brings its own settings, and can name any program `oracles-hook`.
        if scope is Scope.PROJECT and any(item["command"] not in commands for _, _, item in found):
            detail = f"{path} does not plainly start this installation, so it was not run"
            return [problem("proof", detail, self._hint(scope))]
        return proof.prove(found, self.dialect, env, self._hint(scope))


def is_our_server(entry: object) -> bool:
    return os.path.basename(str(table(entry).get("command"))) == "oracles"


def with_json_server(
    text: str, cli: Path | None, *, has_comments: bool = False, needs_key: bool = False
) -> str:
    """Add or remove our entry under `mcpServers`. Another program's of that name stays."""

    def change(settings: Settings) -> Settings:
        servers: Any = settings.get("mcpServers", {})
        if not isinstance(servers, dict):
            raise OraclesError('"mcpServers" must be an object')
        entry = servers.get(SERVER)
        if not is_our_server(entry) and (entry or cli is None):
            return settings
        if cli:
            entry = {"command": "", "args": ["mcp"], **table(entry)} | {"command": str(cli)}
            return settings | {"mcpServers": servers | {SERVER: entry}}
        others = {name: server for name, server in servers.items() if name != SERVER}
        if others or needs_key:
            return settings | {"mcpServers": others}
        return {key: value for key, value in settings.items() if key != "mcpServers"}

    return settings_file.changed(text, change, has_comments=has_comments)
