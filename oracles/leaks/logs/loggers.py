"""Describes each language: its strings and comments, and the calls that log."""

import re
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from oracles.core import languages


@dataclass(frozen=True)
class Language:
    grammar: str
    """Its name in ast-grep."""
    literals: re.Pattern[str]
    """A string or a comment. One that is never closed matches too, which keeps a scan linear."""
    functions: re.Pattern[str]
    """A function or macro that logs, up to its opening bracket."""
    methods: re.Pattern[str]
    """A method that logs if its receiver is a logger, from the dot to the opening bracket."""
    terminator: str
    """What ends a statement."""


def _language(
    grammar: str,
    literals: tuple[str, ...],
    functions: str,
    methods: str,
    *,
    dot: str = r"\.",
    opening: str = r" ?\(",
    terminator: str = "\n",
) -> Language:
    """Build a language. `opening` ends on the character that the arguments follow."""
    return Language(
        grammar,
        re.compile("|".join(literals), re.DOTALL),
        re.compile(rf"({'|'.join(functions.split()) or '(?!)'}){opening}"),
        re.compile(rf"{dot}\s{{0,80}}({'|'.join(methods.split())})(?:\?\.)?{opening}"),
        terminator,
    )


_DOUBLE_QUOTED = r'"(?:[^"\\\n]++|\\.)*+"?'
_SINGLE_QUOTED = r"'(?:[^'\\\n]++|\\.)*+'?"
_SLASH_COMMENTS = (r"//[^\n]*", r"/\*.*?(?:\*/|\Z)")
_CHARACTER = r"'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'"

# In the text of a JSX element, `Don't` opens no string.
_NO_APOSTROPHE = r"'(?<![^\W\d]')" + _SINGLE_QUOTED[1:]
_AROUND_SCRIPTS = r"(?:\A|</script>).*?(?:<script[^>]{0,200}>|\Z)"

_INNER_TEMPLATE = r"`(?:[^`\\]++|\\.)*+`"
_SUBSTITUTION = rf"\$\{{(?:[^{{}}`]++|{_INNER_TEMPLATE}|\{{[^{{}}`]*+\}})*+\}}"
_TEMPLATE = rf"`(?:[^`\\$]++|\\.|{_SUBSTITUTION}|\$)*+`?"
# A slash opens a regular expression where an operand is expected.
_REGULAR_EXPRESSION = (
    r"/(?:(?<=[(,=:\[!&|?]/)|(?<=[(,=:\[!&|?>] /)|(?<=return /)|(?<=  /))"
    r"(?:[^/\\\[\n]|\\[^\n]|\[(?:[^\]\\\n]|\\[^\n]){0,100}+\]){1,300}+/"
)

PYTHON = _language(
    "python",
    literals=(
        r"#[^\n]*",
        r'"""(?:[^"\\]++|\\.|"(?!""))*+(?:""")?',
        r"'''(?:[^'\\]++|\\.|'(?!''))*+(?:''')?",
        _DOUBLE_QUOTED,
        _SINGLE_QUOTED,
    ),
    functions="print pprint rprint log log_[a-z]{4,9} debug info warn warning bind_contextvars",
    methods="""
        a?debug a?info a?warning warn a?error a?exception a?critical fatal trace success a?log msg
        notice bind contextualize bind_contextvars print pprint echo secho write syslog
    """,
)
JAVASCRIPT = _language(
    # The arguments of a call in JavaScript are valid TypeScript too.
    "typescript",
    literals=(*_SLASH_COMMENTS, _REGULAR_EXPRESSION, _TEMPLATE, _DOUBLE_QUOTED, _NO_APOSTROPHE),
    functions="log log(?:Debug|Info|Warn|Warning|Error) debug info warn",
    methods="""
        log debug info warn warning error fatal trace verbose silly http notice crit success
        dir table group groupCollapsed assert child write
    """,
)
COMPONENT = replace(
    JAVASCRIPT, literals=re.compile(f"{_AROUND_SCRIPTS}|{JAVASCRIPT.literals.pattern}", re.DOTALL)
)
RUST = _language(
    "rust",
    literals=(
        *_SLASH_COMMENTS,
        r'r(?P<hashes>#{0,8})".*?(?:"(?P=hashes)|\Z)',
        r'"(?:[^"\\]++|\\.)*+"?',
        _CHARACTER,
    ),
    functions="""
        println! print! eprintln! eprint! dbg! log! trace! debug! info! warn! error! event! span!
        trace_span! debug_span! info_span! warn_span! error_span! fields
    """,
    methods="record",
    terminator=";",
)
GO = _language(
    "go",
    literals=(*_SLASH_COMMENTS, r"`[^`]*+`?", _DOUBLE_QUOTED, _CHARACTER),
    functions="print println logf",
    methods="""
        (?:Print|Fprint|Trace|Debug|Info|Warn|Warning|Error|Fatal|D?Panic|Log)(?:f|ln|w|S|Context)?
        LogAttrs With WithFields? WithValues Str Strs Interface Any Msgf?
    """,
)

