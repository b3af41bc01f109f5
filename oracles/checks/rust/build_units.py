"""Reads from a finished cargo build which files went into each target, and under which `cfg`."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from oracles.checks.context import RunContext
from oracles.checks.tools import Plan

_HASH = re.compile(r"-([0-9a-f]{16})\b")
_INPUT = re.compile(r"^([^#\n].*):$", re.MULTILINE)
"""A dep-info file has an empty Makefile rule for each file that rustc read."""
_TARGET = re.compile(r"--target[= ](\S+)")
_CFG_FLAG = re.compile(r"""--cfg[\s\x1f=,"']+(\w+(?:=\\?"[\w-]*\\?")?)""")


@dataclass(frozen=True)
class Unit:
    """One run of rustc. A library has a second one for its tests."""

    files: frozenset[Path]
    options: frozenset[str]


def of_crate(
    manifest: Path, rows: Sequence[dict[str, Any]], plan: Plan, context: RunContext
) -> list[Unit]:
    """List a crate's units, given the rows of cargo's JSON output."""
    assert plan.folder
    from_scripts: defaultdict[object, list[str]] = defaultdict(list)
    for row in rows:
        from_scripts[row.get("package_id")] += row.get("cfgs", ())
    shared = context.files.memo(("cfg", plan), lambda: _shared_options(plan, context))
    units = []
    for row in rows:
        if row["reason"] != "compiler-artifact" or Path(row["manifest_path"]) != manifest:
            continue
        options = {*shared, *from_scripts[row["package_id"]], *row["target"]["kind"]}
        options = {option.replace("proc-macro", "proc_macro") for option in options - {"test"}}
        options |= {f'feature="{name}"' for name in row["features"]}
        options |= {name for name in ("test", "debug_assertions") if row["profile"][name]}
        names = {row["target"]["src_path"], *_inputs(row["filenames"])}
        files = frozenset((plan.folder / name).resolve() for name in names)
        units.append(Unit(files, frozenset(options)))
    return units


def _inputs(artifacts: list[str]) -> Iterator[str]:
    for artifact in map(Path, artifacts):
        # A build script has its hash in the name of its folder.
        for suffix in _HASH.findall(f"{artifact.parent.name}/{artifact.name}")[-1:]:
            for dep_info in artifact.parent.glob(f"*-{suffix}.d"):
                names = _INPUT.findall(os.fsdecode(dep_info.read_bytes()))
                yield from (name.replace("\\ ", " ") for name in names)


def _shared_options(plan: Plan, context: RunContext) -> set[str]:
    """List the platform's options, and those that a `--cfg` flag sets for every crate."""
    assert plan.folder
    env = context.env_for(plan)
    folders = [folder / ".cargo" for folder in (plan.folder, *plan.folder.parents)]
    folders.append(Path(env.get("CARGO_HOME") or os.path.join(env.get("HOME", ""), ".cargo")))
    configs = [folder / name for folder in folders for name in ("config", "config.toml")]
    arguments = " ".join(plan.args)

    targets = [*_TARGET.findall(arguments), env.get("CARGO_BUILD_TARGET")]
    targets += [context.files.table(file, "build").get("target") for file in configs]
    chosen = [f"--target={target}" for target in targets if target and isinstance(target, str)]
    rustc = context.find_tool("rustc", "", hint="install Rust", allow_bundled=False)
    printed = context.run(replace(plan, program=rustc, args=()), "--print=cfg", *chosen[:1])
    options = set(printed.expect().output_text.split()) - {"debug_assertions"}

    flags = [arguments, *(env[name] for name in env if name.endswith("RUSTFLAGS"))]
    for text in (*flags, *map(context.files.text, configs)):
        options.update(option.replace("\\", "") for option in _CFG_FLAG.findall(text))
    return options | {"clippy"}
