"""Scores on the tests' generators, with seeds that the tests do not use."""

from benchmarks.leaks.finders import FINDERS
from tests.leaks.logs import samples as log_calls
from tests.leaks.pii import samples as personal_data
from tests.leaks.secrets import samples as secrets

SEEDS = range(100, 110)
GENERATORS = {
    "secrets": (secrets.planted, secrets.hard_negatives),
    "personal data": (personal_data.positives, personal_data.hard_negatives),
    "log calls": (log_calls.positives, log_calls.hard_negatives),
}


def main():
    print("\n| | planted | reported | blocking | hard negatives | blocking |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, generators in GENERATORS.items():
        planted, negatives = (
            [FINDERS[name](sample.text, sample.path) for seed in SEEDS for sample in generate(seed)]
            for generate in generators
        )
        reported = sum(map(bool, planted)) / len(planted)
        print(
            f"| {name} | {len(planted):,} | {reported:.1%} | {_blocking(planted):.1%} "
            f"| {len(negatives):,} | {_blocking(negatives):.2%} |"
        )


def _blocking(results):
    return sum(any(leak.blocks for leak in leaks) for leaks in results) / len(results)
