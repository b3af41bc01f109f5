"""Finds the TypeScript projects that a change can break. Each is identified by its tsconfig."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from oracles.checks import project_env
from oracles.checks.javascript.packages import INPUTS, Packages
from oracles.core import globs
from oracles.core.tables import strings

CONFIG = "tsconfig.json"
_OTHER_CHECKERS = {
    "@astrojs/check": {"astro"},
    "svelte-check": {"svelte"},
    "vue-tsc": {"vue", "nuxt"},
}
"""The checkers that follow the imports of components, as tsc cannot, and their frameworks."""


@dataclass(frozen=True)
class Graph:
    packages: Packages

    def affected(self) -> list[Path]:
        """List the projects that contain a touched file, and all that depend on those."""
        touched = [self._root / path for path in self.packages.tree.touched]
        found = []
        for config in self._all:
            if any(self._contains(config, file) for file in touched):
                found.append(config)
        inputs = {config: set(self._outside_inputs(config)) for config in self._all}
        changed = [*touched, *found]
        for file in changed:
            ancestry = {file, *file.parents}
            for config in self._all:
                if config not in found and inputs[config] & ancestry:
                    found.append(config)
                    changed.append(config)
        # A reference can lead to a project that the user has excluded.
        excluded = self.packages.context.settings.of(self.packages.oracle).exclude
        return [c for c in found if not globs.matches(str(c.relative_to(self._root)), excluded)]

    def checker(self, config: Path) -> str:
        """Name the tool that checks the project."""
        declared = self.packages.declared(self.package(config))
        shared = self.packages.declared(self._root)
        for name, frameworks in _OTHER_CHECKERS.items():
            if name in declared or (name in shared and frameworks.intersection(declared)):
                return name
        return "tsc"

    def is_covered(self, file: Path, configs: Iterable[Path]) -> bool:
        """Check whether one of the projects may contain the file or read it."""
        return any(
            self._contains(config, file)
            or any(map(file.is_relative_to, self._outside_inputs(config)))
            for config in configs
        )

    def in_order(self, wanted: Iterable[Path]) -> list[Path]:
        """List `wanted` and the projects that they depend on, dependencies first."""
        seen: set[Path] = set()

        def visit(configs: Iterable[Path]) -> Iterator[Path]:
            for config in configs:
                if config not in seen:
                    seen.add(config)
                    yield from visit(self.references(config))
                    for package in self.siblings(config).values():
                        yield from visit(self.of(package))
                    yield config

        return list(visit(wanted))

    def of(self, package: Path) -> list[Path]:
        """List the projects that make up a package."""
        return self._expand([package / CONFIG], package) if (package / CONFIG).is_file() else []

    def references(self, config: Path) -> list[Path]:
        named = strings(self._table(config).get("references"))
        targets = (_resolve(config, name) for name in named)
        files = (path if path.suffix == ".json" else path / CONFIG for path in targets)
        return [file for file in files if file.is_relative_to(self._root) and file.is_file()]

    def package(self, config: Path) -> Path:
        return self.packages.enclosing(config.parent) or self._root

    def siblings(self, config: Path) -> dict[str, Path]:
        return self.packages.siblings(self.package(config))

    @property
    def _root(self) -> Path:
        return self.packages.tree.root

    @cached_property
    def _all(self) -> list[Path]:
        index = self.packages
        configs = project_env.find_files(index.tree, index.oracle, index.context, CONFIG)
        return self._expand(configs, self._root)

    def _expand(self, configs: list[Path], folder: Path) -> list[Path]:
        """Add the projects in `folder` that `configs` reference, and drop solution configs."""
        found = list(configs)
        for config in found:
            inside = (file for file in self.references(config) if file.is_relative_to(folder))
            found += [file for file in inside if file not in found]
        return [config for config in found if not self._is_solution(config)]

    def _contains(self, config: Path, file: Path) -> bool:
        """Check whether the file is one of the project's sources, or a config that affects it."""
        if not file.name.endswith(INPUTS):
            if not file.is_relative_to(config.parent):
                return False
            is_nearest = self.packages.enclosing(file.parent, CONFIG) == config.parent
            return is_nearest or not self._is_base(config)
        package = self.package(config)
        affects = file.parent == package or package in self.packages.members(file.parent)
        return (affects or file.is_relative_to(config.parent)) and not self._is_base(config)

    def _outside_inputs(self, config: Path) -> Iterator[Path]:
        """Yield the files and folders that a project reads outside its own folder."""
        yield from (reference.parent for reference in self.references(config))
        yield from self.siblings(config).values()
        for layer in self._layers(config):
            table = self._table(layer)
            options = table.get("compilerOptions")
            options = options if isinstance(options, dict) else {}
            aliases = strings(options.get("paths"))
            named = strings([table.get("include"), table.get("files")])
            named += [os.path.join(str(options.get("baseUrl", ".")), alias) for alias in aliases]
            if layer != config:
                yield layer
            for target in (_resolve(layer, name.partition("*")[0]) for name in named):
                if not target.is_relative_to(config.parent):
                    # An entry point leads on to the rest of its project.
                    yield self.packages.enclosing(target, CONFIG) or target

    def _layers(self, config: Path) -> list[Path]:
        """List `config` and the configs that it extends by path."""
        found = [config]
        for layer in found:
            for name in strings(self._table(layer).get("extends")):
                file = _resolve(layer, f"{name.removesuffix('.json')}.json")
                if name.startswith(".") and file not in found:
                    found.append(file)
        return found

    def _is_solution(self, config: Path) -> bool:
        """Check whether the config has no files and only lists other projects."""
        table = self._table(config)
        lists = [table[key] for key in ("files", "include") if key in table]
        return bool(lists) and not any(lists)

    def _is_base(self, config: Path) -> bool:
        """Check whether the config only exists to be extended, and would give false errors."""
        if self._table(config).keys() & {"files", "include"}:
            return False
        others = (other for other in self._all if other.parent != config.parent)
        return any(config in self._layers(other) for other in others)

    def _table(self, config: Path) -> dict[str, Any]:
        return self.packages.context.files.json(config)


def _resolve(config: Path, name: str) -> Path:
    return Path(os.path.normpath(config.parent / name))
