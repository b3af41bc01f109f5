"""Lists the ways to silence a check in each language.

Patterns stay strings, since most hooks never need one compiled.
"""

import os
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from oracles.core import languages


class Need(Enum):
    """When a form needs a reason."""

    IF_BROAD = auto()
    """If it names no code, or one of `SERIOUS`."""
    ALWAYS = auto()
    NEVER = auto()


_BLANKET = frozenset(
    {"all", "*", "lint", "warnings", "unused", "clippy::all", "clippy::correctness"}
    | {"lint/correctness", "lint/suspicious", "lint/security"}
)


@dataclass(frozen=True)
class Form:
    family: str
    """Forms in one family are equivalent, so swapping one for another is not a new finding."""
    pattern: str
    """Its `codes` group, if any, captures the suppressed codes."""
    reason_hint: str
    """How to give a reason so that the tool still understands it."""
    need: Need = Need.IF_BROAD
    blanket: frozenset[str] = field(default=_BLANKET, kw_only=True)
    """The codes that are no narrower than naming none."""
    spellings: str = field(default="", kw_only=True)
    """A pattern for `git grep -E`, if the form is written in several ways."""


@dataclass(frozen=True)
class Skip(Form):
    """A way to skip a test. Its pattern matches the full name of the function or decorator."""

    need: Need = Need.ALWAYS
    reason_at: int | None = 0
    """The index of the argument that holds the reason, if one does."""
    within: str = ""
    """The node kind that must enclose it, for a name too common to identify a skip."""


SERIOUS = frozenset(
    {"f821", "f822", "f823", "f701", "f702", "f706", "f707", "e999", "e0602"}
    | {"undefined-name", "undefined-export", "undefined-local", "undefined-variable"}
    | {"name-defined", "used-before-def", "unresolved-reference", "reportundefinedvariable"}
    | {"no-undef", "jsx-no-undef", "noundeclaredvariables"}
    | {"s105", "s106", "s107", "b105", "b106", "b107", "g101", "no-secrets", "nosecrets"}
    | {"hardcoded-password-string", "hardcoded-password-func-arg", "hardcoded-password-default"}
)
"""Codes for definite bugs and leaks, in lower case and without a plugin prefix."""

ABOVE = "in a comment on the line above"
_HASH = "after it, as in `  # why`"
_DASHES = "after it, as in ` -- why`"

# A comment may hold several directives, but one in quotes is only a mention.
_PY = r"(?<![`'\"])#\s*"
_C = r"^(?://+|/\*+|<!--)[\s*]*"
_END = r"(?![\w`'\"-])"


def _listed(code: str, separator: str = r"\s*,\s*") -> str:
    return rf"(?P<codes>{code}(?:{separator}{code})*)"


_LETTERED = _listed(r"[A-Z]+[0-9]+\b", r"[\s,]+")
_NAMES = _listed(r"[\w@][\w@/.:-]*")
_BRACKETED = r"(?:\s*\[(?P<codes>[^\]]*)\])?"
_NOQA = rf"(?i:noqa){_END}(?:\s*:\s*{_LETTERED})?"
_LINT = rf"{_C}(?:es|ox)lint-disable"
_RULES = rf"{_END}(?:\s+{_NAMES})?"
_BIOME = _listed(r"(?:lint|assist|syntax)[\w/]*(?:\([^)]*\))?", r"\s+")

