"""Finds new problems in the structure, size and references of documents."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from oracles.checks.context import RunContext
from oracles.checks.docs import links
from oracles.checks.docs.link_index import LinkIndex, defined_codes, link_names, steering_document
from oracles.config.settings import DocsSettings
from oracles.core.change import Change, Source, undone
from oracles.core.finding import Finding, Severity, Tempo
from oracles.core.new_findings import new_findings, new_in_tree
from oracles.core.span import Span
from oracles.documents import covered_files, validate
from oracles.documents.collection import Library
from oracles.documents.document import (
    GUIDE_FILES,
    MODULE_FILE,
    Document,
    Role,
    is_markdown,
    role_of,
)
from oracles.documents.validate import Flaw

_CRITICAL = re.compile(r"\b(?:CRITICAL|CRITIQUE)\b")
_BUDGETS = {
    Role.AGENT: ("agent_lines", "Move what it knows into notes that name it in `agents:`."),
    Role.INSTRUCTIONS: ("claude_md_lines", "Move what concerns some files into a rule or a spec."),
    Role.RULE: ("rule_lines", "Split it by `paths`, or turn what can be checked into a check."),
}


def check_edits(changes: Sequence[Change], context: RunContext) -> list[Finding]:
    """Lint only the changed documents, checking every version against the current project."""
    index = LinkIndex(context.library)
    sides = (side for change in changes for side in (change.after, change.before, change.first))
    found = {side: _lint(side, index) for side in dict.fromkeys(sides) if side}
    return _confirm(new_findings(changes, found), changes, index)


def check_project(changes: Sequence[Change], context: RunContext) -> list[Finding]:
    """Lint all documents, since a change to one file can break a reference in another."""
    library = context.library
    earlier = undone(changes)
    before, after = LinkIndex(library, earlier), LinkIndex(library)
    missing = list(_undocumented(changes, before, after))

    pairs = [change for change in changes if is_markdown(change.path)]
    if any(_removed_paths(changes)) or any(_removes_a_name(pair, library) for pair in pairs):
        pairs += [Change.between(doc, doc) for doc in after.documents if doc.path not in earlier]
    new = {pair.after: _lint(pair.after, after) for pair in pairs if pair.after}
    flagged = (pair.before for pair in pairs if pair.after is None or new[pair.after])
    old = {source: _lint(source, before) for source in flagged if source}
    confirmed = _confirm(new_in_tree(pairs, old, new), changes, after)
    return missing + [_blocking_if_broken(finding, before) for finding in confirmed]


def _blocking_if_broken(finding: Finding, before: LinkIndex) -> Finding:
    """Block on a link whose note was there before the changes."""
    # Instructions show what a wikilink looks like more often than they follow one.
    is_link = finding.rule == links.DEAD_LINK and role_of(finding.path) in (None, Role.MODULE)
    if is_link and before.has_note(finding.identity.strip()):
        return replace(finding, severity=Severity.BLOCK, remedy="Link to where it is now.")
    return finding


def _removes_a_name(change: Change, library: Library) -> bool:
    """Return whether the change drops a code, title or alias that other documents may use."""

    def names(side: Source | None) -> set[str]:
        document = steering_document(side, library)
        return {*defined_codes(document, library), *link_names(document)} if document else set()

    had = names(change.before)
    return bool(had and had - names(change.after))


def _lint(source: Source, index: LinkIndex) -> list[Finding]:
    """Return every problem in one version of a document."""
    library = index.library
    document = steering_document(source, library)
    if document is None:
        return []

    def finding(flaw: Flaw, severity: Severity) -> Finding:
        span = Span.at(flaw.line)
        return Finding("docs", flaw.rule, source.path, span, flaw.message, flaw.remedy, severity)

    advice = list(_size_flaws(document, library.settings.docs))
    if document.has_expired and not document.is_withdrawn:
        line = document.front.lines.get("expires", 1)
        message = f"It expired on {document.front.text('expires')[:40]}"
        advice.append(Flaw("expired", line, message, "Check it, and move the date."))
    return [
        *(finding(f, Severity.BLOCK) for f in validate.flaws(document, library.type_of(document))),
        *(finding(f, Severity.ADVISE) for f in advice),
        *links.find_suspects(document, index),
    ]


def _confirm(new: list[Finding], changes: Sequence[Change], index: LinkIndex) -> list[Finding]:
    changed = {change.path for change in changes}
    return [
        finding if finding.path in changed else replace(finding, min_tempo=Tempo.STOP)
        for finding in links.confirm(new, index, list(_removed_paths(changes)))
        # If two specs share a code, blame only the one that changed.
        if finding.path in changed or finding.rule != links.DUPLICATE_CODE
    ]


def _removed_paths(changes: Sequence[Change]) -> Iterator[str]:
    for change in changes:
        if change.before and (change.after is None or change.after.path != change.before.path):
            yield change.before.path


def _undocumented(
    changes: Sequence[Change], before: LinkIndex, after: LinkIndex
) -> Iterator[Finding]:
    if not after.modules:
        return

    def module(side: Source | None) -> str:
        return (side and covered_files.module_of(side.path, after.library)) or ""

    def has_guide(folder: str, index: LinkIndex) -> bool:
        return any(index.has(f"{folder}/{name}") for name in GUIDE_FILES)

    moves = {(module(change.before), module(change.after)) for change in changes}
    renamed = {new: old for old, new in sorted(moves) if old and old not in after.modules}
    for folder in sorted(after.modules & set().union(*moves)):
        was = folder if folder in before.modules else renamed.get(folder, "")
        is_old_debt = was in before.modules and not has_guide(was, before)
        if not has_guide(folder, after) and not is_old_debt:
            yield Finding(
                "docs",
                "missing-agent-md",
                f"{folder}/{MODULE_FILE}",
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
        limit, length = getattr(settings, key), len(document.text.rstrip("\n").split("\n"))
        if length > limit:
            yield Flaw("too-long", 1, f"It has {length} lines, and `{key}` allows {limit}", remedy)
    count = sum(bool(_CRITICAL.search(line)) for line in document.prose)
    if count > settings.critical:
        message = f"{count} instructions are CRITICAL, and `critical` allows {settings.critical}"
        yield Flaw("too-many-critical", 1, message, "Keep the word for the few that are.")
