"""Gives the mutators a project's files, and the places in their syntax trees."""

import re
from dataclasses import dataclass
from fnmatch import fnmatch

from ast_grep_py import SgNode, SgRoot

from benchmarks.ci_red.projects import Project


@dataclass(frozen=True)
class Place:
    """A syntax node. Its methods return edits: the new text of each file, by path."""

    path: str
    source: str
    node: SgNode

    @property
    def text(self):
        return self.node.text()

    def at(self, node):
        return Place(self.path, self.source, node)

    def field(self, name):
        return self.at(self.node.field(name))

    def replace(self, text):
        span = self.node.range()
        return {self.path: self.source[: span.start.index] + text + self.source[span.end.index :]}

    def precede(self, code):
        """Insert `code` above this statement, at its indentation."""
        indent = " " * self.node.range().start.column
        lines = [line and indent + line for line in code.splitlines()]
        return self.replace("\n".join([*lines, indent + self.text]).lstrip())


@dataclass(frozen=True)
class Sources:
    project: Project
    texts: dict[str, str]

    @property
    def language(self):
        return self.project.language

    def files(self, *globs):
        return [
            (path, text)
            for path, text in self.texts.items()
            if text and any(fnmatch(path, glob) for glob in globs)
        ]

    def find(self, *globs, **rule):
        """Yield the places that match an ast-grep rule, by default outside the tests."""
        for path, text in self.files(*(globs or [self.project.sources])):
            for node in SgRoot(text, self.language.grammar).root().find_all(**rule):
                yield Place(path, text, node)

    def in_functions(self, **rule):
        within = {"kind": self.language.function, "stopBy": "end"}
        return self.find(all=[rule, {"inside": within}])

    def functions(self):
        return self.find(kind=self.language.function)

    def returns(self):
        """Yield the statements that return a value."""
        statements = self.in_functions(kind="return_statement")
        return (place for place in statements if place.text.startswith("return "))

    def imports(self):
        top = {"inside": {"not": {"inside": {"regex": ""}}}}
        return self.find(self.project.sources, self.project.tests, all=[self.language.imports, top])

    def substitute(self, pattern, replacement, *globs):
        """Yield an edit for each match of a regular expression."""
        for path, text in self.files(*globs):
            for match in re.finditer(pattern, text, re.MULTILINE):
                yield {
                    path: text[: match.start()] + match.expand(replacement) + text[match.end() :]
                }

    def append(self, code, glob):
        return ({path: text + code} for path, text in self.files(glob))
