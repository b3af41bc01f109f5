"""Finds the Rust that a build left out: unlinked files, and code under a `cfg` that is off."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from oracles.checks import foreign_files
from oracles.checks.base import Tree, Uncompiled
from oracles.checks.context import RunContext
from oracles.checks.rust import build_units, cargo_workspace, conditions
from oracles.checks.rust.build_units import Unit
from oracles.checks.rust.conditions import Condition
from oracles.checks.tools import Plan
from oracles.core import languages

_UNLINKED = "no `mod` leads to it; declare it in its parent module, or delete it"
_IN_MACRO = "a macro leaves out its `mod`"
_NOT_A_TARGET = "cargo's options leave out its target"
_TEST_KINDS = {"test", "bench", "example"}


def find(
    rows: Sequence[dict[str, Any]], tree: Tree, plan: Plan, context: RunContext
) -> Iterator[Uncompiled]:
    """Yield what a successful build left out of the touched files. `rows` is its JSON output."""
    by_manifest = defaultdict(list)
    for path in tree.touched:
        manifest = context.nearest(path, cargo_workspace.MANIFEST)
        if manifest and path.endswith(languages.RUST) and (tree.root / path).is_file():
            by_manifest[tree.locate(manifest)].append(path)
    for manifest, paths in by_manifest.items():
        units = build_units.of_crate(manifest, rows, plan, context)
        # A whole crate that is left out has a notice of its own.
        if units or context.files.toml(manifest, "package") is None:
            crate = _Crate(manifest, units, plan, context)
            for path in paths:
                yield from crate.left_out(path, (tree.root / path).resolve())


@dataclass(frozen=True)
class _Crate:
    manifest: Path
    units: list[Unit]
    plan: Plan
    context: RunContext

    def left_out(self, path: str, file: Path) -> Iterator[Uncompiled]:
        if file not in self._compiled:
            yield from self._whole_file(path, file)
            return
        text = self.context.files.text(file)
        regions = list(conditions.regions(conditions.scanned(text)))
        units = [unit for unit in self.units if file in unit.files]
        for region in regions:
            start, stop = region.offsets.start, region.offsets.stop
            needed = [outer.condition for outer in regions if start in outer.offsets]
            if needed and not _holds(needed, units):
                lines = range(text.count("\n", 0, start) + 1, text.count("\n", 0, stop) + 2)
                yield replace(self._switched_off(path, needed, units), lines=lines)

    def _whole_file(self, path: str, file: Path) -> Iterator[Uncompiled]:
        """Follow the `mod` lines upwards from a file that was not compiled, to see why not."""
        needed: list[Condition] = []
        chain = [file]
        while chain[-1] not in self._compiled and chain[-1] not in self._targets:
            parent, guards = self._declaration(chain)
            if parent is None:
                if self._is_meant_as_code(chain[-1]):
                    cause = _UNLINKED if self.units else "it is in no crate; give it a Cargo.toml"
                    yield Uncompiled(path, cause, agent_can_fix=True)
                return
            chain.append(parent)
            needed += guards
        if chain[-1] not in self._compiled:
            needed += self._targets[chain[-1]]
        units = [unit for unit in self.units if chain[-1] in unit.files] or self.units
        if _holds(needed, units):
            is_target = chain[-1] not in self._compiled
            yield Uncompiled(path, _NOT_A_TARGET if is_target else _IN_MACRO)
        else:
            yield self._switched_off(path, needed, units)

    def _declaration(self, chain: list[Path]) -> tuple[Path | None, list[Condition]]:
        """Find the file that declares the last of `chain`, and the conditions on that line."""
        file = chain[-1]
        module = file.parent if file.name == "mod.rs" else file.with_suffix("")
        by_name = re.compile(rf"\bmod\s+(?:r#)?{re.escape(module.name)}\s*;")
        by_path = re.compile(rf'(?:\bpath\s*=|\binclude!\s*\()\s*"([^"]*{re.escape(file.name)})"')
        folder = module.parent
        parents = {folder / "mod.rs", folder.parent / f"{folder.name}.rs"}
        parents |= {root for root in self._targets if root.parent == folder}
        for parent in sorted({*parents, *self._compiled, *self._targets}.difference(chain)):
            text = self.context.files.text(parent) if parent.suffix == ".rs" else ""
            if module.name not in text:
                continue
            source = conditions.scanned(text)
            named = by_path.finditer(text)
            matches = [match for match in named if (parent.parent / match[1]).resolve() == file]
            is_inline = file.is_relative_to(parent.parent) and f"mod {folder.name} {{" in text
            if parent in parents or is_inline:
                matches += by_name.finditer(source.code)
            if matches:
                regions, offset = conditions.regions(source), matches[0].start()
                return parent, [region.condition for region in regions if offset in region.offsets]
        return None, []

    def _is_meant_as_code(self, file: Path) -> bool:
        """Tell a forgotten module from a fixture or a template, which cargo is not to compile."""
        folder = file.parent.parent if file.name == "mod.rs" else file.parent
        if any(other.parent == folder for other in self._targets):
            return True
        if not folder.is_relative_to(self.manifest.parent):
            return False
        relative = folder.relative_to(self.manifest.parent)
        if foreign_files.is_fixture(relative / file.name):
            return False
        sources = [other for other in self._compiled if other.suffix == ".rs"]
        if any(other.parent == folder for other in sources):
            return True
        # As in trybuild's `compile_fail("src/ui/*.rs")`.
        is_read = any(f'"{relative}' in self.context.files.text(other) for other in sources)
        return "src" in relative.parts and not is_read

    def _switched_off(self, path: str, needed: list[Condition], units: list[Unit]) -> Uncompiled:
        """Describe code whose conditions do not hold, and how cargo could make them."""
        unmet = [condition for condition in needed if not _holds([condition], units)] or needed
        unmet = list(dict.fromkeys(unmet))
        cause = f"it needs `cfg({unmet[0] if len(unmet) == 1 else Condition('all', tuple(unmet))})`"
        whole = Condition("all", tuple(needed))
        choices = filter(None, (whole.missing(unit.options) for unit in units))
        crate = cargo_workspace.crate_name(self.manifest, self.context)
        args = []
        for option in sorted(min(choices, key=len, default=())):
            feature = option.removeprefix("feature=").strip('"')
            if option == "test":
                args.append("--all-targets")
            else:
                args.append(f"--features={feature if '/' in feature else f'{crate}/{feature}'}")
        # Without the project's own command line, all targets are built anyway.
        has_tests = any("test" in unit.options for unit in self.units)
        if not args or ("--all-targets" in args and has_tests):
            return Uncompiled(path, cause)
        return Uncompiled(path, cause, retry=replace(self.plan, args=(*args, *self.plan.args)))

    @cached_property
    def _compiled(self) -> set[Path]:
        return {file for unit in self.units for file in unit.files}

    @cached_property
    def _targets(self) -> dict[Path, list[Condition]]:
        """Map the root file of each of the crate's targets to what cargo needs to build it."""
        options = ("--no-deps", "--offline", "--locked", "--format-version=1")
        completed = self.context.run(replace(self.plan, args=()), "metadata", *options).expect()
        targets = {}
        for package in json.loads(completed.output_text)["packages"]:
            if Path(package["manifest_path"]) != self.manifest:
                continue
            for target in package["targets"]:
                needs = [f'feature="{name}"' for name in target.get("required-features", ())]
                needs += ["test"] if _TEST_KINDS.intersection(target["kind"]) else []
                targets[Path(target["src_path"]).resolve()] = list(map(Condition, needs))
        return targets


def _holds(needed: list[Condition], units: list[Unit]) -> bool:
    return any(all(condition.holds(unit.options) for condition in needed) for unit in units)
