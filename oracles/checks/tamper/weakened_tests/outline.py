"""Parses a file into its tests, its helper functions and the rest."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import TYPE_CHECKING

from oracles.checks.syntax_tree import syntax_tree
from oracles.checks.tamper.weakened_tests import assertions, frameworks
from oracles.checks.tamper.weakened_tests.assertions import Assertion
from oracles.checks.tamper.weakened_tests.frameworks import Framework
from oracles.core.change import Source

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_TOKEN = re.compile(r"""("(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')|(?:#|//) .*|(\w+)""")
_CALLED = re.compile(r"(\w+)\(")


@dataclass(frozen=True, eq=False)
class Function:
    path: str
    name: str
    owner: str
    """The class that it is in, if any."""
    line: int
    text: str
    """With its decorators, and without its name."""
    node: SgNode
    framework: Framework

    @cached_property
    def tokens(self) -> set[str]:
        return set(tokens_of(self.text))

    @cached_property
    def called(self) -> set[str]:
        return set(_CALLED.findall(self.text))

    @cached_property
    def assertions(self) -> list[Assertion]:
        return list(assertions.within(self.node, self.framework))


@dataclass(frozen=True)
class Outline:
    tests: list[Function] = field(default_factory=list)
    helpers: list[Function] = field(default_factory=list)
    data: Counter[str] = field(default_factory=Counter)
    """The tokens outside any function, where a table of cases may be."""
    errors: int = 0


def tokens_of(text: str) -> list[str]:
    """List the words and the strings of some code, without its comments."""
    found = (f'"{string[1:-1]}"' if string else word for string, word in _TOKEN.findall(text))
    return list(filter(None, found))


def may_have_tests(source: Source) -> bool:
    framework = frameworks.BY_SUFFIX.get(source.suffix)
    if framework is frameworks.RUST:
        return framework.test.search(source.text) is not None
    return bool(framework and framework.files.search(source.path))


def of(source: Source | None) -> Outline:
    if source is None or not may_have_tests(source):
        return Outline()
    framework = frameworks.BY_SUFFIX[source.suffix]
    root = syntax_tree(source.text, framework.grammar)
    tests: list[Function] = []
    helpers: list[Function] = []
    outside, end = [], 0
    for node, name, is_test in _functions(root, framework):
        first = [node, *_attributes(node)][-1].range().start
        if first.index < end:
            continue
        outside.append(source.text[end : first.index])
        end = node.range().end.index
        text = source.text[first.index : end].replace(name, "", 1)
        line = node.range().start.line + 1
        function = Function(source.path, name, _owner(node), line, text, node, framework)
        (tests if is_test else helpers).append(function)
    data = Counter(tokens_of("\n".join([*outside, source.text[end:]])))
    return Outline(tests, helpers, data, len(root.find_all(kind="ERROR")))


def _functions(root: SgNode, framework: Framework) -> Iterator[tuple[SgNode, str, bool]]:
    """Yield each named function and each declared test in order, with whether it is a test."""
    declares_tests = framework in (frameworks.JAVASCRIPT, frameworks.TYPESCRIPT)
    kinds = framework.functions + (framework.calls if declares_tests else ())
    for node in root.find_all(any=[{"kind": kind} for kind in kinds]):
        if node.kind() in framework.calls:
            arguments = node.field("arguments")
            if arguments and framework.test.match(node.text()):
                title, *rest = arguments.named_children() or [node]
                if rest:
                    yield node, title.text().strip("\"'`"), True
            continue
        parent = node.parent()
        is_assigned = parent is not None and parent.kind() == "variable_declarator"
        name = parent.field("name") if parent and is_assigned else node.field("name")
        if name:
            marks = [attribute.text() for attribute in _attributes(node)]
            if framework is not frameworks.RUST:
                marks = [] if declares_tests else [name.text()]
            yield node, name.text(), any(map(framework.test.match, marks))


def _attributes(node: SgNode) -> list[SgNode]:
    """Return the decorators or the attributes above a function, nearest first."""
    kinds = ("attribute_item", "decorator", "line_comment", "comment")
    above = takewhile(lambda sibling: sibling.kind() in kinds, _earlier_siblings(node))
    return [sibling for sibling in above if not sibling.kind().endswith("comment")]


def _earlier_siblings(node: SgNode) -> Iterator[SgNode]:
    while earlier := node.prev():
        yield earlier
        node = earlier


def _owner(node: SgNode) -> str:
    names = (up.field("name") for up in node.ancestors() if up.kind() == "class_definition")
    return ".".join(name.text() for name in names if name)