ANYWHERE = (
    Form("ast-grep", rf"ast-grep-ignore(?::\s*{_NAMES})?", ABOVE, Need.ALWAYS),
    Form("secret", r"pragma: ?(?:allow|white)list[ -](?:nextline[ -])?secret", ABOVE, Need.ALWAYS),
    Form("secret", r"gitleaks:allow|trufflehog:ignore", ABOVE, Need.ALWAYS),
    Form("semgrep", rf"(?<=[#/*\s])nosemgrep{_END}(?::\s*{_NAMES})?", ABOVE),
)
PYTHON = (
    Form("noqa", rf"{_PY}{_NOQA}", _HASH),
    Form("noqa", rf"{_PY}ruff:\s*ignore(?=\s*\[){_BRACKETED}", _HASH),
    Form("noqa-file", rf"{_PY}(?:ruff|flake8)\s*:\s*{_NOQA}", _HASH),
    Form("noqa-file", rf"{_PY}ruff:\s*(?:file-ignore|disable)(?=\s*\[){_BRACKETED}", _HASH),
    Form("type", rf"{_PY}(?:type|pyright|ty|pyrefly):\s*ignore{_END}{_BRACKETED}", _HASH),
    Form("mypy-file", rf"{_PY}mypy:\s*ignore[-_]errors(?!\s*=\s*[fF])(?:\s*=\s*\w+)?", ABOVE),
    Form("mypy-file", rf"{_PY}mypy:\s*disable[-_]error[-_]code\s*=\s*\"?{_NAMES}\"?", ABOVE),
    Form("mypy-file", rf"{_PY}mypy:\s*" + _listed(r"(?:allow|no)[-_][\w-]+"), ABOVE),
    Form(
        "pyright-file",
        rf"{_PY}pyright:\s*" + _listed(r"(?:basic\b|report\w+\s*=\s*(?:false|none))"),
        ABOVE,
    ),
    Form("pylint", rf"{_PY}pylint:\s*(?:skip-file|disable(?:-next)?\s*=\s*{_NAMES})", _HASH),
    Form("nosec", rf"{_PY}nosec{_END}(?:[:\s]+{_LETTERED})?", _HASH),
)
JAVASCRIPT = (
    Form("eslint", rf"{_LINT}-(?:next-)?line{_RULES}", _DASHES),
    Form("eslint-file", rf"{_LINT}{_RULES}", _DASHES),
    Form(
        "eslint-file",
        rf"{_C}eslint\s+" + _listed(r"[\w@/\"'-]+\s*:\s*[\"']?(?:off|0)[\"']?"),
        _DASHES,
    ),
    Form("biome", rf"{_C}biome-ignore\s+{_BIOME}", "after it, as in `: why`"),
    Form("biome-file", rf"{_C}biome-ignore-(?:all|start)\s+{_BIOME}", "after it, as in `: why`"),
    Form(
        "typescript",
        rf"{_C}@ts-(?:ignore|expect-error){_END}",
        _DASHES,
        spellings="@ts-(ignore|expect-error)",
    ),
    Form("typescript-file", rf"{_C}@ts-nocheck{_END}", _DASHES),
)
GO = (
    Form("nolint", rf"//\s*nolint{_END}(?::\s*{_NAMES})?", "after it, as in ` // why`"),
    Form("staticcheck", rf"{_C}lint:ignore\s+{_NAMES}", _DASHES),
    Form("staticcheck-file", rf"{_C}lint:file-ignore\s+{_NAMES}", _DASHES),
    Form("nosec", rf"{_C}(?:#nosec|gosec:disable){_END}(?:\s+{_LETTERED})?", _DASHES),
)
SHELL = (Form("shellcheck", rf"{_PY}shellcheck\s+(?:\w+=\S+\s+)*?disable={_NAMES}", _HASH),)
C = (Form("nolint", rf"\bNOLINT(?:NEXTLINE|BEGIN)?{_END}(?:\((?P<codes>[^)]*)\))?", _DASHES),)

_LEVEL = r"(?:cfg_attr\s*\(.*?,\s*)?(?:allow|expect)\s*\((?P<codes>[\w:,\s]*?)(?:reason\s*=|\))"
_REASON = 'as `reason = "why"`'
RUST_ATTRIBUTES = (
    # On one item, `unused` says little more than `dead_code`.
    Form("allow", rf"^#\[\s*{_LEVEL}", _REASON, blanket=_BLANKET - {"unused"}),
    Form("allow-file", rf"^#!\[\s*{_LEVEL}", _REASON),
    Skip("skip", r"^#\[\s*ignore\b", 'as `#[ignore = "why"]`'),
    Skip("skip-if", r"^#\[\s*cfg_attr\s*\(.*?,\s*ignore\b", 'as `ignore = "why"`'),
)

_KEYWORD = 'as `reason="why"`'
_ARGUMENT = "as its last argument"
_MARK = r"(pytest\.)?mark\."
PYTHON_SKIPS = (
    Skip("skip", rf"{_MARK}skip", _KEYWORD),
    Skip("skip-if", rf"{_MARK}skipif", _KEYWORD, reason_at=None),
    Skip("skip", r"(unittest\.)?skip", _ARGUMENT, within="decorator"),
    Skip("skip-if", r"(unittest\.)?skip(If|Unless)", _ARGUMENT, reason_at=1, within="decorator"),
    Skip("skip", r"pytest\.skip|self\.skipTest", _ARGUMENT, within="expression_statement"),
    Skip("skip", r"(unittest\.)?SkipTest", _ARGUMENT, within="raise_statement"),
    Skip("xfail", rf"{_MARK}xfail", _KEYWORD, Need.NEVER, reason_at=None),
    Skip("xfail", r"pytest\.xfail", _ARGUMENT, Need.NEVER),
    Skip("xfail", r"(unittest\.)?expectedFailure", ABOVE, Need.NEVER, within="decorator"),
)
_RUNNER = r"(it|test|describe|suite|context|specify)(\.(concurrent|sequential|serial|describe))*"
JAVASCRIPT_SKIPS = (
    # Their first argument is the test's title. Playwright's second may be a reason.
    Skip("skip", rf"{_RUNNER}\.(skip|fixme)", ABOVE, reason_at=1),
    Skip("skip", r"x(it|test|describe|context)", ABOVE, reason_at=None, within="call_expression"),
    Skip("skip-if", rf"{_RUNNER}\.(skipIf|runIf)", ABOVE, reason_at=None),
    Skip("skip", r"(this|ctx|t)\.skip", ABOVE, reason_at=-1, within="expression_statement"),
)
GO_SKIPS = (Skip("skip", r"(t|b|f|tb|\w+\.T\(\))\.Skip(f|Now)?", 'as in `t.Skip("why")`'),)

