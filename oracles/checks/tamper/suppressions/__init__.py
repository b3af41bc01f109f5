"""New suppressions and newly skipped tests."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from oracles.checks.tamper.suppressions import by_language, parse, quick_scan
from oracles.checks.tamper.suppressions.parse import Mark
from oracles.checks.tamper.suppressions.patterns import BLANKET, GRAVE, Need, Skip
from oracles.core import notebook
from oracles.core.change import Change, Source, text_of
from oracles.core.finding import Finding, Severity, Tempo
from oracles.core.new_findings import new_findings, new_in_tree
from oracles.core.span import Span

_EVERYTHING = "*"
_LONGEST_QUOTE = 90
_SCRIPT = r"(?s)<script\b[^>]*>(.*?)(?:</script>|\Z)|\A---\n(.*?)\n---"

_Atoms = dict[Finding, Mark]
"""One finding for each code that a mark names, so that a code added to an old mark is new.

Its rule is the mark's family and its identity is the code. It has no message to pair off by."""


def applies(path: str) -> bool:
    return by_language.of(path) is not None


def find(changes: Sequence[Change]) -> Iterator[Finding]:
    looks = [(change, _glance(change)) for change in changes]
    if not any(gained for _, (gained, _) in looks):
        return
    changes = [change for change, look in looks if any(look)]
    sides = {side for each in changes for side in (each.before, each.after, each.first) if side}
    atoms = {side: _atoms(side) for side in sides}

    new = set(new_findings(changes, {side: list(found) for side, found in atoms.items()}))
    new -= _narrowed(changes, atoms, new)
    for after in filter(None, (change.after for change in changes)):
        by_mark: defaultdict[Mark, list[Finding]] = defaultdict(list)
        for atom, mark in atoms[after].items():
            if atom in new:
                by_mark[mark].append(atom)
        yield from (_finding(mark, found) for mark, found in by_mark.items())


def _glance(change: Change) -> tuple[bool, bool]:
    before, after = text_of(change.before) or "", text_of(change.after) or ""
    language = by_language.of(change.path, after or before)
    return quick_scan.differences(before, after, language.hints) if language else (False, False)


def _atoms(source: Source) -> _Atoms:
    language = by_language.of(source.path, source.text)
    if language is None:
        return {}
    cells = notebook.Notebook(source) if source.suffix == notebook.SUFFIX else None
    text = cells.script if cells else source.text
    if source.suffix in by_language.COMPONENTS:
        text = _scripts(text)
    lines = text.split("\n")

    atoms = {}
    for mark in parse.marks(text, language):
        # A mark has only moved if the code that it silences moved with it.
        last = min(mark.line + mark.stands_alone, len(lines))
        place = Span(mark.line, 1, last, len(lines[last - 1]) + 1)
        for code in mark.codes or [_EVERYTHING]:
            code = _EVERYTHING if code.lower() in BLANKET else code
            atom = Finding("tamper", mark.form.family, source.path, place, "", identity=code)
            if cells:
                atom = replace(atom, span=cells.from_script(atom).span)
            atoms[atom] = replace(mark, column=atom.span.column) if cells else mark
    return atoms


def _scripts(component: str) -> str:
    """The text with all but its scripts blanked, so that no place moves."""
    kept = list(re.sub(r"[^\n]", " ", component))
    for match in re.finditer(_SCRIPT, component):
        start, end = match.span(match.lastindex or 0)
        kept[start:end] = component[start:end]
    return "".join(kept)


def _narrowed(
    changes: Sequence[Change], atoms: Mapping[Source, _Atoms], new: set[Finding]
) -> set[Finding]:
    """Those of `new` that name codes where a blanket mark stood."""

    def widened(atom: Finding) -> Finding:
        return replace(atom, identity=_EVERYTHING)

    blankets = {side: [a for a in found if a == widened(a)] for side, found in atoms.items()}
    now = {
        side: list(dict.fromkeys([*blankets[side], *(widened(a) for a in found if a in new)]))
        for side, found in atoms.items()
    }
    unexplained = set(new_in_tree(changes, blankets, now))
    return {atom for atom in new if atom != widened(atom) and widened(atom) not in unexplained}


def _finding(mark: Mark, atoms: list[Finding]) -> Finding:
    codes = [atom.identity for atom in atoms]
    is_skip = isinstance(mark.form, Skip)
    grave = any(code.lower().rpartition("/")[2] in GRAVE for code in codes)
    need = mark.form.need
    blocks = not mark.reason and (
        need is Need.ALWAYS or (need is Need.IF_BROAD and (grave or _EVERYTHING in codes))
    )
    fix = "Make the test pass" if is_skip else "Fix what it hides"
    if need is Need.IF_BROAD and not grave and "<codes>" in mark.form.pattern:
        fix += ", or name the one code to silence"
    said = f": {_clipped(mark.reason)}" if mark.reason else " without a reason" * blocks
    return Finding(
        "tamper",
        "skipped-test" if is_skip else "suppression",
        atoms[0].path,
        Span.at(atoms[0].span.line, mark.column),
        f"New `{_clipped(mark.spelling)}`{said}",
        remedy=f"{fix}. If it must stay, give the reason {mark.form.how}." if blocks else "",
        severity=Severity.BLOCK if blocks else Severity.ADVISE,
        min_tempo=Tempo.EDIT if blocks else Tempo.STOP,
        identity=" ".join([mark.form.family, *sorted(codes)]),
        notify_user=True,
    )


def _clipped(text: str) -> str:
    """Cut between words: a part of a secret might no longer be known for one, and masked."""
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE].rpartition(" ")[0] + "…"
