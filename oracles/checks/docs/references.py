"""References in a document that lead nowhere."""

import os
import re
from collections.abc import Collection, Iterator
from urllib.parse import unquote

from oracles.checks.docs.world import World
from oracles.core import globs
from oracles.core.finding import Finding, Severity
from oracles.core.place import Place
from oracles.memory import codes
from oracles.memory.document import Document, Role
from oracles.memory.outline import without_code_spans, without_comments
from oracles.system.git import Git

DEAD_PATH = "dead-path"

_URL = r"\b[a-z][a-z+]{1,10}://\S+"
_PATH = re.compile(
    rf"{_URL}|\[\[[^\]\n]{{1,200}}\]\]"
    r"|\]\(<?(?P<link>[^()<>#?:\n\"]{1,300}?)>?(?:[#?][^)\s]*)?(?: \"[^\"]*\")?\)"
    r"|`(?P<span>[^`\n:]{1,300})`"
    r"|(?<![\w/.*~$}-])(?P<word>[\w.-]{1,100}(?:/[\w.-]{0,100}){0,20})"
)
_WORD = re.compile(r"(?<![\w/.*~$}-])[\w.-]{1,100}(?:/[\w.-]{0,100}){0,20}")
_IS_HISTORY = re.compile(
    r"\b((was|were|been) (removed|deleted|renamed|replaced)|formerly|no longer exists?"
    r"|été (supprim|renomm|remplac)\w+|anciennement)\b",
    re.IGNORECASE,
)
_WIKILINK = re.compile(r"\[\[([^\[\]|#^\\\n]{1,200})(?:[|#^\\][^\[\]\n]{0,200})?\]\](?!\()")
_USUAL_FAMILIES = {"RG", "BR"}
_MOST_ASKED = 200


def dead(document: Document, world: World) -> list[Finding]:
    """A missing path is only a suspect, until `once_tracked` has confirmed it."""
    lines = without_comments("\n".join(document.prose)).split("\n")
    return [
        *_missing_paths(document, lines, world),
        *_links(document, lines, world),
        *_codes(document, lines, world),
        *_idle_globs(document, world),
    ]


def once_tracked(
    findings: list[Finding], git: Git | None, deleted: Collection[str]
) -> list[Finding]:
    """Drops the missing paths that never were in the project: examples, and files still to come."""
    asked = sorted({p for f in findings if f.rule == DEAD_PATH for p in f.identity.split("\0")})
    known = set(deleted)
    if asked and git and git.commit("HEAD"):
        log = ("log", "-z", "--format=", "--name-only", "--no-renames", "--diff-filter=AD", "--")
        for start in range(0, len(asked), _MOST_ASKED):
            names = (f":(literal){path}" for path in asked[start : start + _MOST_ASKED])
            known.update(git.fields(*log, *names))
    listing = "".join(f"\n{path.strip()}/" for path in known)
    return [
        each
        for each in findings
        if each.rule != DEAD_PATH or any(f"\n{p}/" in listing for p in each.identity.split("\0"))
    ]


def _missing_paths(document: Document, lines: list[str], world: World) -> Iterator[Finding]:
    folder = os.path.dirname(document.path)
    for at, line in enumerate(lines):
        if _IS_HISTORY.search(line):
            continue
        for name, column, is_link in _names(line):
            tries = (
                os.path.normpath(os.path.join(base, name.lstrip("/"))) for base in (folder, "")
            )
            places = [path for path in dict.fromkeys(tries) if not path.startswith(("..", "/"))]
            if not places or any(map(world.has, places)):
                continue
            if is_link or not world.has_one_ending_in(name.strip("/")):
                place = Place(at + 1, column + 1, at + 1, column + 1 + len(name))
                remedy = "Point to where it is now, or take the mention out."
                message, identity = f"`{name}` is gone", "\0".join(places)
                yield Finding(
                    "docs", DEAD_PATH, document.path, place, message, remedy, identity=identity
                )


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
    for at, line in enumerate(lines):
        for link in _WIKILINK.finditer(without_code_spans(line) if "[[" in line else ""):
            # Without a name next to its brackets, it is a shell's test.
            if not link[1].startswith(" ") and not world.has_note(link[1].strip()):
                place = Place(at + 1, link.start() + 1, at + 1, link.end() + 1)
                message, remedy = f"[[{link[1]}]] leads to no note", "Link to one that exists."
                yield Finding(
                    "docs", "dead-link", document.path, place, message, remedy, identity=link[1]
                )


def _codes(document: Document, lines: list[str], world: World) -> Iterator[Finding]:
    type_ = world.library.type_of(document)
    own = dict(codes.defined(document, type_)) if type_ else {}

    def finding(rule: str, code: str, at: int, message: str, remedy: str) -> Finding:
        place = Place.at(at + 1, lines[at].index(code) + 1)
        return Finding("docs", rule, document.path, place, message, remedy, identity=code)

    for code, at in own.items():
        if others := world.definitions.get(code, set()) - {document.path}:
            message = f"{code} is also the code of a rule in another spec"
            yield finding("duplicate-code", code, at, message, f"See {min(others)}.")
    cited = [(each[0], at) for at, line in enumerate(lines) for each in codes.CODE.finditer(line)]
    if cited := [(code, at) for code, at in cited if code not in own]:
        families = _USUAL_FAMILIES.union(map(codes.family, [*own, *world.definitions]))
        for code, at in cited:
            elsewhere = world.definitions.get(code, set()) - {document.path}
            is_example = re.search(r"(such as|e\.g\.|par exemple|ex\.|like)\W+" + code, lines[at])
            if codes.family(code) in families and not elsewhere and not is_example:
                message, remedy = f"No spec has a rule {code}", "Cite a rule that exists."
                yield finding("dead-code", code, at, message, remedy)


def _idle_globs(document: Document, world: World) -> Iterator[Finding]:
    # A nested `.claude` folder's rules are about the files beside that folder.
    base = document.path.rpartition(".claude/rules/")[0] if document.role is Role.RULE else ""
    for glob in document.paths:
        paths = [p.removeprefix(base) for p in world.files if p.startswith(base)] if base else None
        is_void = document.role is Role.RULE and glob.startswith("./")
        if is_void or not (glob.startswith("!") or globs.matches_any(paths or world.files, glob)):
            yield Finding(
                "docs",
                "idle-paths",
                document.path,
                Place.at(document.front.lines.get("paths", 1)),
                f"`paths` has `{glob}`, which matches no file",
                "Drop the `./`." if is_void else "Mend it, unless that code is still to come.",
                severity=Severity.ADVISE,
                identity=glob,
            )
