"""What an Edit takes in the real Claude Code, with our hooks and without."""

import time
from itertools import pairwise

from benchmarks import scene, timing
from tests.e2e import client
from tests.sandbox import sandbox

SESSIONS = 6
EDITS = 25
WARM_UP = 5
THINKING_SECONDS = 0.1


class TimedModel(client.Model):
    def __init__(self, steps):
        super().__init__(steps)
        self.moments = []
        """When each request came, and when it was answered."""

    def answer(self, request):
        asked = time.perf_counter()
        step = super().answer(request)
        time.sleep(THINKING_SECONDS)
        if request.get("tools"):
            self.moments.append((asked, time.perf_counter()))
        return step


def session(box, first):
    """Milliseconds from each answer of the model to the client's next request."""
    rounds = range(first, first + EDITS)
    file = box.root / "lexer.py"
    model = TimedModel(client.edit(file, f"ROUND = {n}", f"ROUND = {n + 1}") for n in rounds)
    with client.serving(model) as env:
        box.run(client.CLAUDE, *client.HEADLESS, *client.PERMISSIONS, env=env, check=True)
    assert box.read("lexer.py").endswith(f"ROUND = {first + EDITS}\n")
    gaps = [(asked - answered) * 1000 for (_, answered), (asked, _) in pairwise(model.moments)]
    return gaps[WARM_UP:EDITS]


def main():
    with sandbox() as bare, sandbox() as hooked:
        boxes = {"without hooks": bare, "with our hooks": hooked}
        for box in boxes.values():
            scene.python_project(box)
        hooked.oracles("install", check=True)
        hooked.oracles("daemon", "start", check=True)
        times = {name: [] for name in boxes}
        for number in range(SESSIONS):
            for name, box in boxes.items():
                times[name] += session(box, number * EDITS)
        print(timing.machine())
        timing.table(times, "without hooks")


if __name__ == "__main__":
    main()
