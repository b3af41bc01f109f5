"""What the gate costs when nothing has changed, and what it adds to its slowest tool."""

import itertools
import json
import shutil

from benchmarks import timing
from tests.sandbox import BIN, CHECKOUT, sandbox

IDLE_ROUNDS = 60
CLEAN_ROUNDS = 15

# Without its cache, so that every round is the same work.
SLOWEST_TOOL = [
    str(BIN / "mypy"),
    "--cache-dir=/dev/null",
    "--follow-imports=silent",
    "oracles/core",
]


def main():
    with sandbox() as box:
        shutil.copytree(CHECKOUT / "oracles", box.root / "oracles")
        box.personal(f"[oracle.types]\ncommand = {json.dumps(SLOWEST_TOOL)}")
        box.commit({".gitignore": "__pycache__\n", "ruff.toml": "line-length = 100\n[format]\n"})
        box.oracles("daemon", "start", check=True)
        agent, rounds = box.hooked_agent(), itertools.count()
        print(timing.machine())

        def stop():
            heard = agent.send("Stop")
            assert (heard.agent, heard.user) == ("", ""), heard
            return heard.seconds

        def stop_after_edits():
            note = f'"""Round {next(rounds)}. '
            for name in ("change", "diff", "finding"):
                agent.edit(f"oracles/core/{name}.py", '"""', note)
            return stop()

        def tool_alone():
            return timing.timed(lambda: box.run(*SLOWEST_TOOL, check=True))

        clean = {"a clean gate": stop_after_edits, "its slowest tool": tool_alone}
        timing.table(timing.interleaved(clean, CLEAN_ROUNDS, warm_up=1), "its slowest tool")
        idle = {"Stop, nothing changed": stop, "a bare Python start": timing.bare_python(box)}
        timing.table(timing.interleaved(idle, IDLE_ROUNDS), "a bare Python start")


if __name__ == "__main__":
    main()
