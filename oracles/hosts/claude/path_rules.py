"""Claude Code's `.claude/rules`, given to an agent before it creates a file that they are about.

The host only sends a rule along with the result of that first Write.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from oracles.checks.context import RunContext
from oracles.core import globs
from oracles.documents.document import Document
from oracles.hosts.claude.replies import Answer
from oracles.report import doc_excerpts
from oracles.session.hook_call import Call
from oracles.state import given
from oracles.system import dirs, files

_MOST_FOLDERS = 200


def note_loaded(call: Call) -> Answer:
    """InstructionsLoaded."""
    name = call.payload.fields.get("file_path")
    if isinstance(name, str) and "\0" not in name and "/rules/" in name:
        given.claim(call.payload.agent, [os.path.realpath(name)], call.ledger)
    return Answer()


def before_creating(path: str, context: RunContext, call: Call) -> str:
    """The reason to deny this one Write; empty if the agent has all its rules."""
    if not (context.settings.docs.rules_before_write and context.settings.of("docs").enabled):
        return ""
    homes = [(dirs.claude_code(context.env, call.payload.cwd), context.root)]
    homes += [(folder / ".claude", folder) for folder in reversed(context.parents(path))]
    rules = {}
    for home, base in homes:
        for file in _rule_files(home / "rules"):
            rule = Document(context.library.name(file), files.text_or_empty(file))
            if _is_about(rule, str((context.root / path).relative_to(base))):
                rules[os.path.realpath(file)] = rule
    new = given.claim(call.payload.agent, rules, call.ledger)
    return doc_excerpts.rules(path, [rule for name, rule in rules.items() if name in new])


def _rule_files(folder: Path) -> Iterator[Path]:
    # Teams share rules by symlinks, which may go round in a circle.
    walked = zip(os.walk(folder, followlinks=True), range(_MOST_FOLDERS), strict=False)
    for (parent, children, names), _ in walked:
        children.sort()
        yield from (Path(parent, name) for name in sorted(names) if name.endswith(".md"))


def _is_about(rule: Document, path: str) -> bool:
    patterns = globs.rule_patterns(rule.paths) if rule.body and not rule.front.error else []
    # A rule for every file was loaded at the start.
    return set(patterns) != {"**"} and globs.matches(path.lower(), patterns)
