"""Finds syntax errors in code with the grammars that ast-grep ships.

A grammar can lag behind its language, so what it refuses is only a guess.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from oracles.checks.syntax import php
from oracles.checks.syntax_tree import syntax_tree
from oracles.core import conflict_markers, languages
from oracles.core.change import Change, Source
from oracles.core.finding import Basis, Finding, Severity
from oracles.core.span import Span

if TYPE_CHECKING:
    from ast_grep_py import SgNode


_Replacement = str | Callable[[re.Match[str]], str]


def _replacing(*pairs: tuple[str, _Replacement]) -> Callable[[str], str]:
    def respell(text: str) -> str:
        for pattern, replacement in pairs:
            text = re.sub(pattern, replacement, text)
        return text

    return respell


@dataclass(frozen=True)
class Language:
    title: str
    grammar: str
    respell: Callable[[str], str] = str
    """Replace valid code that the grammar is known to refuse, keeping each line in its place."""


_AMPERSAND_IN_JSX = ("&", "|")
_IMPORT_TYPE = (r"""\bimport\((["'][^"'\n]*["'])\)""", "imported")
_JAVASCRIPT = Language("JavaScript", "javascript", _replacing(_AMPERSAND_IN_JSX))
_NEW_OF_A_VALUE = (r"\bnew\(", "New(")
_ATTRIBUTE_TARGET = (r"\[(type|field|method|param|property|module|assembly)\b(?!:)", "[name")
_OTHER_BRANCHES = (
    r"(?ms)^[ \t]*#(?:(?:else|elif)\b.*?(?:^[ \t]*#endif|\Z)|if|endif)\b[^\n]*",
    lambda directive: "\n" * directive[0].count("\n"),
)
"""The grammar takes `#if` only around whole statements, so keep just the first branch."""
_EXPORT_OF_ALL_TYPES = (r"\bexport type \*", "export *")
_PARAMETER_NAMED_AS_A_TYPE = (
    r"(?<=[(,]) ?(?:any|boolean|number|object|string|symbol)(?=[,)])",
    "a",
)
_TYPESCRIPT = (_IMPORT_TYPE, _EXPORT_OF_ALL_TYPES, _PARAMETER_NAMED_AS_A_TYPE)

LANGUAGES = {
    **dict.fromkeys(languages.JAVASCRIPT, _JAVASCRIPT),
    **dict.fromkeys(
        languages.TYPESCRIPT, Language("TypeScript", "typescript", _replacing(*_TYPESCRIPT))
    ),
    ".tsx": Language("TypeScript", "tsx", _replacing(*_TYPESCRIPT, _AMPERSAND_IN_JSX)),
    ".go": Language("Go", "go", _replacing(_NEW_OF_A_VALUE)),
    ".rs": Language("Rust", "rust"),
    ".java": Language("Java", "java"),
    **dict.fromkeys((".kt", ".kts"), Language("Kotlin", "kotlin")),
    ".cs": Language("C#", "csharp", _replacing(_ATTRIBUTE_TARGET, _OTHER_BRANCHES)),
    **dict.fromkeys((".rb", ".rake", ".gemspec"), Language("Ruby", "ruby")),
    ".php": Language("PHP", "php", php.without_markup),
}
RULE = "invalid-syntax"

_MALFORMED_ON_PURPOSE = re.compile(r"(^|/)(testdata|_*fixtures?_*)/")
_OTHER_LANGUAGE = re.compile(r"\A<\?(xml|hh)|@flow\b")
"""Qt's translations end in `.ts`, Hack in `.php` and Flow in `.js`."""
_PAIRS = {")": "(", "]": "[", "}": "{"}
_BRACKET = r"[()\[\]{}]"
_REMEDY = "Fix it. If it is valid, and only too new for our grammar, leave it."


def check(source: Source) -> Iterator[Finding]:
    """Report the first syntax error of a source in one of `LANGUAGES`."""
    if _MALFORMED_ON_PURPOSE.search(source.path) or (root := _refused(source)) is None:
        return
    if _OTHER_LANGUAGE.search(source.text[:2000]) or conflict_markers.has_markers(source.text):
        return
    node, problem = _unpaired_bracket(root) or _describe(_errors(root))
    start = node.range().start
    yield Finding(
        "syntax",
        RULE,
        source.path,
        Span.at(start.line + 1, start.column + 1),
        f"Invalid {LANGUAGES[source.suffix].title}: {problem}",
        _REMEDY,
        is_parse_error=True,
        basis=Basis.GUESS,
    )


def confirm(finding: Finding, change: Change) -> Finding | None:
    """Keep an error if the grammar could read the file before the change.

    A new file has no such history, so it blocks only for a bracket, which no new syntax excuses.
    """
    sides = filter(None, [change.before, change.first])
    if earlier := [Source(change.path, side.text) for side in sides]:
        return finding if any(_refused(source) is None for source in earlier) else None
    root = change.after and _refused(change.after)
    if root and _unpaired_bracket(root):
        return finding
    return replace(finding, severity=Severity.ADVISE)


def _refused(source: Source) -> SgNode | None:
    """Return the source's tree if it has errors, both as written and respelt."""
    language = LANGUAGES[source.suffix]
    root = syntax_tree(source.text, language.grammar)
    if not _errors(root):
        return None
    respelt = language.respell(source.text)
    if respelt != source.text:
        root = syntax_tree(respelt, language.grammar)
    return root if _errors(root) else None


def _errors(root: SgNode) -> list[SgNode]:
    # The binding does not say which tokens the parser made up, but they have no text.
    nodes = root.find_all(any=[{"kind": "ERROR"}, {"regex": r"\A\z"}])
    return [
        node
        for node in nodes
        if not node.is_named() or node.kind().endswith(("ERROR", "identifier", "name"))
    ]


def _describe(errors: list[SgNode]) -> tuple[SgNode, str]:
    # An error may wrap the whole file, so take the one that ends first.
    node = min(errors, key=lambda error: (error.range().end.index, -error.range().start.index))
    if node.kind() != "ERROR":
        return node, "a name is missing" if node.is_named() else f"`{node.kind()}` is missing"
    place = node.range()
    if place.end.line > place.start.line:
        return node, f"the code from here to line {place.end.line + 1} does not parse"
    return node, "the code here does not parse"


def _unpaired_bracket(root: SgNode) -> tuple[SgNode, str] | None:
    """Find a bracket without a partner, outside strings and comments."""
    text = root.text()
    # After an error, the parser may take a string for code, so the plain count has to agree.
    if all(text.count(closer) == text.count(opener) for closer, opener in _PAIRS.items()):
        return None
    opened: list[tuple[SgNode, str]] = []
    for node, bracket in _brackets(root):
        if bracket not in _PAIRS:
            opened.append((node, bracket))
        elif opened and opened[-1][1] == _PAIRS[bracket]:
            opened.pop()
        elif opened and text.count(_PAIRS[bracket]) >= text.count(bracket):
            break
        else:
            return node, f"`{bracket}` closes nothing"
    return (opened[-1][0], f"`{opened[-1][1]}` is not closed") if opened else None


def _brackets(root: SgNode) -> Iterator[tuple[SgNode, str]]:
    """Yield the brackets in the code's punctuation, which includes tokens such as `${`."""
    for node in root.find_all(regex=rf"\A\S{{0,3}}{_BRACKET}\S?\z"):
        is_punctuation = not node.is_named() or node.kind() in ("ERROR", "interpolation_brace")
        if is_punctuation and node.is_leaf():
            for bracket in re.findall(_BRACKET, node.text()):
                yield node, bracket
