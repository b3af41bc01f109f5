"""The start of a session as the vault grows, and an edit of a note as one line grows."""

import time

from benchmarks import scene, timing
from oracles.system.files import CLOCK_SECONDS
from tests.sample_documents import decision
from tests.sandbox import sandbox

ROUNDS = 10
NOTES = 500
LINE_CHARS = 50_000
NOTE = """\
---
type: note
kind: decision
created: '2026-01-01T10:00:00.000+00:00'
session: earlier
---

Number {}: amounts are in cents, as agreed with the finance team.
"""


def starting(box, notes):
    box.oracles("memory", "init", check=True)
    for number in range(notes):
        box.put(f".oracles/memory/notes/2026-01-01-amounts-{number:06x}.md", NOTE.format(number))
    box.commit()
    box.oracles("daemon", "start", check=True)
    time.sleep(CLOCK_SECONDS)

    def start():
        heard = scene.our_hook(box).send("SessionStart", source="startup")
        assert "amounts are in cents" in heard.agent, heard
        return heard.seconds

    start()
    return start


def editing(box, chars):
    line = "See [this](a.md) and `that`, " * (chars // 29)
    box.commit({"a.md": "# A\n", "long.md": decision(choice=line) + "\nROUND = 0\n"})
    return scene.editing(scene.our_hook(box), "long.md")


def main():
    print(timing.machine())
    with sandbox() as small, sandbox() as large:
        sizes = {small: 1, large: 10}
        starts = {f"start, {n * NOTES:,} notes": starting(b, n * NOTES) for b, n in sizes.items()}
        timing.table(timing.interleaved(starts, ROUNDS), next(iter(starts)))
        edits = {
            f"edit, a line of {n * LINE_CHARS:,} characters": editing(box, n * LINE_CHARS)
            for box, n in sizes.items()
        }
        timing.table(timing.interleaved(edits, ROUNDS), next(iter(edits)))


if __name__ == "__main__":
    main()
