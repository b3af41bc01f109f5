"""A clean edit of a real file with old findings, beside prek used as a hook."""

import itertools
import json
import os
import shlex
import shutil
import sys
from collections import defaultdict
from pathlib import Path

from benchmarks import timing
from oracles.daemon.messages import Reply
from oracles.host.stand_in import StandIn
from tests.sandbox import BIN, CHECKOUT, sandbox

ROUNDS = 60
COLD_ROUNDS = 15

PREK_HOOK = 'prek run --files "$(jq -r .tool_input.file_path)"'
PREK_COMMANDS = ("ruff check", "ruff format --check", "ast-grep scan")

UNSKIPPABLE_RULE = """\
id: no-empty-class
language: python
severity: error
rule: {kind: class_definition, not: {has: {kind: function_definition, stopBy: end}}}
"""
"""It spells out no word, so ast-grep has to run on every edit."""


def prepare(box):
    """The standard library's `shlex.py`, formatted, under a config that it has debt against."""
    del box.env["ORACLES_BUDGET_MS"]
    box.env["PATH"] = os.pathsep.join([str(BIN), box.env["PATH"]])
    hooks = [
        {"id": f"h{n}", "name": entry, "entry": entry, "language": "system", "types": ["python"]}
        for n, entry in enumerate(PREK_COMMANDS)
    ]
    box.put(".pre-commit-config.yaml", json.dumps({"repos": [{"repo": "local", "hooks": hooks}]}))
    box.put("ruff.toml", 'line-length = 100\nlint.select = ["B", "E", "F", "N", "SIM", "UP"]\n')
    box.put("sgconfig.yml", "ruleDirs: [rules]\n")
    shutil.copytree(CHECKOUT / "rules/rules", box.root / "rules")
    box.put("lexer.py", Path(shlex.__file__).read_text() + "\nROUND = 0\n")
    box.run("ruff", "format", "--no-cache", "lexer.py", check=True)
    box.commit({".gitignore": ".ruff_cache\n", "twin.py": box.read("lexer.py")})
    debt = box.check("--all", "--only=ruff", "lexer.py")["findings"]
    lines = box.read("lexer.py").count("\n")
    print(f"{lines} lines, {len(debt)} old findings; {timing.machine()}")


def main():
    if not shutil.which("jq"):
        sys.exit("This benchmark needs jq.")
    with sandbox() as box:
        prepare(box)
        rounds = defaultdict(itertools.count)

        def edit(agent, path="lexer.py"):
            number = next(rounds[path])
            heard = agent.edit(path, f"ROUND = {number}\n", f"ROUND = {number + 1}\n")
            assert (heard.agent, heard.person) == ("", ""), heard
            return heard.seconds

        def prek(payload, args):
            if b'"PostToolUse"' in payload:
                ended = box.run("sh", "-c", PREK_HOOK, input=payload.decode())
                assert ended.stdout.count("Passed") == 2, ended.stdout + ended.stderr
            return Reply()

        def cold():
            box.close()
            seconds = edit(ours)
            box.close()
            return seconds

        # Through a shell, as the host runs both.
        hook = ["/bin/sh", "-c", shlex.quote(str(BIN / "oracles-hook"))]
        ours, theirs = StandIn.running(hook, box.root, box.env), StandIn(prek, box.root)
        box.oracles("daemon", "start", check=True)
        contenders = {
            "oracles, warm": lambda: edit(ours),
            "prek": lambda: edit(theirs, "twin.py"),
            "jq alone": lambda: timing.timed(lambda: box.run("jq", ".", input="{}")),
            "a bare Python start": timing.bare_python(box),
        }
        times = timing.interleaved(contenders, ROUNDS)
        times |= timing.interleaved({"oracles, no daemon": cold}, COLD_ROUNDS)
        timing.table(times, "prek")

        print("\nWith a rule that ast-grep has to run for:")
        box.put("rules/no-empty-class.yml", UNSKIPPABLE_RULE)
        box.oracles("daemon", "start", check=True)
        pair = {name: contenders[name] for name in ("oracles, warm", "prek")}
        timing.table(timing.interleaved(pair, ROUNDS), "prek")


if __name__ == "__main__":
    main()
