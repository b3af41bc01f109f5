"""Follows a log call's arguments to the sensitive values that show in its output."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ast_grep_py import SgNode

from oracles.leaks.logs import expressions, names, vocabulary
from oracles.leaks.logs.expressions import children, name_of
from oracles.leaks.logs.loggers import GO, RUST, Language
from oracles.leaks.logs.names import Effect, Meaning, meaning_of
from oracles.leaks.words import joined, word_set, words_of

_SHOWING_OPERATORS = {"+", "%", "or", "||", "??", "|", "."}
_GUARDS = {"and", "&&"}
_CALLBACKS = {"arrow_function", "closure_expression"}
_RUST_CAPTURE = re.compile(r"\{\{|\{([^\W\d]\w*)(?::[^{}]{0,20})?\}")
_VERB = re.compile(r"%[-+#\d.]{0,8}[A-Za-z%]|\{(?::[^{}]{0,20})?\}")
_HIDING_VERB = re.compile(r"%T|%\.[1-8][sqv]|\{\w*:\.[1-8]\}")
_KEY = re.compile(r"[\w.-]+")
# Names so generic that only the key they are logged under says what they hold.
_GENERIC_NAMES = word_set("""
    val value valeur addr address adresse to from recipient destinataire dest sender contact login
    username ident identifier identifiant number num numero pw pwd tok key raw input new old
    current plain secret token code mail tel mobile
""")
_VARIABLES = expressions.NAMES | expressions.MEMBERS | expressions.INDEXES | {"literal_element"}
_ROLES = word_set("admin app bot company contact from host help info reply sender server site smtp")
_SETTINGS = re.compile(r"conf|setting|env|secret|credential", re.IGNORECASE)


@dataclass(frozen=True)
class Additions:
    """A project's own sensitive names and masking functions, each `joined`."""

    names: frozenset[str]
    maskers: frozenset[str]


@dataclass(frozen=True)
class Exposure:
    meaning: Meaning
    start: int
    end: int
    is_wrapped: bool = False
    """It passes through a function that we know nothing about."""


@dataclass(frozen=True)
class _Step:
    """The result of visiting a node: a sensitive value, or the nodes that show in its value."""

    meaning: Meaning | None = None
    shown: Sequence[SgNode] = ()
    wrapped: Sequence[SgNode] = ()


def exposures(tree: SgNode, additions: Additions, language: Language) -> Iterator[Exposure]:
    """Follow the arguments of a parsed call."""
    pending = [(tree, False)]
    while pending:
        node, is_wrapped = pending.pop()
        if language is RUST and node.kind() in {"string_literal", "raw_string_literal"}:
            yield from _captures(node, additions, is_wrapped)
            continue
        step = _step(node, additions)
        if step.meaning:
            yield _exposure(step.meaning, node, is_wrapped)
        for key, value in _keyed_values(node, step, has_pairs=language is GO):
            if meaning := _meaning_by_key(key, value, additions):
                yield _exposure(meaning, value, is_wrapped)
        pending += [(child, is_wrapped) for child in step.shown]
        pending += [(child, True) for child in step.wrapped]


def _exposure(meaning: Meaning, node: SgNode, is_wrapped: bool) -> Exposure:
    span = node.range()
    return Exposure(meaning, span.start.index, span.end.index, is_wrapped)


def _step(node: SgNode, additions: Additions) -> _Step:
    kind = node.kind()
    if kind == "constant" and not node.text().isupper():
        # A class of Ruby's.
        return _Step()
    if kind in expressions.NAMES:
        return _Step(_meaning(node.text(), "", additions))
    if kind in expressions.MEMBERS:
        return _member(node, additions)
    if kind in expressions.INDEXES:
        return _index(node, additions)
    if kind in expressions.CALLS:
        return _call(node, additions)
    if kind in expressions.BINARY:
        return _binary(node)
    is_pointer = kind == "unary_expression" and node.text().startswith(("*", "&"))
    # loguru calls a lambda that takes nothing, to log its result.
    is_lazy = kind == "lambda" and node.field("parameters") is None
    return _Step(
        shown=children(node) if is_pointer or is_lazy else expressions.shown_children(node)
    )


def _meaning(name: str, owner: str, additions: Additions) -> Meaning | None:
    meaning = meaning_of(name, owner, additions.names)
    if meaning is None or not name.isupper():
        return meaning
    if owner[:1].isupper() and not _SETTINGS.search(owner):
        # A member of an enumeration, like `Channel.EMAIL`.
        return None
    if meaning.category.rule == vocabulary.CREDENTIAL:
        return meaning
    # The address in a setting is the application's own.
    is_setting = _SETTINGS.search(owner) or not _ROLES.isdisjoint(words_of(name))
    return None if is_setting else meaning


def _member(node: SgNode, additions: Additions) -> _Step:
    receiver, name = children(node)[0], name_of(node)
    if name in {"value", "Value", "String", "data", "text"}:
        return _Step(shown=(receiver,))
    return _Step(_meaning(name, name_of(receiver), additions))


