"""Decides which candidates are reported, and which of those block."""

from oracles.leaks.file_kinds import is_machine_written, is_sample
from oracles.leaks.leak import Leak
from oracles.leaks.pii import author_emails, candidates, labels, presidio
from oracles.leaks.pii.candidate import Candidate, Kind


def find(text: str, path: str) -> list[Leak]:
    """Find the personal data in a file, in order. Load presidio only if there is a candidate."""
    text = candidates.blank_escapes(text)
    may_block = not is_sample(path)
    leaks: list[Leak] = []
    # Of overlapping readings the longest wins: an IBAN's digits may pass for a card.
    for candidate in sorted(_candidates(text, path), key=lambda hit: (hit.start, -hit.end)):
        kind, start, end = candidate.kind, candidate.start, candidate.end
        overlaps = leaks and start < leaks[-1].end
        if not overlaps and presidio.confirms(kind, text[start:end]):
            blocks = (
                may_block and candidate.blocks and not labels.is_explained_away(candidate, text)
            )
            leaks.append(Leak(kind.rule, kind.wording, start, end, blocks))
    return leaks


def needs_presidio(text: str, path: str) -> bool:
    """Check whether `find` would have to load presidio for this file."""
    return bool(_candidates(candidates.blank_escapes(text), path))


def _candidates(text: str, path: str) -> list[Candidate]:
    if is_machine_written(path, text):
        return []
    return [found for found in candidates.candidates(text) if _fits_context(found, text, path)]


def _fits_context(candidate: Candidate, text: str, path: str) -> bool:
    if candidate.kind is Kind.EMAIL:
        if author_emails.is_credits_file(path) or author_emails.is_signature(text, candidate.start):
            return False
        return not candidate.needs_label or labels.names_a_person(candidate, text)
    return not candidate.needs_label or labels.is_labelled(candidate, text, path)
