"""Gives an agent the rules for a path before it creates the file, if its host is too late."""

import os
from collections.abc import Iterator
from pathlib import Path

from oracles.checks.context import RunContext
from oracles.core import globs
from oracles.documents.document import Document
from oracles.report import doc_excerpts
from oracles.session.events import Response, RuleLoaded
from oracles.session.hook_call import Call
from oracles.system import files

_MOST_FOLDERS = 200


def on_loaded(event: RuleLoaded, call: Call) -> Response:
    call.state.store.give(event.agent, [str(event.file)])
    return Response()


def before_creating(path: str, context: RunContext, call: Call) -> str:
    """The reason to deny this one Write; empty if the agent has all its rules."""
    if not (context.settings.docs.rules_before_write and context.settings.of("docs").enabled):
        return ""
    host = call.capabilities
    homes = [(call.event.cwd / host.user_rules, context.root)] if host.user_rules else []
    if host.project_rules:
        homes += [(base / host.project_rules, base) for base in reversed(context.parents(path))]
    rules = {}
    for home, base in homes:
        for file in _rule_files(home):
            rule = Document(context.library.name(file), files.text_or_empty(file))
            if _is_about(rule, str((context.root / path).relative_to(base))):
                rules[os.path.realpath(file)] = rule
    new = call.state.store.give(call.event.agent, rules)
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
