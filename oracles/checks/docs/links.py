"""Finds dead references in a document: paths, wikilinks, rule codes and globs."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cache
from urllib.parse import unquote

from oracles.checks.docs.link_index import LinkIndex, defined_codes, with_folders
from oracles.core import globs
from oracles.core.finding import Basis, Finding, Severity
from oracles.core.span import Span
from oracles.documents import rule_codes
from oracles.documents.collection import Library
from oracles.documents.document import Document, Role
from oracles.documents.markdown import without_code_spans, without_comments

_DEAD_PATH = "dead-path"
_DEAD_CODE = "dead-code"
DEAD_LINK = "dead-link"
DUPLICATE_CODE = "duplicate-code"

_URL = r"\b[a-z][a-z+]{1,10}://\S+"
_WORD = re.compile(r"(?<![\w/.*~$}-])[\w.-]{1,100}(?:/[\w.-]{0,100}){0,20}")
_PATH = re.compile(
    rf"{_URL}|\[\[[^\]\n]{{1,200}}\]\]"
    r"|\]\(<?(?P<link>[^()<>#?:\n\"]{1,300}?)>?(?:[#?][^)\s]*)?(?: \"[^\"]*\")?\)"
    r"|`(?P<span>[^`\n:]{1,300})`"
    rf"|(?P<word>{_WORD.pattern})"
)
_IS_HISTORY = re.compile(
    r"\b((was|were|been) (removed|deleted|renamed|replaced|moved)|formerly|no longer exists?"
    r"|été (supprim|renomm|remplac|déplac)\w+|anciennement)\b",
    re.IGNORECASE,
)
_WIKILINK = re.compile(
    r"(?<![a-zA-Z0-9/\\])\[\[([^\[\]|#^\\\n]{1,200})(?:[|#^\\][^\[\]\n]{0,200})?\]\](?!\()"
)
_IS_SYNTAX = re.compile(
    r" .*|\.\.\..*|:\w+:|[\d, ]+|.*[<{$].*|tool\..*|_?TOC_?|(wiki[ -]?)?links?", re.IGNORECASE
)
"""Not wikilinks: a shell test, route, character class, matrix, placeholder or TOML table."""
_BEFORE_AN_EXAMPLE = re.compile(r"(such as|e\.g\.|for example|par exemple|ex\.|like)\W+$")
_DEFAULT_FAMILIES = {"RG", "BR"}
_GIT_BATCH = 200
_MAX_PER_LINE = 50
"""Each finding is later compared by its whole line, which may be very long."""


def find_suspects(document: Document, index: LinkIndex) -> list[Finding]:
    """Return the references that look dead. Pass the new ones to `confirm`."""
    if document.is_withdrawn:
        return []  # It is history, and may well name what is gone.
    lines = without_comments("\n".join(document.prose)).split("\n")
    suspects, counts = [], Counter[tuple[str, int]]()
    for find in (_missing_paths, _dead_wikilinks, _bad_codes):
        for suspect in find(document, lines, index):
            counts[suspect.rule, suspect.span.line] += 1
            if counts[suspect.rule, suspect.span.line] <= _MAX_PER_LINE:
                suspects.append(suspect)
    return [*suspects, *_unmatched_globs(document, index)]


def confirm(suspects: list[Finding], index: LinkIndex, deleted: Collection[str]) -> list[Finding]:
    """Drop the suspects that only look dead. This reads git history, so it is slow."""
    dead_paths = [suspect for suspect in suspects if suspect.rule == _DEAD_PATH]
    targets = {suspect: _resolve(suspect.identity, suspect.path) for suspect in dead_paths}
    asked = sorted(set().union(*targets.values()))
    gone = with_folders(_once_tracked(asked, index.library, deleted)) if asked else set()

    @cache
    def plain_codes() -> set[str]:
        """Collect the rule codes in plain Markdown, where a project may keep its rules."""
        paths = set(index.library.markdown) - {doc.path for doc in index.documents}
        return {
            code for path in paths for code in rule_codes.CODE.findall(index.library.text(path))
        }

    def is_dead(suspect: Finding) -> bool:
        if suspect.rule == _DEAD_CODE and rule_codes.family(suspect.identity) not in index.families:
            return suspect.identity not in plain_codes()
        return suspect.rule != _DEAD_PATH or not gone.isdisjoint(targets[suspect])

    return list(filter(is_dead, suspects))


def _once_tracked(paths: list[str], library: Library, deleted: Collection[str]) -> set[str]:
    """Return `deleted` and the `paths` that git ever tracked, minus those it now ignores.

    Any other missing path is an example, a planned file, or a file that each checkout generates.
    """
    git, known = library.git, set(deleted)
    if git is None:
        return known
    if git.commit("HEAD"):
        log = ("log", "-z", "--format=", "--name-only", "--no-renames", "--diff-filter=AD", "--")
        for start in range(0, len(paths), _GIT_BATCH):
            names = (f":(literal){path}" for path in paths[start : start + _GIT_BATCH])
            known.update(filter(None, map(str.strip, git.fields(*log, *names))))
    # `git check-ignore` rejects paths behind a symlink.
    plain = [path for path in known if (git.root / path).resolve() == git.root / path]
    return known - git.match_ignore_rules(plain)


def _resolve(name: str, document: str) -> list[str]:
    """Resolve a path both from the document's folder and from the root."""
    bases = (os.path.dirname(document), "")
    paths = (os.path.normpath(os.path.join(base, name.lstrip("/"))) for base in bases)
    return [path for path in paths if not path.startswith(("..", "/"))]


