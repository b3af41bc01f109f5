"""Finds the parts of a Rust file that `#[cfg]` makes conditional, and evaluates the conditions.

It goes by brackets, since a parser does not look inside a macro such as `cfg_if!`.
"""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass

from oracles.leaks.logs.calls import Scanned, scan
from oracles.leaks.logs.loggers import RUST

_ATTRIBUTE = re.compile(r"#(?P<inner>!?)(?P<bracket>\[)\s*(?P<name>cfg|cfg_attr)\s*\(")
_ADDS_CODE = re.compile(r"\b(derive\s*\(|path\s*=)")
"""Other conditional attributes, such as `allow` and `doc`, leave nothing unchecked."""
_TEMPLATE = re.compile(r"\b(macro_rules!\s*\w+|\w*quote\w*!)\s*[({\[]")
"""Its conditions apply where the code is expanded, which may be in another crate."""
_PREFIX = re.compile(r"\s*(#(?=\[)|pub\b\s*)?")
_ITEM = re.compile(r"(async|const|enum|extern|fn|impl|let|static|struct|trait|type|union|unsafe)\b")
_PUNCTUATION = re.compile(r"[;,()\[\]{}]")
_GOES_ON = re.compile(r"\s*(else\b|[=.?|;])")
_TOKEN = re.compile(r'//.*|(\w+(?:\s*=\s*"[^"]*")?|[()$#])')
_OPERATORS = ("all", "any", "not")


@dataclass(frozen=True)
class Condition:
    name: str
    """An operator, or an option as `rustc --print cfg` spells it: `unix`, `feature="tls"`."""
    operands: tuple["Condition", ...] = ()

    def __str__(self) -> str:
        operands = ", ".join(map(str, self.operands))
        return f"{self.name}({operands})" if self.name in _OPERATORS else self.name

    def holds(self, options: Set[str]) -> bool:
        results = [operand.holds(options) for operand in self.operands]
        operators = {"all": all(results), "any": any(results), "not": not any(results)}
        return operators.get(self.name, self.name in options or self.name == "true")

    def missing(self, options: Set[str]) -> set[str] | None:
        """Return the features, and `test`, that make it hold. `None` if no such options would."""
        if self.holds(options):
            return set()
        needs = [operand.missing(options) for operand in self.operands]
        possible = [need for need in needs if need is not None]
        if self.name == "any":
            return min(possible, key=len, default=None)
        if self.name == "all":
            return set().union(*possible) if possible == needs else None
        return {self.name} if self.name == "test" or self.name.startswith("feature=") else None


@dataclass(frozen=True)
class Region:
    condition: Condition
    offsets: range


def scanned(text: str) -> Scanned:
    return scan(text, RUST)


def regions(source: Scanned) -> Iterator[Region]:
    """Yield the conditional parts of a file, the outer ones first."""
    code, partners = source.code, source.partners
    openings = (match.end() - 1 for match in _TEMPLATE.finditer(code))
    templates = [range(start, partners.get(start, start)) for start in openings]
    for match in _ATTRIBUTE.finditer(code):
        start, end = match.start(), partners.get(match.start("bracket"))
        if end is None or any(start in template for template in templates):
            continue
        tokens = list(filter(None, _TOKEN.findall(source.text, match.end(), end)))
        if not tokens or not {"$", "#"}.isdisjoint(tokens):
            continue
        condition = _parse(tokens)
        if match["name"] == "cfg_attr":
            if _ADDS_CODE.search(code, start, end):
                yield Region(condition, range(start, end))
        elif match["inner"]:
            closings = (
                closing for opening, closing in partners.items() if opening < start < closing
            )
            yield Region(condition, range(start, min(closings, default=len(code))))
        elif code.endswith("if ", 0, start):
            # In `cfg_if!`, the first block needs the condition, and the others its opposite.
            block_end = partners.get(code.find("{", end), end) + 1
            yield Region(condition, range(end, block_end))
            otherwise = range(block_end, _end_of_item(source, end + 1))
            yield Region(Condition("not", (condition,)), otherwise)
        else:
            yield Region(condition, range(start, _end_of_item(source, end + 1)))


def _parse(tokens: list[str]) -> Condition:
    """Take one condition off the front of `tokens`."""
    name = re.sub(r"\s*=\s*", "=", tokens.pop(0), count=1)
    operands = []
    if tokens[:1] == ["("]:
        tokens.pop(0)
        while tokens and tokens[0] != ")":
            operands.append(_parse(tokens))
        del tokens[:1]
    return Condition(name, tuple(operands))


def _end_of_item(source: Scanned, position: int) -> int:
    """Find the end of the item, statement, field or match arm that an attribute stands before."""
    code, partners = source.code, source.partners
    while (prefix := _PREFIX.match(code, position)) and prefix[1]:
        position = prefix.end()
        if code.startswith(("[", "("), position):
            position = partners.get(position, position) + 1
    # The commas of `fn f<A, B>()` do not end it.
    enders = ";" if prefix and _ITEM.match(code, prefix.end()) else ";,"
    while mark := _PUNCTUATION.search(code, position):
        position = mark.end()
        if mark[0] in ")]}":
            return mark.start()
        if mark[0] in enders:
            return position
        position = partners.get(mark.start(), mark.start()) + 1
        if mark[0] == "{" and not _GOES_ON.match(code, position):
            return position
    return len(code)
