"""Rust files, through rustfmt."""

import os
import re
from pathlib import Path

from oracles.checks.base import Formatter
from oracles.checks.project import Plan, Project
from oracles.checks.rust import cargo_workspace
from oracles.core import globs
from oracles.core.change import Source
from oracles.core.errors import UnavailableError

_CONFIGS = (".rustfmt.toml", "rustfmt.toml")
_CURE = "run `rustup toolchain install` and `rustup component add rustfmt` in the project"

_PARSE_ERROR = re.compile(r"^error(?!\[internal\]).*\n *--> <stdin>:", re.MULTILINE)


def _plan(path: str, project: Project) -> Plan | None:
    if not path.endswith(".rs"):
        return None
    manifest, config = project.nearest(path, "Cargo.toml"), project.nearest(path, *_CONFIGS)
    if not (manifest or config) or (config and _ignores(config, path, project)):
        return None
    edition = _edition(manifest, project) if manifest else None
    return Plan(
        project.tool("rustfmt", path, hint=_CURE),
        (f"--edition={edition}",) if edition else (),
        env=cargo_workspace.NO_DOWNLOAD,
        # For stdin, both the config and the toolchain are looked up from where it runs.
        folder=next(filter(os.path.isdir, project.parents(path))),
        configs=tuple(
            filter(None, [config, project.nearest(path, *cargo_workspace.TOOLCHAIN_FILES)])
        ),
    )


def _ignores(config: Path, path: str, project: Project) -> bool:
    """Whether its `ignore` list names the file. Rustfmt cannot tell for stdin."""
    patterns = (project.toml(config) or {}).get("ignore")
    relative = str((project.root / path).relative_to(config.parent))
    return isinstance(patterns, list) and globs.matches(relative, list(map(str, patterns)))


def _edition(manifest: Path, project: Project) -> str | None:
    """What `cargo fmt` would pass. Left to itself, rustfmt assumes 2015."""
    package = project.toml(manifest, "package")
    if package is not None and not isinstance(package.get("edition"), dict):
        return str(package.get("edition", "2015"))
    shared = project.toml(cargo_workspace.root(manifest, project), "workspace", "package") or {}
    return str(shared["edition"]) if "edition" in shared else None


def _format(source: Source, plan: Plan, project: Project) -> str | None:
    # Given a file in place of stdin, it would follow each `mod` into other files.
    completed = project.run(plan, "--color=never", stdin=source.text)
    if completed.status and _PARSE_ERROR.search(completed.error_text):
        return None
    if completed.status and cargo_workspace.EMPTY_PROXY.search(completed.error_text):
        raise UnavailableError(f"rustfmt is not available: {_CURE}")
    return completed.expect().output_text


FORMATTER = Formatter(name="rustfmt", plan=_plan, format=_format, command="rustfmt")
