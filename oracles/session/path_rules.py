"""Gives an agent a path's rules before it creates the file, since the host does so too late."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from oracles.checks.context import RunContext
from oracles.core import globs
from oracles.documents.document import Document
from oracles.report import doc_excerpts
from oracles.session.events import Response, RuleLoaded
from oracles.session.hook_call import Call
from oracles.system import files

_MAX_FOLDERS = 200


def on_loaded(event: RuleLoaded, call: Call) -> Response:
    call.state.store.give(event.agent, [str(event.file)])
    return Response()


def before_creating(path: str, context: RunContext, call: Call) -> str:
    """Return the rules that the agent has not seen, as the reason to deny this one write."""
    if not (context.settings.docs.rules_before_write and context.settings.of("docs").enabled):
        return ""
    host = call.capabilities
    folders = [(call.event.cwd / host.user_rules, context.root)] if host.user_rules else []
    if host.project_rules:
        folders += [(base / host.project_rules, base) for base in reversed(context.parents(path))]
    rules = {}
    for folder, base in folders:
        for file in _rule_files(folder):
            rule = Document(context.library.name(file), files.text_or_empty(file))
            if _applies_to(rule, str((context.root / path).relative_to(base))):
                rules[os.path.realpath(file)] = rule
    new = call.state.store.give(call.event.agent, rules)
    return doc_excerpts.rules(path, [rule for name, rule in rules.items() if name in new])


def _rule_files(folder: Path) -> Iterator[Path]:
    # Teams share rules by symlinks, which may form a cycle.
    for parent, children, names in islice(os.walk(folder, followlinks=True), _MAX_FOLDERS):
        children.sort()
        yield from (Path(parent, name) for name in sorted(names) if name.endswith(".md"))


def _applies_to(rule: Document, path: str) -> bool:
    patterns = globs.rule_patterns(rule.paths) if rule.body and not rule.front.error else []
    # A rule for every file was loaded at the start.
    return set(patterns) != {"**"} and globs.matches(path.lower(), patterns)
