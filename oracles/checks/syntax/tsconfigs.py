"""Recognises a tsconfig under any name. TypeScript reads it as JSON with comments."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from oracles.checks.context import RunContext
from oracles.core import jsonc
from oracles.core.change import Source
from oracles.core.tables import strings

_KEYS = {"$schema", "display", "extends", "compilerOptions", "files", "include", "exclude"}


def is_tsconfig(source: Source, context: RunContext) -> bool:
    # A base is often written before the config that extends it.
    with suppress(ValueError):
        table = json.loads(jsonc.as_json(source.text))
        if isinstance(table, dict) and "compilerOptions" in table and table.keys() <= _KEYS:
            return True
    return context.root / source.path in context.files.memo("tsconfigs", lambda: _all(context))


def _all(context: RunContext) -> list[Path]:
    """List the configs that have a usual name, and all that those extend or reference."""
    names = context.git.list_files("*.json") if context.git else ["tsconfig.json"]
    files = [context.root / name for name in names]
    manifests = [file for file in files if file.name == "package.json"]
    packages = {str(context.files.json(file).get("name")): file.parent for file in manifests}
    found = [file for file in files if file.name.startswith(("tsconfig", "jsconfig"))]
    for config in found:
        found += [file for file in _named_by(config, packages, context) if file not in found]
    return found


def _named_by(config: Path, packages: dict[str, Path], context: RunContext) -> Iterator[Path]:
    table = context.files.json(config)
    for name in strings([table.get("extends"), table.get("references")]):
        file = config.parent / name
        for package, folder in packages.items():
            if name.startswith(f"{package}/"):
                file = folder / name.removeprefix(f"{package}/")
        yield Path(os.path.normpath(file).removesuffix(".json") + ".json")
