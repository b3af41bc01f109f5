"""Prepares a transcript's text for a reader. Every such text that is printed comes through here."""

from functools import lru_cache

from oracles.core.phrases import shortened
from oracles.leaks.mask import mask
from oracles.report.lines import one_line

_CONTEXT = 8000
"""How much is read beyond the part that is shown, since half a secret is not recognised."""


def safe(text: str, most: int = 300) -> str:
    """Mask the text, escape it into one line, and only then shorten it."""
    text = text.strip()
    return _safe(text[: most + _CONTEXT], most, is_cut=len(text) > most + _CONTEXT)


def last_line(output: str) -> str:
    """Return the last line of a command's output, which usually says why it failed."""
    output = output.rstrip()
    start = output.rfind("\n") + 1
    masked = mask(output[max(0, start - _CONTEXT) : start + 2 * _CONTEXT])
    return safe(masked.rpartition("\n")[2])


@lru_cache(maxsize=1024)
def _safe(text: str, most: int, *, is_cut: bool) -> str:
    words = mask(text).split()
    if is_cut:
        # Masks and runs of spaces shrink, which could bring the cut into view.
        words[-1] = "…" if len(words) > 1 else words[0]
    return shortened(one_line(" ".join(words)[: most + 1]), most)
