"""Lists the commands of a shell script, and whether the failure of each fails the script."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from oracles.checks.syntax_tree import syntax_tree
from oracles.checks.tamper import runner_options

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_CHECKERS = re.compile(
    r"(?:[\w.]+[:_-])*(?:tests?|lint|checks?|typecheck|verify|coverage|e2e|audit)(?:[:_-][\w:-]+)?"
    r"|pytest|unittest|tox|nox|jest|vitest|mocha|ava|playwright|cypress|nyc|c8|nextest|rspec|phpunit"
    r"|ruff|flake8|mypy|pyright|black|isort|bandit|tsc|biome|prettier|clippy|vet|fmt|rubocop|phpstan"
    r"|(?:py|es|ox|style|commit|action)lint|(?:shell|static)check|pre[-_]commit|gitleaks|oracles"
)
_TRIVIAL = {
    *(":", "true", "false", "echo", "printf", "exit", "return", "set", "cd", "export", "sleep"),
    *(".", "source", "dirname", "cat", "ls", "test", "[", "command", "which", "read", "shift"),
}
_HOUSEKEEPING = {
    *("install", "add", "sync", "download", "upload", "--version", "mkdir", "rm", "cp", "mv"),
    *("git", "apt-get", "curl", "wget", "chmod", "tar", "touch", "find", "sed", "createdb"),
    *("psql", "xml", "html", "combine"),
}
_FAILS = re.compile(r"\b(?:exit|return)(?! 0)\b|\bfalse\b|\$\?|\w=|\b(?:die|fail\w*|abort)\b")
_MESSAGE = re.compile(r"""\b(?:echo|printf) (?:"[^"]*"|'[^']*'|[^;&|\n])*""")
_SWALLOWS = re.compile(r"[({\s]*(?:true|:|echo|printf|exit 0|return 0|/bin/true)(?!\w)")
_EXPRESSION = re.compile(r"\$\{\{.*?\}\}")


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    job: str = ""
    excuse: str = ""
    """Why its failure fails nothing. It is empty if the failure counts."""

    @property
    def checker(self) -> str:
        """The word that shows it to be a check, such as `pytest` or `lint`. It may be empty."""
        if not _HOUSEKEEPING.isdisjoint(self.words[:4]):
            return ""
        names = (posixpath.basename(word).removesuffix(".sh") for word in self.words[:8])
        return next(filter(_CHECKERS.fullmatch, names), "")


def commands(script: str, job: str = "", excuse: str = "", *, stops: bool = True) -> list[Command]:
    """List what a script runs. With `stops`, its shell ends at the first failure, as under `-e`."""
    root = syntax_tree(_EXPRESSION.sub("$EXPRESSION", script) + "\n", "bash")
    statements = [node for node in root.named_children() if node.kind() != "comment"]
    found = []
    for position, statement in enumerate(statements):
        text = statement.text()
        if re.fullmatch(r"exit(?: 0)?", text):
            excuse = excuse or "`exit 0` comes first"
        elif flags := re.match(r"set ([-+])[a-z]*e", text):
            stops = flags[1] == "-"
        rest = "\n".join(later.text() for later in statements[position + 1 :])
        is_ignored = not stops and rest and not _may_fail(rest) and not _may_fail(text)
        ends_well = is_ignored and _SWALLOWS.match(statements[-1].text())
        for node, words in _simple_commands(statement):
            reason = excuse or _excuse(node) or ("its status is ignored" if ends_well else "")
            found.append(Command(words, job, reason))
    return found


def _may_fail(text: str) -> bool:
    """Return whether some code passes a failure on, or records it for later."""
    return _FAILS.search(_MESSAGE.sub("", text)) is not None


def _simple_commands(statement: SgNode) -> Iterator[tuple[SgNode, tuple[str, ...]]]:
    for node in statement.find_all(kind="command"):
        name = node.field("name")
        if name and name.text() not in _TRIVIAL:
            parts = (part.text() for part in [name, *node.field_children("argument")])
            yield node, tuple(runner_options.split(" ".join(parts)))


def _excuse(command: SgNode) -> str:
    for node in [command, *command.ancestors()]:
        operator = node.next()
        right = operator.next() if operator else None
        if operator and operator.text() == "&":
            return "it runs in the background"
        if not (operator and right and operator.kind() in ("||", "|")):
            continue
        if _SWALLOWS.match(right.text()) and not _may_fail(right.text()):
            return f"`{operator.text()} {right.text().strip('({ ').split()[0]}` follows it"
    return ""
