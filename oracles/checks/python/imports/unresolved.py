"""Asks ty which modules, and which names of modules, it cannot find."""

import json
import re
import sys
from dataclasses import dataclass

from oracles.checks.base import Tree
from oracles.checks.context import RunContext
from oracles.checks.python import environments, ty
from oracles.core.finding import Finding
from oracles.core.span import Span

_MESSAGE = re.compile(
    r"Cannot resolve imported module `(?P<absent>[\w.]+)`"
    r"|Module `(?P<module>[\w.]+)` has no member `(?P<name>\w+)`"
)
_CONFIG = """
[environment]
python-platform = "all"
[rules]
all = "ignore"
import-not-found = "error"
missing-module-member = "error"
missing-attribute = "error"
"""
_BATCH = 2000


@dataclass(frozen=True)
class Unresolved:
    path: str
    span: Span
    module: str
    """It starts with dots in a relative import."""
    name: str
    """Empty if the module itself was not found."""

    @property
    def package(self) -> str:
        """The top-level name, which a relative import does not have."""
        return self.module.partition(".")[0]

    @property
    def is_standard(self) -> bool:
        return self.package in sys.stdlib_module_names

    def finding(self) -> Finding:
        if self.name:
            rule, message = "missing-name", f"`{self.module}` has no `{self.name}`"
        else:
            rule, message = "missing-module", f"There is no module `{self.module}`"
        remedy = "Use a name that exists. If it was renamed or moved, update this file too."
        return Finding("imports", rule, self.path, self.span, message, remedy)


def find(
    paths: list[str], tree: Tree, view: environments.View, context: RunContext
) -> list[Unresolved]:
    config = view.cache / "ty.toml"
    config.write_text(_CONFIG)
    options = (f"--config-file={config}", "--no-respect-ignore-files", "--")
    found = []
    for start in range(0, len(paths), _BATCH):
        batch = paths[start : start + _BATCH]
        completed = ty.run(view, context, *options, *(str(tree.root / path) for path in batch))
        for row in json.loads(completed.output_text):
            path = tree.relative(row["location"]["path"], view.plan.folder or tree.root)
            if path in batch and (match := _MESSAGE.search(row["description"])):
                module = match["absent"] or match["module"]
                found.append(Unresolved(path, ty.span_of(row), module, match["name"] or ""))
    return found
