"""Parses a call's arguments, and hides the differences between the grammars."""

import re

from ast_grep_py import SgNode, SgRoot

from oracles.leaks.logs.calls import Call, Scanned, missing_brackets
from oracles.leaks.logs.loggers import RUST
from oracles.leaks.words import word_set

NAMES = word_set("""
    identifier shorthand_property_identifier simple_identifier interpolated_identifier
    variable_name name instance_variable hash_key_symbol constant
""")
MEMBERS = word_set("""
    attribute member_expression field_expression selector_expression field_access
    navigation_expression member_access_expression nullsafe_member_access_expression
    conditional_access_expression scope_resolution class_constant_access_expression
    scoped_property_access_expression
""")
INDEXES = word_set("""
    subscript subscript_expression index_expression array_access indexing_expression
    element_access_expression element_reference
""")
CALLS = word_set("""
    call call_expression new_expression method_invocation object_creation_expression
    invocation_expression function_call_expression member_call_expression
    nullsafe_member_call_expression scoped_call_expression
""")
STRINGS = word_set("""
    string string_literal raw_string_literal interpreted_string_literal encapsed_string
    simple_symbol
""")
PAIRS = word_set("""
    keyword_argument pair keyed_element assignment_expression field_initializer named_expression
    argument value_argument array_element_initializer
""")
BINARY = word_set("binary_operator boolean_operator binary_expression binary")
# With a single child, these only wrap it.
_WRAPPERS = word_set("""
    argument value_argument array_element_initializer indexing_suffix bracketed_argument_list
""")
_NO_VALUES = ("comment", "interpolation_brace")

# Other kinds of node, grouped by which of their children are visible in their value.
_SHOWS_ALL = word_set("""
    module program source_file expression_statement ERROR argument_list arguments
    parenthesized_expression tuple list set dictionary list_splat dictionary_splat await
    string concatenated_string object array spread_element template_string
    template_substitution await_expression non_null_expression reference_expression
    try_expression tuple_expression array_expression field_initializer_list
    shorthand_field_initializer else_clause literal_value literal_element variadic_argument
    compilation_unit global_statement interpolated_expression interpolated_string_expression
    string_literal encapsed_string heredoc heredoc_body chained_string parenthesized_statements
    additive_expression elvis_expression postfix_expression postfix_unary_expression hash
    array_creation_expression implicit_array_creation_expression initializer_expression
    anonymous_object_creation_expression control_structure_body annotated_lambda
""")
_SHOWS_FIRST = word_set("""
    interpolation list_comprehension set_comprehension dictionary_comprehension
    generator_expression as_expression satisfies_expression type_cast_expression
    type_assertion_expression if_modifier unless_modifier
""")
_SHOWS_LAST = PAIRS | word_set("""
    type_assertion struct_expression composite_literal type_conversion_expression block
    cast_expression lambda_expression lambda_literal statements block_body do_block body_statement
    infix_expression
""")
_SHOWN_CHILDREN = {
    **dict.fromkeys(_SHOWS_ALL, slice(None)),
    **dict.fromkeys(_SHOWS_FIRST, slice(1)),
    **dict.fromkeys(_SHOWS_LAST, slice(-1, None)),
    # A condition is only tested.
    "conditional_expression": slice(None, None, 2),
    "conditional": slice(1, None),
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
    # A lone surrogate cannot cross into the parser.
    text = text.encode(errors="replace").decode()
    return SgRoot(f"f{text}{source.language.terminator}", source.language.grammar).root()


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
    named = (child for child in node.named_children() if not child.kind().endswith(_NO_VALUES))
    return [_unwrapped(child) for child in named]


def _unwrapped(node: SgNode) -> SgNode:
    is_wrapper = node.kind() in _WRAPPERS and len(node.named_children()) == 1
    return _unwrapped(node.named_children()[0]) if is_wrapper else node


def shown_children(node: SgNode) -> list[SgNode]:
    """Return the children that are visible in the value of a node that only combines them."""
    kind = node.kind()
    # Python puts the condition in the middle; C# and PHP put it first, and name it.
    if kind == "conditional_expression" and node.field("condition"):
        return children(node)[-2:]
    return children(node)[_SHOWN_CHILDREN[kind]] if kind in _SHOWN_CHILDREN else []


def name_of(node: SgNode) -> str:
    """Return an expression's last name: `user` for `self.user` and `data["user"]`."""
    while True:
        kind = node.kind()
        if kind in STRINGS:
            return node.text().strip("\"'`:")
        if (kind.endswith("identifier") or kind in NAMES) and node.is_leaf():
            return node.text()
        parts = children(node)
        if not parts:
            return ""
        if kind in MEMBERS or kind == "scoped_identifier":
            node = parts[-1]
        elif kind in INDEXES:
            node = parts[-1] if parts[-1].kind() in STRINGS else parts[0]
        elif kind in CALLS:
            node = callee_of(node)
        elif kind == "generic_function" or len(parts) == 1:
            node = parts[0]
        else:
            return ""


def callee_of(call: SgNode) -> SgNode:
    """Return what is called. Java, Ruby and PHP have a node only for the method's own name."""
    return call.field("method") or call.field("name") or children(call)[0]


def receiver_of(call: SgNode) -> SgNode | None:
    """Return the `a.b` of `a.b.c()`."""
    callee = callee_of(call)
    if callee.kind() in MEMBERS or callee.kind() == "scoped_identifier":
        return children(callee)[0]
    return call.field("receiver") or call.field("object") or call.field("scope")


def arguments_of(call: SgNode) -> list[SgNode]:
    """Return a call's arguments, and the block or the lambda that trails them."""
    parts = [call.field("arguments"), call.field("block")]
    for child in call.named_children():
        if child.kind() == "call_suffix":
            parts += children(child)
        elif child.kind() == "arguments" and not parts[0]:
            parts.append(child)
    arguments = []
    for part in filter(None, parts):
        arguments += children(part) if "argument" in part.kind() else [part]
    return arguments