_TEXT_BLOCK = r'""".*?(?:"{3,}|\Z)'
_JVM_METHODS = """
    trace debug info warn warning error fatal severe fine finer finest log
    (?:info|debug|warn|error)[fv]
    print println printf addArgument addKeyValue [vdiwe] wtf
"""


def _interpolating(sign: str) -> str:
    """Match a string in which `sign{…}` holds code, and so may hold other strings."""
    return rf'"(?:[^"\\\n{sign}]++|\\.|[{sign}]\{{[^{{}}\n]*+\}}|[{sign}])*+"?'


JAVA = _language(
    "java",
    literals=(*_SLASH_COMMENTS, _TEXT_BLOCK, _DOUBLE_QUOTED, _CHARACTER),
    functions="",
    methods=_JVM_METHODS,
    terminator=";",
)
KOTLIN = _language(
    "kotlin",
    literals=(*_SLASH_COMMENTS, _TEXT_BLOCK, _interpolating("$"), _CHARACTER, r"`[^`\n]*+`"),
    functions="print println",
    methods=_JVM_METHODS,
    opening=r" ?[({]",
)
CSHARP = _language(
    "csharp",
    literals=(*_SLASH_COMMENTS, _TEXT_BLOCK, r'@\$?"(?:[^"]++|"")*+"?', _DOUBLE_QUOTED, _CHARACTER),
    functions="",
    methods="""
        (?:Log|Trace)?(?:Trace|Verbose|Debug|Info|Information|Warn|Warning|Error|Critical|Fatal)
        (?:Debug|Info|Warn|Error|Fatal|Log)Format Log Write WriteLine BeginScope ForContext
    """,
    terminator=";",
)
RUBY = _language(
    "ruby",
    literals=(
        r"#[^\n]*",
        r"\n=begin\b.*?(?:\n=end|\Z)",
        r"""<<[~-]['"]?(?P<tag>[A-Z_]++).*?(?:\n[ \t]*+(?P=tag)\b|\Z)""",
        _REGULAR_EXPRESSION,
        _interpolating("#"),
        _NO_APOSTROPHE,
    ),
    functions="(?<![:@])(?:puts|print|printf|pp?|warn|log)",
    methods="debug info warn error fatal unknown log tagged puts print write",
    # Brackets are optional, but an operator after the name makes it a variable.
    opening=r"(?: ?[({]| (?![-=|&?:+*/<>!%]))",
)
PHP = _language(
    "php",
    literals=(
        *_SLASH_COMMENTS,
        r"#[^\n]*",
        r"\?>.*?(?:<\?|\Z)",
        r"""<<<['"]?(?P<tag>\w++).*?(?:\n[ \t]*+(?P=tag)\b|\Z)""",
        r'"(?:[^"\\]++|\\.)*+"?',
        r"'(?<![^\W\d]')(?:[^'\\]++|\\.)*+'?",
    ),
    functions="(?<![>:])(?:error_log|syslog|trigger_error|var_dump|logger|info|log_message)",
    methods="debug info notice warn warning error critical alert emergency log withContext",
    dot="(?:->|::)",
    terminator=";",
)

_BY_SUFFIX = {
    **dict.fromkeys((".py", ".pyw"), PYTHON),
    **dict.fromkeys(languages.SCRIPTS, JAVASCRIPT),
    **dict.fromkeys((".vue", ".svelte"), COMPONENT),
    ".rs": RUST,
    ".go": GO,
    ".java": JAVA,
    **dict.fromkeys((".kt", ".kts"), KOTLIN),
    ".cs": CSHARP,
    **dict.fromkeys((".rb", ".rake"), RUBY),
    ".php": PHP,
}


def language_of(path: str) -> Language | None:
    return _BY_SUFFIX.get(PurePosixPath(path).suffix)
