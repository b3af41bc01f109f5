"""Which candidates are reported, and which of those block."""

from oracles.leaks.file_kinds import is_machine_written, is_sample
from oracles.leaks.leak import Leak
from oracles.leaks.pii import author_emails, candidates, labels, presidio
from oracles.leaks.pii.candidate import Candidate, Kind


def find(text: str, path: str) -> list[Leak]:
    """The personal data in a file, in order. Loads presidio only if there is a candidate."""
    text = candidates.plain(text)
    confirmed = [
        candidate
        for candidate in _candidates(text, path)
        if presidio.confirms(candidate.kind, text[candidate.start : candidate.end])
    ]
    may_block = not is_sample(path)
    return [
        Leak(
            found.kind.rule,
            found.kind.wording,
            found.start,
            found.end,
            blocks=may_block and found.blocks and not labels.is_explained_away(found, text),
        )
        for found in candidates.without_overlaps(confirmed)
    ]


def needs_presidio(text: str, path: str) -> bool:
    """Whether `find` would have to load presidio for this file."""
    return bool(_candidates(candidates.plain(text), path))


def _candidates(text: str, path: str) -> list[Candidate]:
    if is_machine_written(path, text):
        return []
    return [found for found in candidates.candidates(text) if _fits_its_place(found, text, path)]


def _fits_its_place(candidate: Candidate, text: str, path: str) -> bool:
    if candidate.kind is Kind.EMAIL:
        if author_emails.signs_work(path) or author_emails.is_signature(text, candidate.start):
            return False
        return not candidate.needs_label or labels.names_a_person(candidate, text)
    return not candidate.needs_label or labels.is_labelled(candidate, text, path)
