"""References in a document that lead nowhere."""

import os
import re
from collections.abc import Collection, Iterator
from functools import cache
from urllib.parse import unquote

from oracles.checks.docs.link_index import World, codes_of, with_folders
from oracles.core import globs
from oracles.core.finding import Finding, Severity
from oracles.core.span import Span
from oracles.documents import rule_codes
from oracles.documents.collection import Library
from oracles.documents.document import Document, Role
from oracles.documents.markdown import without_code_spans, without_comments

_DEAD_PATH = "dead-path"
_DEAD_CODE = "dead-code"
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
"""A shell's test, a route, a class of characters, a matrix, a placeholder or a table of TOML."""
_BEFORE_AN_EXAMPLE = re.compile(r"(such as|e\.g\.|for example|par exemple|ex\.|like)\W+$")
_USUAL_FAMILIES = {"RG", "BR"}
_MOST_ASKED = 200


def dead(document: Document, world: World) -> list[Finding]:
    """The references that seem to lead nowhere: only suspects, until they are `confirmed`."""
    lines = without_comments("\n".join(document.prose)).split("\n")
    return [
        *_missing_paths(document, lines, world),
        *_links(document, lines, world),
        *_codes(document, lines, world),
        *_idle_globs(document, world),
    ]


def confirmed(suspects: list[Finding], world: World, deleted: Collection[str]) -> list[Finding]:
    """Drops what only looks dead. That takes git's history, so it is for new findings alone."""
    places = {f: _places(f.identity, f.path) for f in suspects if f.rule == _DEAD_PATH}
    asked = sorted({path for each in places.values() for path in each})
    gone = with_folders(_once_tracked(asked, world.library, deleted)) if asked else set()

    @cache
    def plain_markdown() -> set[str]:
        """The codes in files that are no spec of ours, where a project may keep its rules."""
        paths = set(world.library.markdown) - {each.path for each in world.documents}
        return {
            code for path in paths for code in rule_codes.CODE.findall(world.library.text(path))
        }

    def is_dead(suspect: Finding) -> bool:
        if suspect.rule == _DEAD_CODE and rule_codes.family(suspect.identity) not in world.families:
            return suspect.identity not in plain_markdown()
        return suspect.rule != _DEAD_PATH or not gone.isdisjoint(places[suspect])

    return list(filter(is_dead, suspects))


def _once_tracked(paths: list[str], library: Library, deleted: Collection[str]) -> set[str]:
    """The files at `paths` that git has ever had, and `deleted`, less those that it now ignores.

    The others are examples, files still to come, or files that each checkout makes itself.
    """
    git, known = library.git, set(deleted)
    if git is None:
        return known
    if git.commit("HEAD"):
        log = ("log", "-z", "--format=", "--name-only", "--no-renames", "--diff-filter=AD", "--")
        for start in range(0, len(paths), _MOST_ASKED):
            names = (f":(literal){path}" for path in paths[start : start + _MOST_ASKED])
            known.update(filter(None, map(str.strip, git.fields(*log, *names))))
    # Git refuses a question about what lies behind a symlink.
    plain = [path for path in known if (git.root / path).resolve() == git.root / path]
    return known - git.ignorable(plain)


def _places(name: str, document: str) -> list[str]:
    """Where a path may lead: from the document's folder, or from the root."""
    bases = (os.path.dirname(document), "")
    tries = (os.path.normpath(os.path.join(base, name.lstrip("/"))) for base in bases)
    return [path for path in tries if not path.startswith(("..", "/"))]


def _missing_paths(document: Document, lines: list[str], world: World) -> Iterator[Finding]:
    @cache
    def is_missing(name: str, is_link: bool) -> bool:
        places = _places(name, document.path)
        if not places or any(map(world.has, places)):
            return False
        return is_link or not world.has_one_ending_in(name.strip("/"))

    for at, line in enumerate(lines):
        missing = [(name, column) for name, column, link in _names(line) if is_missing(name, link)]
        if not missing or _IS_HISTORY.search(line):
            continue
        for name, column in missing:
            place = Span(at + 1, column + 1, at + 1, column + 1 + len(name))
            message, remedy = f"`{name}` is gone", "Point to where it is now, or take it out."
            yield Finding("docs", _DEAD_PATH, document.path, place, message, remedy, identity=name)


