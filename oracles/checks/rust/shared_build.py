"""Lets all the trees of a repository share compiled dependencies, and never their own crates.

Cargo names a local crate's build after its path inside the workspace, and trusts file times. In a
plain shared folder it would therefore pass one tree's broken crate on another tree's build. But
the name also holds the crate's profile, so each tree gives its local crates a number of its own as
`codegen-units`. That is only an upper limit, and a profile, unlike a compiler wrapper, also reaches
`cargo clippy` and the path dependencies that are not members.
"""

import json
import os
import random
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from oracles.checks.base import Tree
from oracles.checks.context import RunContext
from oracles.checks.rust import cargo_workspace
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core.errors import OraclesError
from oracles.state import prune
from oracles.state.cache import digest
from oracles.system import dirs, files, locks
from oracles.system.deadline import Deadline

_PROFILES = ("dev", "test", "release", "bench")
_TREE_NUMBERS = range(2**16, 2**31)
_MAX_DEPARTED = 4
"""How many removed trees may leave their crates behind. Cleaning makes every tree rebuild."""
_LOCK_FILE_SECONDS = 30
_REDIRECTS = re.compile(r"--(config|manifest-path|target-dir)\b")
_PROFILE = re.compile(r"--profile[= ]([\w-]+)")


@dataclass(frozen=True)
class _Share:
    """One workspace, in one tree, as a user of a shared folder."""

    folder: Path
    workspace: Path
    crates: Sequence[str]
    """Its local crates: the members, and the path dependencies."""
    cache: Path
    """The tree's private folder."""

    @property
    def number_file(self) -> Path:
        return self.cache / f"number-{digest(str(self.workspace))}"

    def options(self, profiles: Sequence[str] = ()) -> tuple[str, ...]:
        """Return options, since a cargo that a test starts would inherit variables."""
        number = files.text_or_empty(self.number_file)
        if not number.isdecimal():
            number = str(random.SystemRandom().choice(_TREE_NUMBERS))
            self.number_file.write_text(number)
        lines = [f"build.build-dir = {json.dumps(str(self.folder / 'target'), ensure_ascii=False)}"]
        for profile in dict.fromkeys([*_PROFILES, *profiles]):
            for crate in self.crates:
                lines.append(f'profile.{profile}.package."{crate}".codegen-units = {number}')
        config = self.number_file.with_suffix(".toml")
        config.write_text("\n".join(lines), encoding="utf-8")
        return ("--config", str(config))


@contextmanager
def acquire(
    purpose: str, cargo: Plan, args: Sequence[str], tree: Tree, context: RunContext
) -> Iterator[tuple[str, ...]]:
    """Take the repository's folder for `purpose`, and yield the options that build in it.

    `cargo` runs at a workspace's root, and `args` are the project's own. Where sharing is not
    certain to be safe, there are no options, so cargo builds where its environment says.
    """
    is_redirected = any(map(_REDIRECTS.match, args))
    share = None if is_redirected else _find(purpose, cargo, tree.root, tree.cache, context)
    if share is None:
        yield ()
        return
    with locks.acquire_any([prune.build_lock(share.folder)], context.env, context.deadline):
        target = dirs.private(share.folder) / "target"
        options = (*share.options(_PROFILE.findall(" ".join(args))), f"--target-dir={target}")
        name = digest(os.path.relpath(share.workspace, tree.root))
        _register(share, dirs.private(share.folder / name), replace(cargo, args=()), context)
        _remove_final_outputs(target, share.crates)
        yield options


def analyzer_options(folder: Path, workspace: Workspace) -> dict[str, object]:
    """Return the settings with which rust-analyzer shares its build scripts and macros."""
    deadline = Deadline().within(_LOCK_FILE_SECONDS)
    context = RunContext(workspace.root, workspace.env, workspace.settings, deadline=deadline)
    # The server itself reports a cargo that does not work.
    with suppress(OraclesError, OSError):
        program = workspace.find_tool("cargo", "", hint="", allow_bundled=False)
        cargo = Plan(program, env=cargo_workspace.NO_DOWNLOAD, folder=folder)
        cache = prune.tree_folder(folder, context.env)
        # It builds when it likes, so only cargo's own lock guards this folder.
        if share := _find("server", cargo, context.root, cache, context):
            return {"cargo": {"extraArgs": share.options()}}
    return {}


def _find(purpose: str, cargo: Plan, root: Path, cache: Path, context: RunContext) -> _Share | None:
    assert cargo.folder
    if _is_vendored(cargo.folder, root, context):
        return None
    # A stale lock file may lack a local crate. With `--locked`, this only compares.
    if context.run(cargo, "update", "--workspace", "--offline", "--locked").status:
        return None
    lock = context.files.table(cargo.folder / "Cargo.lock")
    crates = {package["name"] for package in lock.get("package", ()) if "source" not in package}
    if not crates:
        return None
    with dirs.naming_failures():
        folder = prune.build_folder(purpose, context.root, context.env)
    return _Share(folder, cargo.folder, sorted(crates), cache)


def _is_vendored(workspace: Path, root: Path, context: RunContext) -> bool:
    """Say whether each tree has its own copy of the dependencies, which cargo would rebuild."""
    for folder in dirs.upwards(workspace, root):
        for name in ("config.toml", "config"):
            for source in context.files.table(folder / ".cargo" / name, "source").values():
                directory = isinstance(source, dict) and source.get("directory")
                if directory and not os.path.isabs(str(directory)):
                    return True
    return False


def _register(share: _Share, users: Path, cargo: Plan, context: RunContext) -> None:
    """Add a new tree to `users`, after making room for it."""
    link = users / digest(share.number_file.read_text())
    if link.is_symlink():
        return
    prune.prune_folders(context.env, context.settings.build_cache_gb)
    departed = [user for user in users.iterdir() if not user.exists()]
    if len(departed) >= _MAX_DEPARTED:
        where = (*share.options(), f"--target-dir={share.folder / 'target'}")
        packages = [f"--package={crate}" for crate in share.crates]
        context.run(cargo, "clean", "--offline", "--locked", *where, *packages)
        for user in departed:
            user.unlink()
    link.symlink_to(share.number_file)


def _remove_final_outputs(target: Path, crates: Sequence[str]) -> None:
    """Remove the links under plain names, such as `debug/server`. A build makes its own again."""
    libraries = {f"lib{crate.replace('-', '_')}" for crate in crates}
    for marker in (*target.glob("*/.cargo-lock"), *target.glob("*/*/.cargo-lock")):
        for file in (*marker.parent.glob("[!.]*"), *marker.parent.glob("examples/*")):
            is_output = file.stem in libraries or not file.suffix
            if is_output and file.is_file() and not re.search(r"-[0-9a-f]{16}$", file.name):
                file.unlink()
