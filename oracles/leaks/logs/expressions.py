"""Parses a call's arguments, and hides the differences between the four grammars."""

import re

from ast_grep_py import SgNode, SgRoot

from oracles.leaks.logs.calls import Call, Scanned, missing_brackets
from oracles.leaks.logs.loggers import RUST
from oracles.leaks.words import word_set

NAMES = word_set("identifier shorthand_property_identifier")
MEMBERS = word_set("attribute member_expression field_expression selector_expression")
INDEXES = word_set("subscript subscript_expression index_expression")
CALLS = word_set("call call_expression new_expression")
STRINGS = word_set("string string_literal raw_string_literal interpreted_string_literal")
PAIRS = word_set(
    "keyword_argument pair keyed_element assignment_expression field_initializer named_expression"
)
BINARY = word_set("binary_operator boolean_operator binary_expression")

# Other kinds of node, grouped by which of their children are visible in their value.
_SHOWS_ALL = word_set("""
    module program source_file expression_statement ERROR argument_list arguments
    parenthesized_expression tuple list set dictionary list_splat dictionary_splat await
    string concatenated_string object array spread_element template_string
    template_substitution await_expression non_null_expression reference_expression
    try_expression tuple_expression array_expression field_initializer_list
    shorthand_field_initializer else_clause literal_value literal_element variadic_argument
""")
_SHOWS_FIRST = word_set("""
    interpolation list_comprehension set_comprehension dictionary_comprehension
    generator_expression as_expression satisfies_expression type_cast_expression
    type_assertion_expression
""")
_SHOWS_LAST = PAIRS | word_set("""
    type_assertion struct_expression composite_literal type_conversion_expression block
""")
SHOWN_CHILDREN = {
    **dict.fromkeys(_SHOWS_ALL, slice(None)),
    **dict.fromkeys(_SHOWS_FIRST, slice(1)),
    **dict.fromkeys(_SHOWS_LAST, slice(-1, None)),
    # A condition is only tested.
    "conditional_expression": slice(None, None, 2),
    "ternary_expression": slice(1, None),
    "if_expression": slice(1, None),
}

# A grammar leaves a macro's arguments unparsed, so we turn them into those of a function.
_RUST_MACRO_SYNTAX = re.compile(
    r"""
    (?P<before>[(,;=]\s{0,80})[%?]        # tracing's %field and ?field
    | (?<=\w):(?:[%?]|debug|display|serde)(?=\s{0,80}[=,;])  # log's key:? = value
    | (?<=\w)!(?=\()                      # a nested macro
    """,
    re.VERBOSE,
)
_RUST_METADATA = re.compile(r"\b(target|parent|name):(?!:)(?=[^{}]{0,80}?,)")


def parse(call: Call, source: Scanned) -> SgNode:
    """Parse the call as `f(arguments)`, which puts the opening bracket at offset 1."""
    text = source.text[call.opening : call.end]
    code = source.code[call.opening : call.end]
    if source.language is RUST:
        text = _as_function_arguments(text, code)
    if source.partners.get(call.opening) != call.end - 1:
        text += missing_brackets(code)
    terminator = ";" if source.language is RUST else "\n"
    # A lone surrogate cannot cross into the parser.
    text = text.encode(errors="replace").decode()
    return SgRoot(f"f{text}{terminator}", source.language.grammar).root()


def _as_function_arguments(text: str, code: str) -> str:
    characters = list(text)
    for match in _RUST_MACRO_SYNTAX.finditer(code):
        start = match.end("before") if match["before"] else match.start()
        characters[start : match.end()] = " " * (match.end() - start)
    if metadata := _RUST_METADATA.match(code, len(code) - len(code[1:].lstrip())):
        characters[metadata.end() - 1] = "="
    for semicolon in re.finditer(";", code):
        characters[semicolon.start()] = ","
    return "".join(characters)


def children(node: SgNode) -> list[SgNode]:
    return [child for child in node.named_children() if not child.kind().endswith("comment")]


def name_of(node: SgNode) -> str:
    """Return an expression's last name: `user` for `self.user` and `data["user"]`."""
    while True:
        kind = node.kind()
        if kind in STRINGS:
            return node.text().strip("\"'`")
        if kind.endswith("identifier") and node.is_leaf():
            return node.text()
        parts = children(node)
        if not parts:
            return ""
        if kind in MEMBERS or kind == "scoped_identifier":
            node = parts[-1]
        elif kind in INDEXES:
            node = parts[-1] if parts[-1].kind() in STRINGS else parts[0]
        elif kind in CALLS or kind == "generic_function" or len(parts) == 1:
            node = parts[0]
        else:
            return ""


def receiver_of(node: SgNode) -> SgNode | None:
    """Return the `a.b` of `a.b.c`."""
    is_qualified = node.kind() in MEMBERS or node.kind() == "scoped_identifier"
    return children(node)[0] if is_qualified else None


def arguments_of(call: SgNode) -> list[SgNode]:
    arguments = call.field("arguments")
    if arguments is None:
        return []
    return children(arguments) if arguments.kind().startswith("argument") else [arguments]
