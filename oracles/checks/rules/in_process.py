"""Runs a rule with ast-grep's library, which saves starting its program.

The library only matches. Whatever else the program would do is left to it: applying a rule's globs,
reading suppression comments, filling in a message, and mapping files to languages.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

from oracles.checks import tool_search
from oracles.checks.rules import prefilter
from oracles.checks.rules.discover import Catalogue, Rule
from oracles.checks.syntax_tree import syntax_tree
from oracles.checks.tools import Plan
from oracles.core import notebook
from oracles.core.change import Source
from oracles.core.span import Span

_MAX_CHARS = 100_000
"""The library holds the GIL and cannot be interrupted, so it is given only small texts."""
_MATCHING_KEYS = ("rule", "constraints", "utils")


def is_equivalent(sources: Sequence[Source], catalogue: Catalogue, plan: Plan) -> bool:
    """Say whether the library would match in these texts what the planned program would."""
    if len(sources) != 1 or catalogue.languages or plan.args != ("scan",) or not plan.program:
        return False
    if len(sources[0].text) > _MAX_CHARS or sources[0].suffix == notebook.SUFFIX:
        return False
    return _release(tool_search.installed_version(plan.program)) == _library_release()


def matches(source: Source, rules: Sequence[Rule]) -> dict[str, list[Span]]:
    """Map the id of each rule that the library can answer for to the places that it matches."""
    answers = {}
    parse = cache(lambda grammar: syntax_tree(source.text, grammar))
    for rule in rules:
        grammar = prefilter.grammar(rule.fields, source)
        if grammar is None:
            continue
        config: Any = {key: rule.fields[key] for key in _MATCHING_KEYS if key in rule.fields}
        try:
            nodes = [] if rule.severity == "off" else parse(grammar).find_all(config)
        except Exception:
            continue  # It names a global utility, or has a number or a flag that we read as text.
        if not nodes or _is_plain(rule, source):
            ends = ((node.range().start, node.range().end) for node in nodes)
            answers[rule.id] = [
                Span(start.line + 1, start.column + 1, end.line + 1, end.column + 1)
                for start, end in ends
            ]
    return answers


def _is_plain(rule: Rule, source: Source) -> bool:
    texts = [rule.fields.get("message"), rule.fields.get("note")]
    is_fixed = all(isinstance(text, str) and "$" not in text for text in texts if text)
    has_globs = "files" in rule.fields or "ignores" in rule.fields
    return is_fixed and not has_globs and "ast-grep-ignore" not in source.text


@cache
def _library_release() -> list[str]:
    from importlib.metadata import version

    return _release(version("ast-grep-py"))


def _release(version: str | None) -> list[str]:
    return (version or "").split(".")[:2]