def _index(node: SgNode, additions: Additions) -> _Step:
    container, key = children(node)[0], children(node)[-1]
    if key.kind() in expressions.STRINGS:
        return _Step(meaning_of(name_of(key), name_of(container), additions.names))
    # One of many is a whole value, but a slice or a character of one is a way to mask it.
    is_item = name_of(container).endswith("s") and key.text().isdigit()
    return _Step(shown=(container,) if is_item else ())


def _binary(node: SgNode) -> _Step:
    operator = node.field("operator")
    symbol = operator.text() if operator else ""
    if symbol in _GUARDS:
        return _Step(shown=children(node)[-1:])
    return _Step(shown=children(node) if symbol in _SHOWING_OPERATORS else ())


def _call(node: SgNode, additions: Additions) -> _Step:
    callee, arguments = expressions.callee_of(node), expressions.arguments_of(node)
    # This is the log call itself, which `expressions.parse` has renamed.
    if node.range().start.index == 0 and callee.text() == "f":
        return _Step(shown=_shown_in_full(arguments))
    receiver = expressions.receiver_of(node)
    function = name_of(callee)
    if node.range().start.index == 0 and function == "f":
        # Kotlin reads `f(error) { message }` as a call of a call.
        return _Step(shown=(callee, *arguments))
    owner = name_of(receiver) if receiver and receiver.kind() not in expressions.STRINGS else ""
    if function.endswith("?") or names.is_masker(function, owner, additions.maskers):
        return _Step()
    if joined(function) in names.LOOKUPS:
        key = next((name_of(key) for key in arguments[:2] if key.kind() in expressions.STRINGS), "")
        return _Step(meaning_of(key, owner, additions.names) if _KEY.fullmatch(key) else None)
    if receiver and function == "map" and arguments and arguments[0].kind() in _CALLBACKS:
        return _Step(shown=children(arguments[0])[-1:])
    is_method = callee.kind() != "scoped_identifier"
    if receiver and is_method and joined(function) in names.SHOWING_METHODS:
        return _Step(shown=(receiver, *arguments))
    # Swapping one fixed text for another, such as a line break, hides nothing.
    if receiver and function == "replace" and all(map(_is_fixed_text, arguments)):
        return _Step(shown=(receiver,))
    if not arguments:
        is_getter = receiver is not None or words_of(function)[:1] == ("get",)
        return _Step(meaning_of(function, owner, additions.names) if is_getter else None)
    effect = names.effect_of(function, owner, additions.maskers)
    if effect is Effect.UNKNOWN:
        return _Step(wrapped=arguments)
    return _Step(shown=arguments if effect is Effect.SHOWS else ())


def _shown_in_full(arguments: list[SgNode]) -> list[SgNode]:
    """Drop the arguments that the format truncates (`%.4s`) or shows only the type of (`%T`)."""
    if not arguments or arguments[0].kind() not in expressions.STRINGS:
        return arguments
    verbs = [verb for verb in _VERB.findall(arguments[0].text()) if verb != "%%"]
    if len(verbs) != len(arguments) - 1:
        return arguments
    formatted = zip(["", *verbs], arguments, strict=True)
    return [argument for verb, argument in formatted if not _HIDING_VERB.fullmatch(verb)]


def _is_fixed_text(node: SgNode) -> bool:
    return node.kind() in expressions.STRINGS and "*" not in node.text()


def _keyed_values(node: SgNode, step: _Step, has_pairs: bool) -> list[tuple[SgNode, SgNode]]:
    if node.kind() in expressions.PAIRS:
        return [(children(node)[0], children(node)[-1])]
    if has_pairs and node.kind() in expressions.CALLS:
        return [pair for pair in pairwise(step.shown) if pair[0].kind() in expressions.STRINGS]
    return []


def _meaning_by_key(key: SgNode, value: SgNode, additions: Additions) -> Meaning | None:
    """Infer a value's meaning from its key: `email=to` logs an address."""
    word = name_of(value).lower()
    if value.kind() not in _VARIABLES or not (len(word) == 1 or word in _GENERIC_NAMES):
        return None
    name = name_of(key)
    # `emails=n` is a count.
    is_plural = name.endswith("s") and not name.endswith("ss")
    return meaning_of(name, "", additions.names) if _KEY.fullmatch(name) and not is_plural else None


def _captures(literal: SgNode, additions: Additions, is_wrapped: bool) -> Iterator[Exposure]:
    """Yield the variables that a Rust format string captures, as in `"{email}"`."""
    offset = literal.range().start.index
    for capture in _RUST_CAPTURE.finditer(literal.text()):
        meaning = _meaning(capture[1] or "", "", additions)
        is_cut_short = _HIDING_VERB.fullmatch(capture[0])
        if meaning and not is_cut_short and capture[1] not in _named_arguments(literal):
            yield Exposure(meaning, offset + capture.start(1), offset + capture.end(1), is_wrapped)


def _named_arguments(literal: SgNode) -> set[str]:
    pairs = (node for node in literal.next_all() if node.kind() in expressions.PAIRS)
    return {name_of(children(pair)[0]) for pair in pairs}
