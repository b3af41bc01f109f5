"""What is newly wrong in the documents: their shape, their size and their references."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from oracles.checks.context import RunContext
from oracles.checks.docs import links
from oracles.checks.docs.link_index import World, codes_of, names_of
from oracles.config.settings import DocsSettings
from oracles.core.change import Change, Source
from oracles.core.finding import Finding, Severity, Tempo
from oracles.core.new_findings import new_findings, new_in_tree
from oracles.core.span import Span
from oracles.documents import covered_files, validate
from oracles.documents.collection import Library
from oracles.documents.document import MODULE_FILE, Document, Role, as_document, is_markdown
from oracles.documents.validate import Flaw

_SHOUTED = re.compile(r"\b(?:CRITICAL|CRITIQUE)\b")
_BUDGETS = {
    Role.AGENT: ("agent_lines", "Move what it knows into notes that name it in `agents:`."),
    Role.INSTRUCTIONS: ("claude_md_lines", "Move what concerns some files into a rule or a spec."),
    Role.RULE: ("rule_lines", "Split it by `paths`, or turn what can be checked into a check."),
}


def steering(source: Source | None, library: Library) -> Document | None:
    """The source as a document, if it is one that steers the agent."""
    document = as_document(source)
    return document if document and library.steers(document) else None


def of_edits(changes: Sequence[Change], context: RunContext) -> list[Finding]:
    """Only in the changed documents, each version of which is held against today's project."""
    today = World(context.library)
    sides = dict.fromkeys(
        side for each in changes for side in (each.after, each.before, each.first)
    )
    found = {side: _survey(side, today) for side in sides if side}
    return _confirmed(new_findings(changes, found), changes, today)


def of_project(changes: Sequence[Change], context: RunContext) -> list[Finding]:
    """In all the documents, since a change to one file can break a reference in another."""
    earlier: dict[str, Source | None] = {each.path: None for each in changes}
    earlier |= {each.before.path: each.before for each in changes if each.before}
    before, after = World(context.library, earlier), World(context.library)
    unguided = list(_unguided_modules(changes, before, after))

    pairs = [each for each in changes if is_markdown(each.path)]
    if any(_gone(changes)) or any(_takes_a_name_away(each, context.library) for each in pairs):
        others = (each for each in after.documents if each.path not in earlier)
        pairs += [Change.between(each, each) for each in others]
    now = {each.after: _survey(each.after, after) for each in pairs if each.after}
    flagged = (each.before for each in pairs if each.after is None or now[each.after])
    then = {source: _survey(source, before) for source in flagged if source}
    return unguided + _confirmed(new_in_tree(pairs, then, now), changes, after)


def _takes_a_name_away(change: Change, library: Library) -> bool:
    """Whether it drops a code, a title or an alias, which another document may use."""

    def names(side: Source | None) -> set[str]:
        document = steering(side, library)
        return {*codes_of(document, library), *names_of(document)} if document else set()

    had = names(change.before)
    return bool(had and had - names(change.after))


def _survey(source: Source, world: World) -> list[Finding]:
    """All that is wrong in one version of a document, old or new."""
    library = world.library
    document = steering(source, library)
    if document is None:
        return []

    def finding(flaw: validate.Flaw, severity: Severity) -> Finding:
        place = Span.at(flaw.line)
        return Finding("docs", flaw.rule, source.path, place, flaw.message, flaw.remedy, severity)

    advice = list(_size_flaws(document, library.settings.docs))
    if document.has_expired:
        line, message = document.front.lines.get("expires", 1), f"It expired on {document.expires}"
        advice.append(validate.Flaw("expired", line, message, "Check it, and move the date."))
    return [
        *(finding(f, Severity.BLOCK) for f in validate.flaws(document, library.type_of(document))),
        *(finding(f, Severity.ADVISE) for f in advice),
        *links.dead(document, world),
    ]


def _confirmed(new: list[Finding], changes: Sequence[Change], world: World) -> list[Finding]:
    changed = {each.path for each in changes}
    return [
        each if each.path in changed else replace(each, min_tempo=Tempo.STOP)
        for each in links.confirmed(new, world, list(_gone(changes)))
        # Of two specs with one code, the one that was left alone is not at fault.
        if each.path in changed or each.rule != links.DUPLICATE_CODE
    ]


def _gone(changes: Sequence[Change]) -> Iterator[str]:
    for change in changes:
        if change.before and (change.after is None or change.after.path != change.before.path):
            yield change.before.path


def _unguided_modules(changes: Sequence[Change], before: World, after: World) -> Iterator[Finding]:
    if not after.modules:
        return

    def module(side: Source | None) -> str:
        return (side and covered_files.module_of(side.path, after.library)) or ""

    moves = {(module(each.before), module(each.after)) for each in changes}
    renamed = {new: old for old, new in sorted(moves) if old and old not in after.modules}
    for folder in sorted(after.modules & {each for move in moves for each in move}):
        guide = f"{folder}/{MODULE_FILE}"
        was = folder if folder in before.modules else renamed.get(folder, "")
        is_old_debt = was in before.modules and not before.has(f"{was}/{MODULE_FILE}")
        if not after.has(guide) and not is_old_debt:
            yield Finding(
                "docs",
                "missing-agent-md",
                guide,
                Span.at(1),
                f"The module {folder} has no {MODULE_FILE}",
                f"Write one; `oracles memory new module {folder}` starts it.",
                min_tempo=Tempo.STOP,
            )


def _size_flaws(document: Document, settings: DocsSettings) -> Iterator[Flaw]:
    if document.role is None:
        return
    if document.role in _BUDGETS:
        key, remedy = _BUDGETS[document.role]
        most, length = getattr(settings, key), len(document.text.rstrip("\n").split("\n"))
        if length > most:
            yield Flaw("too-long", 1, f"It has {length} lines, and `{key}` allows {most}", remedy)
    count = sum(bool(_SHOUTED.search(line)) for line in document.prose)
    if count > settings.critical:
        message = f"{count} instructions are CRITICAL, and `critical` allows {settings.critical}"
        yield Flaw("too-many-critical", 1, message, "Keep the word for the few that are.")
