"""Finds what GitHub would refuse in a workflow."""

import difflib
import graphlib
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from oracles.core import toml, yaml_loader
from oracles.core.change import Source
from oracles.core.finding import Basis, Finding, Tempo
from oracles.core.span import Span

_Entries = dict[str, tuple[yaml.Node, yaml.Node]]


@cache
def _tables() -> dict[str, Any]:
    return toml.loads(Path(__file__).with_name("workflow_keys.toml").read_text())


def check(source: Source) -> Iterator[Finding]:
    """Report unknown and missing keys, and jobs that can never start."""
    try:
        root = yaml.compose(source.text, yaml_loader.Loader)
    except (yaml.YAMLError, RecursionError):
        return
    entries = _entries(root)
    found = [*_check_keys(root, "workflow")]
    if "on" in entries:
        found += _check_events(entries["on"][1])
    if "jobs" in entries:
        found += _check_needs(_entries(entries["jobs"][1]))
    # An anchor's mistakes are found again at each alias.
    for finding in dict.fromkeys(found):
        yield replace(finding, path=source.path)


def _check_keys(node: yaml.Node | None, name: str) -> Iterator[Finding]:
    if not isinstance(node, yaml.MappingNode):
        return
    entries = _entries(node)
    kinds = _tables()[name].get("kinds", {})
    name = next((kinds[key] for key in kinds if key in entries), name)
    table = _tables()[name]
    nested = table.get("nested", {})
    known = _known_keys(name)
    unknown = [key for key in entries if key not in known and "*" not in nested]
    for key in unknown:
        # `${{ insert }}` adds keys when the workflow runs.
        if not key.startswith("${{"):
            yield _unknown(entries[key][0], f"GitHub knows no key `{key}` here ({name})", known)
    for group in table.get("required", ()):
        # A misspelt key is one mistake, not two.
        if not unknown and entries.keys().isdisjoint(group):
            wanted = " or ".join(f"`{key}`" for key in group[:2])
            yield replace(_finding(node, f"This {name} has no {wanted}"), min_tempo=Tempo.STOP)
    for key, (_, value) in entries.items():
        if inner := nested.get(key) or nested.get("*"):
            for item in _items(value):
                yield from _check_keys(item, inner)


def _check_events(events: yaml.Node) -> Iterator[Finding]:
    """Check the short forms of `on`: one name, or a list of names."""
    known = _known_keys("events")
    for event in _names(events):
        if event.value not in known:
            yield _unknown(event, f"GitHub knows no event `{event.value}`", known)


def _check_needs(jobs: _Entries) -> Iterator[Finding]:
    ids = {name.lower(): key for name, (key, _) in jobs.items()}
    graph: dict[str, list[str]] = {}
    for name, (_, job) in jobs.items():
        entry = _entries(job).get("needs")
        needs = _names(entry[1]) if entry else []
        graph[name.lower()] = [need.value.lower() for need in needs]
        for need in needs:
            if need.value.lower() not in ids:
                message = f"`needs` names `{need.value}`, which is no job of this workflow"
                yield _finding(need, message, _suggestion(need.value, list(jobs)))
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        cycle = sorted(set(error.args[1]))
        yield _finding(ids[cycle[0]], f"`needs` goes in a circle through {', '.join(cycle)}")


def _known_keys(name: str) -> list[str]:
    table = _tables()[name]
    return [*table.get("keys", ()), *table.get("nested", ()), *table.get("kinds", ())]


def _entries(node: yaml.Node | None) -> _Entries:
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    return {key.value: (key, value) for key, value in pairs if isinstance(key, yaml.ScalarNode)}


def _items(node: yaml.Node) -> list[yaml.Node]:
    return list(node.value) if isinstance(node, yaml.SequenceNode) else [node]


def _names(node: yaml.Node) -> list[yaml.Node]:
    return [item for item in _items(node) if isinstance(item, yaml.ScalarNode) and item.value]


def _unknown(node: yaml.Node, message: str, known: list[str]) -> Finding:
    # GitHub adds keys from time to time.
    return replace(_finding(node, message, _suggestion(node.value, known)), basis=Basis.GUESS)


def _suggestion(word: str, known: list[str]) -> str:
    close = difflib.get_close_matches(word, known, n=1)
    return f"Did you mean `{close[0]}`?" if close else ""


def _finding(node: yaml.Node, message: str, remedy: str = "") -> Finding:
    span = Span.at(node.start_mark.line + 1, node.start_mark.column + 1)
    return Finding("syntax", "workflow", "", span, message, remedy)
