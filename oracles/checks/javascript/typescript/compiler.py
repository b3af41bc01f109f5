"""Runs tsc on one project, and reads what it prints."""

import json
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from oracles.checks import project_env
from oracles.checks.base import Tree
from oracles.checks.context import RunContext
from oracles.checks.javascript import js_config
from oracles.checks.tools import Plan
from oracles.core.finding import Finding
from oracles.state.cache import digest
from oracles.system.process import Completed

_VERBOSE_OPTIONS = (
    *("--pretty", "--listEmittedFiles", "--explainFiles"),
    *("--diagnostics", "--extendedDiagnostics", "--traceResolution"),
)
_DECLARATIONS = (
    *("--noEmit", "false", "--noEmitOnError", "false"),
    *("--declaration", "--emitDeclarationOnly"),
)
_DIAGNOSTIC = re.compile(
    r"^(?:(?P<file>\S.*?)\((?P<line>\d+),(?P<column>\d+)\): )?error (?P<code>TS\d+): "
    r"(?P<message>.*)(?P<details>(?:\n .*)*)",
    re.MULTILINE,
)
_LISTED_FILE = re.compile(r"^/(?!.*: error TS).*", re.MULTILINE)
_TYPE_ERROR = re.compile(r"TS(23(?!18)\d\d|25\d\d|6133|7\d\d\d)")
"""Common errors which show that tsc got as far as checking types."""


@dataclass(frozen=True)
class Compiler:
    name: str
    """tsc, or a wrapper with the same options and output."""
    config: Path
    tree: Tree
    plan: Plan
    context: RunContext
    sources: set[Path] = field(default_factory=set)
    """Compiling adds each file that it read."""

    def options(self) -> dict[str, Any]:
        """Return the resolved options, or {} for a broken config, which compiling will report."""
        completed = self._run("--showConfig")
        if completed.status:
            return {}
        return dict(json.loads(completed.output_text)["compilerOptions"])

    def check(self) -> list[Finding]:
        return self._compile("--noEmit")

    def declare(self) -> list[Finding]:
        """Write the project's declaration files, and return what `check` would."""
        # With the last run's build info, tsc would not rewrite files that were since deleted.
        self._build_info.unlink(missing_ok=True)
        return self._compile(*_DECLARATIONS)

    @property
    def _build_info(self) -> Path:
        return self.tree.cache / f"{digest(str(self.config))}.tsbuildinfo"

    def _compile(self, *mode: str) -> list[Finding]:
        quiet = (word for option in _VERBOSE_OPTIONS for word in (option, "false"))
        args = (*quiet, *mode, "--incremental", "--tsBuildInfoFile", str(self._build_info))
        completed = self._run(*args, "--listFiles").expect({0, 1, 2})
        self.sources.update(map(Path, _LISTED_FILE.findall(completed.output_text)))
        completed = replace(completed, stdout=_LISTED_FILE.sub("", completed.output_text).encode())
        found = self._findings(completed)
        if _DIAGNOSTIC.sub("", completed.output_text).strip() or (completed.status and not found):
            raise completed.failure()
        if not found or any(_TYPE_ERROR.fullmatch(error.rule) for error in found):
            return found
        # After an error in syntax or options, tsc checks no types. No range of codes identifies
        # those errors, but they are the only ones that `--listFilesOnly` reports.
        early = self._findings(self._run(*args, "--listFilesOnly"))
        firsts = {error.path: error for error in reversed(early)}
        return [replace(error, is_parse_error=error == firsts.get(error.path)) for error in found]

    def _run(self, *args: str) -> Completed:
        program = js_config.program(self.name, self._path, self.context)
        plan = replace(self.plan, program=program, folder=self.config.parent)
        return self.context.run(plan, "--project", str(self.config), *args)

    @property
    def _path(self) -> str:
        return str(self.config.relative_to(self.tree.root))

    def _findings(self, completed: Completed) -> list[Finding]:
        return [self._finding(match) for match in _DIAGNOSTIC.finditer(completed.output_text)]

    def _finding(self, match: re.Match[str]) -> Finding:
        path = match["file"] and self.tree.relative(match["file"], self.config.parent)
        line, column = (int(match["line"]), int(match["column"])) if path else (1, 1)
        path = path or self._path
        file = self.tree.root / path
        span = project_env.span_in_file(file, line, column, "utf-16-le", self.context)
        # The last detail is the innermost reason for a mismatch of types.
        message, reason = match["message"], match["details"].rpartition("\n")[2].strip()
        # A type's name may include its file's path, which must be the same in every tree.
        for root in (self.tree.root, self.tree.live):
            message, reason = message.replace(f"{root}/", ""), reason.replace(f"{root}/", "")
        return Finding(self.name, match["code"], path, span, _without_members(message), reason)


def _without_members(message: str) -> str:
    """Replace each object type with `{…}`, so that adding a member keeps an old error old."""
    depth, kept = 0, []
    for piece in re.split("([{}])", message):
        depth += (piece == "{") - (piece == "}")
        if depth < 0:
            return message
        if not depth:
            kept.append("{…}" if piece == "}" else piece)
    return message if depth else "".join(kept)