def _names(line: str) -> Iterator[tuple[str, int, bool]]:
    """Whatever could be a path, with its column, and whether it is a link's target."""
    for match in _PATH.finditer(line):
        if match["link"]:
            yield unquote(match["link"]).replace("\0", ""), match.start("link"), True
            continue
        kind = "span" if match["span"] else "word"
        text, start = match[kind] or "", match.start(kind)
        words = [(each[0].rstrip("."), start + each.start()) for each in _WORD.finditer(text)]
        # A code span may be one path with spaces or brackets in it, or a whole command.
        if len(words) > 1 and "*" not in text and text.isprintable():
            words.insert(0, (text, start))
        for name, column in words:
            if "/" in name.strip("/") or re.search(r"\w(\.[a-z]\w*|/)$", name):
                yield name, column, False


def _links(document: Document, lines: list[str], world: World) -> Iterator[Finding]:
    # Instructions show what a wikilink looks like more often than they follow one.
    is_note = document.role in (None, Role.MODULE)
    for at, line in enumerate(lines):
        for link in _WIKILINK.finditer(without_code_spans(line) if "[[" in line else ""):
            name = link[1]
            if not _IS_SYNTAX.fullmatch(name) and not world.has_note(name.strip()):
                yield Finding(
                    "docs",
                    "dead-link",
                    document.path,
                    Span(at + 1, link.start() + 1, at + 1, link.end() + 1),
                    f"[[{name}]] leads to no note",
                    "Link to one that exists, or put an example in backticks.",
                    severity=Severity.BLOCK if is_note else Severity.ADVISE,
                    identity=name,
                )


def _codes(document: Document, lines: list[str], world: World) -> Iterator[Finding]:
    own = codes_of(document, world.library)

    def finding(rule: str, code: str, place: Span, message: str, remedy: str) -> Finding:
        return Finding("docs", rule, document.path, place, message, remedy, identity=code)

    def others(code: str) -> set[str]:
        return world.definitions.get(code, set()) - {document.path}

    for code, at in own.items():
        if others(code):
            place = Span.at(at + 1, lines[at].index(code) + 1)
            message = f"{code} is also the code of a rule in another spec"
            yield finding(DUPLICATE_CODE, code, place, message, f"See {min(others(code))}.")
    families = _USUAL_FAMILIES.union(map(rule_codes.family, own))
    for at, line in enumerate(lines):
        for cited in rule_codes.CODE.finditer(line):
            code, start, family = cited[0], cited.start(), rule_codes.family(cited[0])
            # `RG-ACH-01.2` may be a clause of a rule.
            if any(each in own or others(each) for each in (code, code.partition(".")[0])):
                continue
            is_example = _BEFORE_AN_EXAMPLE.search(line, max(0, start - 30), start)
            if (family in families or family in world.families) and not is_example:
                place = Span(at + 1, start + 1, at + 1, cited.end() + 1)
                message, remedy = f"No spec has a rule {code}", "Cite a rule that exists."
                yield finding(_DEAD_CODE, code, place, message, remedy)


def _idle_globs(document: Document, world: World) -> Iterator[Finding]:
    is_rule = document.role is Role.RULE
    files = world.files if document.paths else []
    if is_rule:
        # A nested `.claude` folder's rules are about the files beside that folder.
        base = document.path.rpartition(".claude/rules/")[0]
        files = sorted(p.removeprefix(base).lower() for p in files if p.startswith(base))
    for glob in document.paths:
        patterns = globs.rule_patterns([glob]) if is_rule else [glob]
        if not glob.startswith("!") and not any(globs.matches_any(files, p) for p in patterns):
            is_void = is_rule and glob.startswith("./")
            yield Finding(
                "docs",
                "idle-paths",
                document.path,
                Span.at(document.front.lines.get("paths", 1)),
                f"`paths` has `{glob}`, which matches no file",
                "Drop the `./`." if is_void else "Fix it, unless that code is still to come.",
                severity=Severity.ADVISE,
                identity=glob,
            )
