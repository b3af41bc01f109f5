"""Draws a project's cases: for each kind, one mistake that CI refuses or change that it accepts."""

import random
from dataclasses import dataclass

from benchmarks.ci_red import correct_changes, mistakes, truth
from benchmarks.ci_red.sources import Sources

_DRAWS = 2
"""A kind is left out of a project when CI disagrees with this many of its edits."""


@dataclass(frozen=True)
class Case:
    kind: str
    edits: dict[str, str | None]
    red_command: str | None


def draw(checkout, seed):
    truth.require_green(checkout)
    sources = Sources(checkout.project, checkout.texts())
    for mutator in (*mistakes.MUTATORS, *correct_changes.MUTATORS):
        candidates = list(mutator(sources))
        random.Random(f"{seed} {mutator.__name__}").shuffle(candidates)
        for edits in candidates[:_DRAWS]:
            command = truth.red_command(checkout, edits)
            if bool(command) == (mutator in mistakes.MUTATORS):
                yield Case(mutator.__name__, edits, command)
                break
