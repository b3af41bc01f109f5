"""Formats Rust files with rustfmt."""

import os
import re
from pathlib import Path

from oracles.checks.base import Formatter
from oracles.checks.context import RunContext
from oracles.checks.rust import cargo_workspace
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core import globs, languages
from oracles.core.change import Source
from oracles.core.errors import UnavailableError

_CONFIGS = (".rustfmt.toml", "rustfmt.toml")
_INSTALL_HINT = "run `rustup toolchain install` and `rustup component add rustfmt` in the project"

_PARSE_ERROR = re.compile(r"^error(?!\[internal\]).*\n *--> <stdin>:", re.MULTILINE)


def _plan(path: str, workspace: Workspace) -> Plan | None:
    if not path.endswith(languages.RUST):
        return None
    manifest, config = workspace.nearest(path, "Cargo.toml"), workspace.nearest(path, *_CONFIGS)
    if not (manifest or config) or (config and _ignores(config, path, workspace)):
        return None
    edition = _edition(manifest, workspace) if manifest else None
    toolchain = workspace.nearest(path, *cargo_workspace.TOOLCHAIN_FILES)
    return Plan(
        workspace.find_tool("rustfmt", path, hint=_INSTALL_HINT),
        (f"--edition={edition}",) if edition else (),
        env=cargo_workspace.NO_DOWNLOAD,
        # For stdin, both the config and the toolchain are looked up from the working directory.
        folder=next(filter(os.path.isdir, workspace.parents(path))),
        configs=tuple(filter(None, [config, toolchain])),
    )


def _ignores(config: Path, path: str, workspace: Workspace) -> bool:
    """Check whether the config's `ignore` list matches the file. rustfmt cannot tell for stdin."""
    patterns = workspace.files.table(config).get("ignore")
    relative = str((workspace.root / path).relative_to(config.parent))
    return isinstance(patterns, list) and globs.matches(relative, list(map(str, patterns)))


def _edition(manifest: Path, workspace: Workspace) -> str | None:
    """Return the edition that `cargo fmt` would pass. Without one, rustfmt assumes 2015."""
    package = workspace.files.toml(manifest, "package")
    if package is not None and not isinstance(package.get("edition"), dict):
        return str(package.get("edition", "2015"))
    root = cargo_workspace.root(manifest, workspace)
    shared = workspace.files.table(root, "workspace", "package")
    return str(shared["edition"]) if "edition" in shared else None


def _format(source: Source, plan: Plan, context: RunContext) -> str | None:
    # Given a file in place of stdin, it would follow each `mod` into other files.
    completed = context.run(plan, "--color=never", stdin=source.text)
    if completed.status and _PARSE_ERROR.search(completed.error_text):
        return None
    if completed.status and re.search(cargo_workspace.EMPTY_PROXY, completed.error_text):
        raise UnavailableError(f"rustfmt is not available: {_INSTALL_HINT}")
    return completed.expect().output_text


FORMATTER = Formatter(name="rustfmt", plan=_plan, format=_format, command="rustfmt")
