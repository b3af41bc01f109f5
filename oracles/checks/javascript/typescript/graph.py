"""A tree's TypeScript projects, and which of them a change can break. One goes by its tsconfig."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from oracles.checks import project_env
from oracles.checks.javascript import js_config
from oracles.checks.javascript.packages import INPUTS, Packages

CONFIG = "tsconfig.json"
_OTHER_CHECKERS = {"vue-tsc", "svelte-check", "@astrojs/check"}
"""Where one of these is used, tsc itself cannot follow the imports of components."""


@dataclass(frozen=True)
class Graph:
    packages: Packages

    def affected(self) -> list[Path]:
        """The projects that hold a touched file, and all that can see into those."""
        touched = [self._root / path for path in self.packages.tree.touched]
        found = [config for config in self._all if any(self._holds(config, f) for f in touched)]
        sights = {config: set(self._sight(config)) for config in self._all}
        changed = [*touched, *found]
        for file in changed:
            around = {file, *file.parents}
            reached = [c for c, sight in sights.items() if c not in found and sight & around]
            found += reached
            changed += reached
        return [config for config in found if self._is_for_tsc(config)]

    def in_order(self, wanted: Iterable[Path]) -> list[Path]:
        """`wanted` and the projects that they depend on, each after those that it needs."""
        seen: set[Path] = set()

        def visit(config: Path) -> Iterator[Path]:
            if config not in seen:
                seen.add(config)
                siblings = (each for p in self.siblings(config).values() for each in self.of(p))
                for needed in (*self.references(config), *siblings):
                    yield from visit(needed)
                yield config

        return [each for config in wanted for each in visit(config)]

    def of(self, package: Path) -> list[Path]:
        """The projects that make up a package."""
        found = [package / CONFIG] if (package / CONFIG).is_file() else []
        for config in found:
            inside = (each for each in self.references(config) if each.is_relative_to(package))
            found += [each for each in inside if each not in found]
        return [config for config in found if not self._is_solution(config)]

    def references(self, config: Path) -> list[Path]:
        named = js_config.strings(self._table(config).get("references"))
        targets = (_joined(config, name) for name in named)
        files = (each if each.suffix == ".json" else each / CONFIG for each in targets)
        return [file for file in files if file.is_relative_to(self._root) and file.is_file()]

    def package(self, config: Path) -> Path:
        return self.packages.holding(config.parent) or self._root

    def siblings(self, config: Path) -> dict[str, Path]:
        return self.packages.siblings(self.package(config))

    @property
    def _root(self) -> Path:
        return self.packages.tree.root

    @cached_property
    def _all(self) -> list[Path]:
        known = self.packages
        found = list(project_env.find_files(known.tree, known.oracle, known.context, CONFIG))
        for config in found:
            found += [each for each in self.references(config) if each not in found]
        return [config for config in found if not self._is_solution(config)]

    def _holds(self, config: Path, file: Path) -> bool:
        """Whether the file is one of the project's sources, or a config that decides for it."""
        if not file.name.endswith(INPUTS):
            return file.is_relative_to(config.parent) and (
                self.packages.holding(file.parent, CONFIG) == config.parent
                or not self._is_base(config)
            )
        package = self.package(config)
        decides = file.parent == package or package in self.packages.members(file.parent)
        return (decides or file.is_relative_to(config.parent)) and not self._is_base(config)

    def _sight(self, config: Path) -> Iterator[Path]:
        """The files and folders beyond its own that a project reads."""
        yield from (each.parent for each in self.references(config))
        yield from self.siblings(config).values()
        for layer in self._layers(config):
            table = self._table(layer)
            options = table.get("compilerOptions")
            options = options if isinstance(options, dict) else {}
            aliases = js_config.strings(options.get("paths"))
            named = js_config.strings([table.get("include"), table.get("files")])
            named += [os.path.join(str(options.get("baseUrl", ".")), each) for each in aliases]
            if layer != config:
                yield layer
            for target in (_joined(layer, name.partition("*")[0]) for name in named):
                if not target.is_relative_to(config.parent):
                    # An entry point leads on to the rest of its project.
                    yield self.packages.holding(target, CONFIG) or target

    def _layers(self, config: Path) -> list[Path]:
        """It, and the configs that it extends by path."""
        found = [config]
        for layer in found:
            for name in js_config.strings(self._table(layer).get("extends")):
                file = _joined(layer, f"{name.removesuffix('.json')}.json")
                if name.startswith(".") and file not in found:
                    found.append(file)
        return found

    def _is_solution(self, config: Path) -> bool:
        """Whether it has no files, and only lists other projects."""
        table = self._table(config)
        lists = [table[key] for key in ("files", "include") if key in table]
        return bool(lists) and not any(lists)

    def _is_base(self, config: Path) -> bool:
        """Whether it is there to be extended. Run, it would misjudge all that is below."""
        return not self._table(config).keys() & {"files", "include"} and any(
            other.parent != config.parent and config in self._layers(other) for other in self._all
        )

    def _is_for_tsc(self, config: Path) -> bool:
        return _OTHER_CHECKERS.isdisjoint(self.packages.declared(self.package(config)))

    def _table(self, config: Path) -> dict[str, Any]:
        return js_config.table(config, self.packages.context)


def _joined(config: Path, name: str) -> Path:
    return Path(os.path.normpath(config.parent / name))