def _missing_paths(document: Document, lines: list[str], index: LinkIndex) -> Iterator[Finding]:
    @cache
    def is_missing(name: str, is_link: bool) -> bool:
        targets = _resolve(name, document.path)
        if not targets or any(map(index.has, targets)):
            return False
        return is_link or not index.has_one_ending_in(name.strip("/"))

    is_history = cache(_IS_HISTORY.search)
    for row, line in enumerate(lines):
        for name, column, is_link in _candidates(line):
            if not is_missing(name, is_link) or is_history(line):
                continue
            span = Span(row + 1, column + 1, row + 1, column + 1 + len(name))
            message, remedy = f"`{name}` is gone", "Point to where it is now, or take it out."
            yield Finding(
                "docs",
                _DEAD_PATH,
                document.path,
                span,
                message,
                remedy,
                identity=name,
                basis=Basis.GUESS,
            )


def _candidates(line: str) -> Iterator[tuple[str, int, bool]]:
    """Yield each possible path, its column, and whether it is a link target."""
    for match in _PATH.finditer(line):
        if match["link"]:
            yield unquote(match["link"]).replace("\0", ""), match.start("link"), True
            continue
        group = "span" if match["span"] else "word"
        text, start = match[group] or "", match.start(group)
        if "." not in text and "/" not in text:
            continue
        words = [(word[0].rstrip("."), start + word.start()) for word in _WORD.finditer(text)]
        # A code span may be one path with spaces or brackets in it, or a whole command.
        if len(words) > 1 and "*" not in text and text.isprintable():
            words.insert(0, (text, start))
        for name, column in words:
            if "/" in name.strip("/") or re.search(r"\w(\.[a-z]\w*|/)$", name):
                yield name, column, False


def _dead_wikilinks(document: Document, lines: list[str], index: LinkIndex) -> Iterator[Finding]:
    """Advise only: in Obsidian, a link is how one plans a note."""
    for row, line in enumerate(lines):
        if "[[" not in line:
            continue
        for link in _WIKILINK.finditer(without_code_spans(line)):
            name = link[1]
            if not _IS_SYNTAX.fullmatch(name) and not index.has_note(name.strip()):
                yield Finding(
                    "docs",
                    DEAD_LINK,
                    document.path,
                    Span(row + 1, link.start() + 1, row + 1, link.end() + 1),
                    f"[[{name}]] leads to no note",
                    "Fix the name, unless that note is still to be written.",
                    severity=Severity.ADVISE,
                    identity=name,
                    basis=Basis.GUESS,
                )


def _bad_codes(document: Document, lines: list[str], index: LinkIndex) -> Iterator[Finding]:
    defined = defined_codes(document, index.library)

    def finding(rule: str, code: str, span: Span, message: str, remedy: str) -> Finding:
        # What looks like a citation may be an example, or a code of another system.
        basis = Basis.PROOF if rule == DUPLICATE_CODE else Basis.GUESS
        path = document.path
        return Finding("docs", rule, path, span, message, remedy, identity=code, basis=basis)

    for code, row in defined.items():
        others = index.definitions.get(code, set()) - {document.path}
        if others and (others := others - index.withdrawn):
            span = Span.at(row + 1, lines[row].index(code) + 1)
            message = f"{code} is also the code of a rule in another spec"
            yield finding(DUPLICATE_CODE, code, span, message, f"See {min(others)}.")

    def exists(code: str) -> bool:
        return code in defined or bool(index.definitions.get(code, set()) - {document.path})

    families = _DEFAULT_FAMILIES.union(map(rule_codes.family, defined))
    for row, line in enumerate(lines):
        for cited in rule_codes.CODE.finditer(line):
            code, start, family = cited[0], cited.start(), rule_codes.family(cited[0])
            # `RG-ACH-01.2` may be a clause of a rule.
            if exists(code) or exists(code.partition(".")[0]):
                continue
            is_example = _BEFORE_AN_EXAMPLE.search(line, max(0, start - 30), start)
            if (family in families or family in index.families) and not is_example:
                span = Span(row + 1, start + 1, row + 1, cited.end() + 1)
                message, remedy = f"No spec has a rule {code}", "Cite a rule that exists."
                yield finding(_DEAD_CODE, code, span, message, remedy)


def _unmatched_globs(document: Document, index: LinkIndex) -> Iterator[Finding]:
    is_rule = document.role is Role.RULE
    files = index.files if document.paths else []
    if is_rule:
        # A nested `.claude` folder's rules are about the files beside that folder.
        base = document.path.rpartition(".claude/rules/")[0]
        files = sorted(p.removeprefix(base).lower() for p in files if p.startswith(base))
    for glob in document.paths:
        patterns = globs.rule_patterns([glob]) if is_rule else [glob]
        if not glob.startswith("!") and not any(globs.matches_any(files, p) for p in patterns):
            bad_prefix = is_rule and glob.startswith("./")
            yield Finding(
                "docs",
                "idle-paths",
                document.path,
                Span.at(document.front.lines.get("paths", 1)),
                f"`paths` has `{glob}`, which matches no file",
                "Drop the `./`." if bad_prefix else "Fix it, unless that code is still to come.",
                severity=Severity.ADVISE,
                identity=glob,
            )
