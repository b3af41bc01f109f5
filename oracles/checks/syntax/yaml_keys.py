"""Finds keys that a YAML mapping has twice. Most readers silently drop the first."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from oracles.core.change import Source
from oracles.core.finding import Basis, Finding
from oracles.core.span import Span

_MERGE = "tag:yaml.org,2002:merge"


@dataclass
class _Collection:
    is_mapping: bool
    children: int = 0
    lines: dict[tuple[str, str], int] = field(default_factory=dict)
    """The line of each key, by its tag and text: `1` and `"1"` are two keys."""


def duplicates(source: Source) -> Iterator[Finding]:
    """Report the repeated keys of a source that parses."""
    resolver: Any = yaml.resolver.Resolver()
    opened = [_Collection(is_mapping=False)]
    for event in yaml.parse(source.text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
        if isinstance(event, yaml.CollectionEndEvent):
            opened.pop()
        if not isinstance(event, yaml.NodeEvent):
            continue
        parent = opened[-1]
        is_key = parent.is_mapping and parent.children % 2 == 0
        parent.children += 1
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append(_Collection(isinstance(event, yaml.MappingStartEvent)))
        elif is_key and isinstance(event, yaml.ScalarEvent) and event.start_mark:
            tag = event.tag or resolver.resolve(yaml.ScalarNode, event.value, event.implicit)
            span = Span.at(event.start_mark.line + 1, event.start_mark.column + 1)
            if tag != _MERGE and (first := parent.lines.get((tag, event.value))):
                message = f"The key `{event.value}` is already set on line {first}"
                remedy = "Merge the two, or remove one."
                yield Finding(
                    "syntax", "duplicate-key", source.path, span, message, remedy, basis=Basis.GUESS
                )
            parent.lines.setdefault((tag, event.value), span.line)
