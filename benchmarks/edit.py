"""A clean edit of a real file with old findings, beside other ways to check one."""

import shutil
import sys

from benchmarks import scene, timing
from oracles.daemon.protocol import Reply
from oracles.hosts.claude.simulator import FakeHost
from tests.sandbox import sandbox

ROUNDS = 60
COLD_ROUNDS = 15

RIVALS = {
    "prek": 'prek run --files "$file"',
    "pre-commit": 'pre-commit run --files "$file"',
    "bare ruff": 'ruff check "$file"; ruff format --check "$file"',
}

UNSKIPPABLE_RULE = """\
id: no-empty-class
language: python
severity: error
rule: {kind: class_definition, not: {has: {kind: function_definition, stopBy: end}}}
"""
"""It spells out no word, so ast-grep has to run on every edit."""


def rival(box, name):
    """As a PostToolUse hook, on a copy of the file. It fails, since it reports the old debt."""

    def hook(payload, args):
        if b'"PostToolUse"' in payload:
            script = f"file=$(jq -r .tool_input.file_path); {RIVALS[name]}"
            ended = box.run("sh", "-c", script, input=payload.decode())
            assert "N801" in ended.stdout, ended.stdout + ended.stderr
        return Reply()

    path = f"{name.replace(' ', '_').replace('-', '_')}.py"
    scene.add_module(box, path)
    return scene.editing(FakeHost(hook, box.root), path)


def main():
    if not shutil.which("jq"):
        sys.exit("This benchmark needs jq.")
    with sandbox() as box, sandbox() as ruled, sandbox() as web:
        scene.python_project(box)
        ruled.put("rules/no-empty-class.yml", UNSKIPPABLE_RULE)
        scene.python_project(ruled)
        scene.typescript_project(web)
        print(timing.machine())
        print(scene.describe(box, "lexer.py"), scene.describe(web, "src/ZodError.ts"), sep="\n")
        agent = scene.our_hook(box)
        edit = scene.editing(agent, "lexer.py")
        for path in ("other.py", "third.py"):
            scene.add_module(box, path)

        def cold():
            box.close()
            seconds = edit()
            box.close()
            return seconds

        for item in (box, ruled, web):
            item.oracles("daemon", "start", check=True)
        in_python = scene.our_hook(box, "oracles-hook-python")
        contenders = {
            "a clean edit": edit,
            "under a rule that must run": scene.editing(scene.our_hook(ruled), "lexer.py"),
            "a read-only command": scene.commanding(box, agent, "ls"),
            "a command that may write": scene.commanding(box, agent, "mkdir -p rules"),
            **{name: rival(box, name) for name in RIVALS},
            "jq alone": lambda: timing.timed(lambda: box.run("jq", ".", input="{}")),
            "a TypeScript edit": scene.editing(scene.our_hook(web), "src/ZodError.ts"),
            "through a shell": scene.editing(scene.our_hook_in_a_shell(box), "third.py"),
            "with the Python forwarder": scene.editing(in_python, "other.py"),
        }
        times = timing.interleaved(contenders, ROUNDS)
        times |= timing.interleaved({"with no daemon": cold}, COLD_ROUNDS)
        timing.table(times, "prek")


if __name__ == "__main__":
    main()
