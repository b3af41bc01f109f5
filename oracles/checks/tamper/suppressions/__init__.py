"""Finds new suppressions and newly skipped tests."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from oracles.checks.tamper.suppressions import by_language, parse, quick_scan
from oracles.checks.tamper.suppressions.by_language import SERIOUS, Need, Skip
from oracles.checks.tamper.suppressions.parse import Suppression
from oracles.core import languages, notebook
from oracles.core.change import Change, Source, text_of
from oracles.core.finding import Finding, Habit, Severity, Tempo
from oracles.core.new_findings import new_findings, new_in_tree
from oracles.core.span import Span

_EVERYTHING = "*"
_MAX_QUOTE = 90
_SCRIPT = r"(?s)<script\b[^>]*>(.*?)(?:</script>|\Z)|\A---\n(.*?)\n---"

_Atoms = dict[Finding, Suppression]
"""One finding per suppressed code, so that a code added to an old suppression counts as new.

Its rule is the suppression's family and its identity is the code. It has no message to match by.
"""


def applies(path: str) -> bool:
    return by_language.of(path) is not None


def find(changes: Sequence[Change]) -> Iterator[Finding]:
    scans = [(change, *_quick_scan(change)) for change in changes]
    if not any(gained for _, gained, _ in scans):
        return
    changes = [change for change, gained, lost in scans if gained or lost]
    sides = {side for change in changes for side in (change.before, change.after, change.first)}
    atoms = {side: _atoms(side) for side in sides if side}

    new = set(new_findings(changes, {side: list(found) for side, found in atoms.items()}))
    new -= _narrowed(changes, atoms, new)
    for after in filter(None, (change.after for change in changes)):
        grouped: defaultdict[Suppression, list[Finding]] = defaultdict(list)
        for atom, suppression in atoms[after].items():
            if atom in new:
                grouped[suppression].append(atom)
        yield from (_finding(suppression, found) for suppression, found in grouped.items())


def _quick_scan(change: Change) -> tuple[bool, bool]:
    before, after = text_of(change.before) or "", text_of(change.after) or ""
    language = by_language.of(change.path, after or before)
    return quick_scan.differences(before, after, language.hints) if language else (False, False)


def _atoms(source: Source) -> _Atoms:
    language = by_language.of(source.path, source.text)
    if language is None:
        return {}
    cells = notebook.Notebook(source) if source.suffix == notebook.SUFFIX else None
    text = cells.script if cells else source.text
    if source.suffix in languages.COMPONENTS:
        text = _scripts(text)
    lines = text.split("\n")

    atoms = {}
    for suppression in parse.find_all(text, language):
        # A suppression has only moved if the code that it silences moved with it.
        last = min(suppression.line + suppression.stands_alone, len(lines))
        span = Span(suppression.line, 1, last, len(lines[last - 1]) + 1)
        for code in suppression.codes or [_EVERYTHING]:
            code = _EVERYTHING if code.lower() in suppression.form.blanket else code
            atom = Finding("tamper", suppression.form.family, source.path, span, "", identity=code)
            if cells:
                atom = replace(atom, span=cells.from_script(atom).span)
            atoms[atom] = replace(suppression, column=atom.span.column) if cells else suppression
    return atoms


def _scripts(component: str) -> str:
    """Blank out everything but the scripts, keeping every position the same."""
    kept = list(re.sub(r"[^\n]", " ", component))
    for match in re.finditer(_SCRIPT, component):
        start, end = match.span(match.lastindex or 0)
        kept[start:end] = component[start:end]
    return "".join(kept)


def _narrowed(
    changes: Sequence[Change], atoms: Mapping[Source, _Atoms], new: set[Finding]
) -> set[Finding]:
    """Return the atoms in `new` that only replace a blanket suppression with specific codes."""

    def widened(atom: Finding) -> Finding:
        return replace(atom, identity=_EVERYTHING)

    blankets = {side: [a for a in found if a == widened(a)] for side, found in atoms.items()}
    now = {
        side: list(dict.fromkeys([*blankets[side], *(widened(a) for a in found if a in new)]))
        for side, found in atoms.items()
    }
    still_new = set(new_in_tree(changes, blankets, now))
    return {atom for atom in new if atom != widened(atom) and widened(atom) not in still_new}


def _finding(suppression: Suppression, atoms: list[Finding]) -> Finding:
    codes = [atom.identity for atom in atoms]
    is_skip = isinstance(suppression.form, Skip)
    serious = any(code.lower().rpartition("/")[2] in SERIOUS for code in codes)
    form = suppression.form
    is_broad = serious or _EVERYTHING in codes
    needs_reason = form.need is Need.ALWAYS or (form.need is Need.IF_BROAD and is_broad)
    blocks = needs_reason and not suppression.reason
    fix = "Make the test pass" if is_skip else "Fix what it hides"
    if form.need is Need.IF_BROAD and not serious and "<codes>" in form.pattern:
        fix += ", or name the one code to silence"
    message = f"New `{_clip(suppression.spelling)}`"
    if suppression.reason:
        message += f": {_clip(suppression.reason)}"
    elif blocks:
        message += " without a reason"
    identity = " ".join([form.family, *sorted(codes)])
    files = by_language.files_like(atoms[0].path)
    pattern = form.spellings or re.sub(r"[][.*+?(){}|^$\\]", r"\\\g<0>", suppression.spelling)
    return Finding(
        "tamper",
        "skipped-test" if is_skip else "suppression",
        atoms[0].path,
        Span.at(atoms[0].span.line, suppression.column),
        message,
        remedy=f"{fix}. If it must stay, give the reason {form.reason_hint}." if blocks else "",
        severity=Severity.BLOCK if blocks else Severity.ADVISE,
        min_tempo=Tempo.EDIT if blocks else Tempo.STOP,
        identity=identity,
        notify_user=True,
        habit=Habit.usual(identity, files, pattern) if blocks else None,
    )


def _clip(text: str) -> str:
    """Shorten between words, because part of a secret would no longer be masked."""
    return text if len(text) <= _MAX_QUOTE else text[:_MAX_QUOTE].rpartition(" ")[0] + "…"
