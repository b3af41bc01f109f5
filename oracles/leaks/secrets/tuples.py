"""Pairs the names of a statement like `user, password = "a", "b"` with their values."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_LONGEST_TARGETS = 200

_ITEM = re.compile(
    r"""b?"(?P<double>[^"\n]{0,500}+)"|b?'(?P<single>[^'\n]{0,500}+)'"""
    r"""|[\w.]{1,60}+(?:[(\[][^()\[\]\n]{0,100}+[)\]])?"""
)
_ANY_ITEM = re.sub(r"\?P<\w+>", "?:", _ITEM.pattern)
_VALUES = re.compile(
    # Commas are rarer than assignments, so the search starts from the one before the last name.
    r", ?[\w$@.]{1,60}+[)\]]? :?(?P<equals>=)"
    rf" [(\[]?\s{{0,40}}+(?P<items>(?:{_ANY_ITEM})(?:,\s{{0,40}}+(?:{_ANY_ITEM})){{1,8}})"
)
_TARGETS = re.compile(
    r"\s*+(?:(?:const|let|var|my) )?[(\[]?(?P<names>[\w$@.]++(?:, ?[\w$@.]++)++)[)\]]? :?"
)


@dataclass(frozen=True)
class Binding:
    name: str
    name_end: int
    literal: tuple[int, int] | None
    """The span of the value, if it is a string."""


def bindings(text: str) -> Iterator[Binding]:
    for values in _VALUES.finditer(text):
        equals = values.start("equals")
        floor = max(0, equals - _LONGEST_TARGETS)
        line_start = max(floor, text.rfind("\n", floor, equals) + 1)
        targets = _TARGETS.fullmatch(text, line_start, equals)
        if targets is None:
            continue
        names = list(re.finditer(r"[\w.]+", targets["names"]))
        items = list(_ITEM.finditer(text, *values.span("items")))
        if len(names) == len(items):
            for name, item in zip(names, items, strict=True):
                literal = item.span(item.lastgroup) if item.lastgroup else None
                yield Binding(name[0], targets.start("names") + name.end(), literal)
