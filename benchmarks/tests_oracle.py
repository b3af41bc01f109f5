"""What the gate costs with the `tests` oracle on, against a real project's whole suite."""

import itertools
import os
import statistics
import sys
import time
from functools import partial

from benchmarks import timing
from benchmarks.ci_red import checkout
from benchmarks.ci_red.languages import PYTHON
from benchmarks.ci_red.projects import Project

ROUNDS = int(sys.argv[1]) if sys.argv[1:] else 5
PROJECT = Project(
    "boltons", "25.0.0", PYTHON, tools="pytest==8.4.2", ci=(), sources="boltons/*.py", tests=""
)
ARGS = ["--doctest-modules", "boltons", "tests"]
"""As in its `tox.ini`."""
LEAF, FOR_ALL_TESTS = "boltons/tableutils.py", "pyproject.toml"
SUITE = "the whole suite"


def measure(work):
    """Return the wall time of `work`, and the CPU time of this process and its children."""
    started, used = time.perf_counter(), sum(os.times()[:4])
    work()
    return time.perf_counter() - started, sum(os.times()[:4]) - used


def main():
    project, rounds = checkout.prepare(PROJECT), itertools.count()
    with project.machine() as box:
        box.personal(
            f'[oracle.tests]\nenabled = true\nsuites = [{{runner = "pytest", args = {ARGS}}}]\n'
        )

        def suite():
            project.reset()
            # As in CI, no bytecode of the project is there to reuse.
            command = (".venv/bin/python", "-m", "pytest", *ARGS)
            return measure(
                lambda: box.run(*command, env={"PYTHONDONTWRITEBYTECODE": "1"}, check=True)
            )

        def gate(path):
            project.reset()
            # Its hooks run in this process, so that their CPU time can be read.
            agent = box.agent()
            agent.write(path, f"{box.read(path)}\n# Round {next(rounds)}.\n")
            heard = []
            times = measure(lambda: heard.append(agent.send("Stop")))
            assert (heard[0].agent, heard[0].user) == ("", ""), heard
            return times

        contenders = {
            SUITE: suite,
            "the gate, one leaf module": partial(gate, LEAF),
            "the gate, every test": partial(gate, FOR_ALL_TESTS),
        }
        runs = [{name: run() for name, run in contenders.items()} for _ in range(1 + ROUNDS)][1:]

    print(timing.machine())
    print("\n| | wall | CPU | wall ÷ suite | CPU ÷ suite |\n|---|--:|--:|--:|--:|")
    medians = {
        name: [statistics.median(run[name][kind] for run in runs) for kind in (0, 1)]
        for name in contenders
    }
    suite_wall, suite_cpu = medians[SUITE]
    for name, (wall, cpu) in medians.items():
        ratios = f"{wall / suite_wall:.2f} | {cpu / suite_cpu:.2f}"
        print(f"| {name} | {wall:.1f} s | {cpu:.1f} s | {ratios} |")


if __name__ == "__main__":
    main()
