"""Describes each language to the mutators: its syntax nodes, and the code that they insert."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    grammar: str
    suffix: str
    comment: str
    nothing: str
    negation: str

    # Kinds of syntax node.
    function: str
    arguments: str
    number: str
    member: str
    imports: dict
    """An ast-grep rule for a top-level import."""

    # Statements, for the body of a function.
    unused_variable: str
    debugging: str
    missing_module: str
    missing_name: str
    extra_parameter: str

    # Top-level code.
    unused_import: str
    bare_function: str
    """Without a docstring, annotations or a test."""
    test: str
    """Asserts that two and two make `{total}`."""
    module: str
    """The whole of a new module, `doubling`."""
    module_test: str


PYTHON = Language(
    grammar="python",
    suffix=".py",
    comment="#",
    nothing="None",
    negation="not ({})",
    function="function_definition",
    arguments="argument_list",
    number="integer",
    member="attribute",
    imports={"any": [{"kind": "import_statement"}, {"kind": "import_from_statement"}]},
    unused_variable="leftover = 1",
    debugging="breakpoint()",
    missing_module="import fastcheck\n\nfastcheck.verify()",
    missing_name="from functools import memoize\n\nmemoize()",
    extra_parameter="context: object",
    unused_import="import shutil",
    bare_function="\n\ndef halve(value):\n    return value / 2\n",
    test="\n\ndef test_sum() -> None:\n    total = sum([2, 2])\n    assert total == {total}\n",
    module=(
        '"""Doubles numbers."""\n\n\n'
        'def double(value: int) -> int:\n    """Return twice the value."""\n    return value * 2\n'
    ),
    module_test=(
        "from {package}.doubling import double\n\n\n"
        "def test_double() -> None:\n    assert double(0) == 0\n"
    ),
)

JAVASCRIPT = Language(
    grammar="javascript",
    suffix=".js",
    comment="//",
    nothing="null",
    negation="(!{})",
    function="function_declaration",
    arguments="arguments",
    number="number",
    member="member_expression",
    imports={"pattern": "const $NAME = require($PATH)"},
    unused_variable="const leftover = 1",
    debugging="debugger",
    missing_module="require('fastcheck').verify()",
    missing_name="require('node:util').memoize()",
    extra_parameter="context",
    unused_import="const zlib = require('node:zlib')",
    bare_function="\nfunction halve (value) {\n  return value / 2\n}\n",
    test=(
        "\ntest('sum', () => {{\n  const total = 2 + 2\n"
        "  require('node:assert').strictEqual(total, {total})\n}})\n"
    ),
    module=(
        "'use strict'\n\nfunction double (value) {\n  return value * 2\n}\n\n"
        "module.exports = { double }\n"
    ),
    module_test=(
        "'use strict'\n\nconst assert = require('node:assert')\n"
        "const {{ test }} = require('node:test')\n"
        "const {{ double }} = require('../{package}/doubling')\n\n"
        "test('double', () => {{\n  assert.strictEqual(double(0), 0)\n}})\n"
    ),
)
