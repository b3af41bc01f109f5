"""Finds where a source uses what it imports from some modules."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from oracles.checks.python import import_statements
from oracles.core import languages
from oracles.core.change import Source
from oracles.core.finding import Finding

_SCRIPT_IMPORT = re.compile(
    r"""(?:\b(?:import|export)\b(?P<names>[\w\s{},*$]*?)\bfrom|\bimport|\brequire)"""
    r"""\s*\(?\s*["'](?P<module>[^"'\n]+)["']"""
)
_RUST_PATH = re.compile(r"\buse +(?:::)?(\w+)[^;]*|(?<![\w:])(\w+)::")
_GO_IMPORT = re.compile(r'^(?:import)?[ \t]+(?:(\w+) +)?"([^"\n]+)"[ \t]*(?://.*)?$', re.M)
_GO_MAJOR_VERSION = re.compile(r"[/.]v\d+$")
_KEYWORDS = {"as", "type", "default", "use", "self"}
_NAME = re.compile(r"[A-Za-z_$][\w$]*")
_COMMENT = re.compile(r"(?:^|\s)(?:#|//) .*")
_QUOTED = re.compile(r"""["'`]([^"'`]+)["'`]""")
_ASSIGNMENT = re.compile(r"^\s*([\w\s$.,{}\[\]]+?)(?::[^=]*)?(?:=(?![=>])| in )(.*)")
_ANNOTATION = re.compile(r"([\w$]+)\??: *([\w$]+)")
_SUBCLASS = re.compile(r"\b(?:class|interface) +([\w$]+)(.*)")
_OPENS_A_VALUE = ("(", ",", "=", ":", "[", "?", "return")
_MAX_STATEMENT_LINES = 40


@dataclass(frozen=True)
class Uses:
    source: Source
    modules: Collection[str]
    import_lines: set[int]
    imported: set[str]
    """The names that the imports bind."""

    @classmethod
    def find(cls, source: Source, modules: Collection[str]) -> "Uses":
        lines: set[int] = set()
        names: set[str] = set()
        for module, clause, match in _imports(source):
            if belongs_to(module, modules, source.suffix):
                first = source.text.count("\n", 0, match.start()) + 1
                lines.update(range(first, first + match[0].count("\n") + 1))
                names.update(_NAME.findall(clause))
        return cls(source, modules, lines, names - _KEYWORDS)

    def concerned(self, findings: list[Finding]) -> list[Finding]:
        """Keep the findings that are at an import or a use, or that quote an imported name."""
        if not self.import_lines:
            return []
        names, kept = self._derived(), []
        for finding in findings:
            quoted = _NAME.findall(" ".join(_QUOTED.findall(finding.message)))
            if (
                finding.span.line in self.import_lines
                or self.imported.intersection(quoted)
                or names.intersection(_NAME.findall(self._statement(finding)))
            ):
                kept.append(finding)
        return kept

    def _derived(self) -> set[str]:
        """Return the imported names, and those that get their value or their type from one."""
        names = set(self.imported)
        for number, line in enumerate(self.source.lines, start=1):
            bindings = [*_ASSIGNMENT.findall(line), *_ANNOTATION.findall(line)]
            for targets, value in (*bindings, *_SUBCLASS.findall(line)):
                if number in self.import_lines or names.intersection(_NAME.findall(value)):
                    # Words such as `pub const` come before a name.
                    words = (_NAME.findall(target) for target in targets.split(","))
                    names.update(found[-1] for found in words if found)
        return names

    def _statement(self, finding: Finding) -> str:
        """Return the finding's lines, and those that open the calls and literals around them."""
        span, lines = finding.span, self.source.lines
        kept, depth = lines[span.line - 1 : span.end_line], 0
        continues = "".join(kept).lstrip().startswith(".")
        for line in reversed(lines[max(0, span.line - _MAX_STATEMENT_LINES) : span.line - 1]):
            code = _COMMENT.sub("", line)
            if continues:
                kept.append(code)
                continues = code.lstrip().startswith((".", ")", "}"))
            for at in reversed(range(len(code))):
                depth += (code[at] in ")]}") - (code[at] in "([{")
                if depth < 0:
                    lead = code[:at].rstrip()
                    if code[at] == "{" and lead and not lead.endswith(_OPENS_A_VALUE):
                        return "\n".join(kept)  # A block, whose statements stand by themselves.
                    kept.append(code)
                    depth = 0
        return "\n".join(kept)


def belongs_to(module: str, modules: Collection[str], suffix: str) -> bool:
    """Check whether `module` is one of `modules`, or lies inside one."""
    separator = "." if suffix in languages.PYTHON else "/"
    return any(f"{module}{separator}".startswith(f"{name}{separator}") for name in modules)


def _imports(source: Source) -> Iterator[tuple[str, str, re.Match[str]]]:
    """Yield each imported module, the clause that binds its names, and the statement."""
    text = source.text
    if source.suffix in languages.PYTHON:
        for item in import_statements.find(text):
            yield item.module, item.names, item.statement
    elif source.suffix in languages.RUST:
        for match in _RUST_PATH.finditer(text):
            yield match[1] or match[2], match[0], match
    elif source.suffix in languages.GO:
        for match in _GO_IMPORT.finditer(text):
            name = _GO_MAJOR_VERSION.sub("", match[2]).rpartition("/")[2]
            yield match[2], match[1] or name, match
    else:
        for match in _SCRIPT_IMPORT.finditer(text):
            yield match["module"], match["names"] or "", match
