"""Describes how each language writes tests and assertions."""

import re
from dataclasses import dataclass, replace

from oracles.core import languages


@dataclass(frozen=True)
class Framework:
    grammar: str
    files: re.Pattern[str]
    """The paths in which a runner looks for tests."""
    functions: tuple[str, ...]
    """The kinds of node that define a function."""
    calls: tuple[str, ...]
    """The kinds of node that may be an assertion."""
    assertion: re.Pattern[str]
    """How the text of an assertion starts."""
    test: re.Pattern[str]
    """A test function's name, its attribute in Rust, or the call that declares it in JavaScript."""


_CHECKING_HELPER = r"(?:\w+\.)*_?(?:assert|expect|check|verify|must|ensure)\w*(?:<.*?>)?\("

PYTHON = Framework(
    "python",
    files=re.compile(r"(?:^|/)(?:test[^/]*|[^/]*_tests?)\.py$"),
    functions=("function_definition",),
    calls=("assert_statement", "call"),
    assertion=re.compile(
        rf"assert\b|{_CHECKING_HELPER}|(?:pytest\.|self\.)?(?:raises|warns|fail|deprecated_call)\("
    ),
    test=re.compile("test"),
)
JAVASCRIPT = Framework(
    "tsx",
    files=re.compile(
        r"[._-](?:test|spec|cy)(?:-d)?\.\w+$|(?:^|/)(?:__tests__/|tests?/|test\.\w+$)"
    ),
    functions=("function_declaration", "arrow_function", "function_expression"),
    calls=("call_expression",),
    assertion=re.compile(
        rf"(?:assert|expect)\.|{_CHECKING_HELPER}|[\w.]+\.should\b"
        r"|t\.(?:is|not|ok|true|false|truthy|falsy|throws\w*|\w*[eE]qual|assert\.\w+)\("
    ),
    test=re.compile(
        r"(?:Deno\.)?[xf]?(?:it|test|specify)"
        r"(?:\.(?:only|skip\w*|runIf|each|for|concurrent|sequential|serial|fails|failing|fixme))*"
        r"\s*[(`<]"
    ),
)
TYPESCRIPT = replace(JAVASCRIPT, grammar="typescript")
GO = Framework(
    "go",
    files=re.compile(r"_test\.go$"),
    functions=("function_declaration", "method_declaration"),
    calls=("call_expression",),
    assertion=re.compile(
        rf"(?:assert|require)\.|{_CHECKING_HELPER}|Expect\(|(?:t|tb|b)\.(?:Error|Fatal|Fail)"
        r"|s(?:uite)?\.(?:Require|Assert|Equal|NotEqual|True|False|Nil|NotNil|NoError|Error|Len)"
    ),
    test=re.compile(r"(?:Test|Fuzz)(?!Main$)(?![a-z])"),
)
RUST = Framework(
    "rust",
    files=re.compile(""),
    functions=("function_item",),
    calls=("macro_invocation", "call_expression"),
    assertion=re.compile(rf"(?:\w+::)*(?:\w*assert\w*|panic)!|{_CHECKING_HELPER}"),
    test=re.compile(r"#\[(?:\w+::)*(?:test|rstest|test_case|wasm_bindgen_test|quickcheck)\b"),
)

BY_SUFFIX = {
    ".py": PYTHON,
    **dict.fromkeys(languages.JAVASCRIPT + languages.TSX, JAVASCRIPT),
    **dict.fromkeys(languages.TYPESCRIPT, TYPESCRIPT),
    ".go": GO,
    ".rs": RUST,
}