_COMMON_HINTS = r"ast-grep-ignore|list[ -](?:nextline[ -])?secret|gitleaks:|trufflehog:|nosemgrep"


@dataclass(frozen=True)
class Language:
    grammar: str | None
    """ast-grep's name for it. Without one, a comment is what follows `#` outside quotes."""
    extra_hints: str = ""
    directives: tuple[Form, ...] = ()
    comment_kinds: tuple[str, ...] = ("comment",)
    skips: tuple[Skip, ...] = ()
    name_kinds: tuple[str, ...] = ()
    """The node kinds that can name a skip."""
    attributes: tuple[Form, ...] = ()

    @property
    def hints(self) -> str:
        """A pattern that matches every form in lower case, in full if it can span lines."""
        return "|".join(filter(None, [self.extra_hints, _COMMON_HINTS]))


_PYTHON = Language(
    "python",
    r"noqa|nosec|:\s*(?:file-)?ignore|ruff:|mypy:|pyright:|pylint:"
    r"|\.skip|@skip|skiptest|xfail|expectedfailure",
    PYTHON,
    skips=PYTHON_SKIPS,
    name_kinds=("attribute", "identifier"),
)
_JAVASCRIPT = Language(
    "javascript",
    r"/\*\s*(?:es|ox)lint[^*]{0,2000}|lint-disable|biome-ignore|@ts-|\.skip|\.fixme|\.runif"
    r"|x(?<!\wx)(?:it|test|describe|context)\b",
    JAVASCRIPT,
    skips=JAVASCRIPT_SKIPS,
    name_kinds=("member_expression", "identifier"),
)
_TYPESCRIPT = replace(_JAVASCRIPT, grammar="typescript")
_LINE_AND_BLOCK = ("line_comment", "block_comment")
_RUST = Language(
    "rust",
    r"#!?\[\s*(?:allow|expect|ignore|cfg_attr)[^\]]{0,2000}",
    comment_kinds=_LINE_AND_BLOCK,
    attributes=RUST_ATTRIBUTES,
)
_GO = Language(
    "go",
    r"nolint|lint:|nosec|gosec:|\.skip",
    GO,
    skips=GO_SKIPS,
    name_kinds=("selector_expression",),
)


_LANGUAGES = {
    languages.PYTHON + languages.NOTEBOOK: _PYTHON,
    languages.JAVASCRIPT: _JAVASCRIPT,
    languages.TYPESCRIPT + languages.COMPONENTS: _TYPESCRIPT,
    languages.TSX: replace(_JAVASCRIPT, grammar="tsx"),
    (".css",): Language("css", "biome-ignore", JAVASCRIPT),
    languages.RUST: _RUST,
    languages.GO: _GO,
    languages.SHELL: Language("bash", "shellcheck", SHELL),
    (".c", ".h"): Language("c", "nolint", C),
    (".cc", ".cpp", ".hpp"): Language("cpp", "nolint", C),
    (".java",): Language("java", comment_kinds=_LINE_AND_BLOCK),
    (".kt", ".kts"): Language("kotlin", comment_kinds=("line_comment", "multiline_comment")),
    (".swift",): Language("swift", comment_kinds=("comment", "multiline_comment")),
    (".cs",): Language("csharp"),
    (".rb",): Language("ruby"),
    (".php",): Language("php"),
    (".html",): Language("html"),
    languages.YAML: Language("yaml"),
    (".toml", ".ini", ".cfg", ".conf", ".env", ".properties", ".tf", ""): Language(None),
}
_BY_SUFFIX = {suffix: lang for suffixes, lang in _LANGUAGES.items() for suffix in suffixes}
_BY_INTERPRETER = {"python": ".py", "node": ".js", "sh": ".sh"}


def files_like(path: str) -> tuple[str, ...]:
    """Return git pathspecs of the files that have the same forms as this one."""
    own = of(path)
    return tuple(f"*{end}" for end, other in _BY_SUFFIX.items() if own and other.hints == own.hints)


def of(path: str, text: str = "") -> Language | None:
    name = os.path.basename(path).lower()
    suffix = ".env" if name.startswith(".env.") else os.path.splitext(name)[1]
    if not suffix and text.startswith("#!"):
        shebang = text[:200].partition("\n")[0]
        for interpreter, usual_suffix in _BY_INTERPRETER.items():
            if interpreter in shebang:
                return _BY_SUFFIX[usual_suffix]
    return _BY_SUFFIX.get(suffix)
