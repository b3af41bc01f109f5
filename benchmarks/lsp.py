"""Stale answers from the real language servers, and what the bridge adds to a server's own time."""

import itertools
import statistics
import time

from benchmarks import timing
from oracles.lsp.jsonrpc import Connection
from tests.sandbox import sandbox
from tests.servers import SAMPLES, errors

ROUNDS = 50
OTHER_FILES = 500


def count_stale(box, sample):
    """Breaks and fixes the file itself, then another file through the shell."""
    steps = [(sample.path, sample.bad, True), (sample.path, sample.good, False)] * ROUNDS
    if sample.breaking:
        other, text = sample.breaking
        steps += [(other, text, True), (other, sample.files[other], False)] * ROUNDS
    stale = 0
    for path, text, is_broken in steps:
        box.run("sh", "-c", f"cat > {path}", input=text)
        stale += bool(errors(box, sample.path)) != is_broken
    return stale, len(steps)


def added_milliseconds(box, sample):
    """An edit's two hooks with the server and without, less the time spent waiting for it."""
    for number in range(OTHER_FILES):
        box.put(f"other/{number // 20}/f{number}.{sample.path.split('.')[-1]}", "\n")
    box.commit({sample.path: sample.good})
    waited = []
    request = Connection.request

    def timed_request(*args):
        started = time.perf_counter()
        try:
            return request(*args)
        finally:
            waited.append(time.perf_counter() - started)

    agent, blanks = box.agent(), itertools.count(1)

    def edit(enabled):
        # The other oracles are off, since they would run while the server does.
        others = ("ruff", "rules", "pii", "secrets", "conflicts")
        off = [*others, *([] if enabled else ["lsp"])]
        keys = [f"oracle.{name}.enabled = false" for name in off]
        box.personal("\n".join([*keys, 'edit.format = "off"']))
        waited.clear()
        heard = agent.write(sample.path, sample.good + "\n" * next(blanks))
        assert (heard.agent, heard.user, bool(waited)) == ("", "", enabled), heard
        return heard.seconds - sum(waited)

    Connection.request = timed_request
    try:
        times = timing.interleaved({"on": lambda: edit(True), "off": lambda: edit(False)}, 30)
    finally:
        Connection.request = request
    return statistics.median(times["on"]) - statistics.median(times["off"])


def main():
    print(f"{timing.machine()}\n\n| Server | stale answers | the bridge adds |\n|---|--:|--:|")
    for name, sample in SAMPLES.items():
        with sandbox() as box:
            sample.set_up(box)
            stale, answers = count_stale(box, sample)
            print(f"| {name} | {stale} of {answers} | {added_milliseconds(box, sample):.1f} ms |")


if __name__ == "__main__":
    main()
