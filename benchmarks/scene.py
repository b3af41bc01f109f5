"""The projects that the edit benchmarks work in, and a clean edit of one of their files."""

import itertools
import json
import os
import shlex
import shutil
from pathlib import Path

from oracles.hosts.claude.simulator import FakeHost
from tests import tools
from tests.sandbox import BIN, CHECKOUT

LINTERS = ("ruff check", "ruff format --check", "ast-grep scan")


def python_project(box):
    """The standard library's `shlex.py`, formatted, under a config that it has debt against."""
    del box.env["ORACLES_BUDGET_MS"]
    box.env["PATH"] = os.pathsep.join([str(BIN), box.env["PATH"]])
    hooks = [
        {"id": f"h{n}", "name": entry, "entry": entry, "language": "system", "types": ["python"]}
        for n, entry in enumerate(LINTERS)
    ]
    box.put(".pre-commit-config.yaml", json.dumps({"repos": [{"repo": "local", "hooks": hooks}]}))
    rules = 'lint.select = ["B", "E", "F", "N", "SIM", "UP"]'
    box.put("ruff.toml", f"line-length = 100\n{rules}\n[format]\n")
    box.put("sgconfig.yml", "ruleDirs: [rules]\n")
    shutil.copytree(CHECKOUT / "rules/rules", box.root / "rules", dirs_exist_ok=True)
    box.put(".gitignore", ".ruff_cache\n")
    add_module(box, "lexer.py")


def add_module(box, path, copies=1):
    box.put(path, Path(shlex.__file__).read_text() * copies + "\nROUND = 0\n")
    box.run("ruff", "format", "--no-cache", path, check=True)
    box.commit()


def typescript_project(box):
    """zod's third version, under biome and TypeScript's own language server."""
    del box.env["ORACLES_BUDGET_MS"]
    tools.provide(box, "biome", "tsc")
    source = tools.package("zod") / "src/v3"
    shutil.copytree(source, box.root / "src", ignore=shutil.ignore_patterns("tests", "benchmarks"))
    box.put("src/ZodError.ts", box.read("src/ZodError.ts") + "\nexport const ROUND = 0;\n")
    box.put("package.json", '{"type": "module"}\n')
    box.put("biome.json", "{}\n")
    box.put("tsconfig.json", '{"compilerOptions": {"strict": true, "noEmit": true}}\n')
    box.run(tools.find("biome"), "format", "--write", "src", check=True)
    box.commit()


def describe(box, path):
    debt = box.check("--all", "--tempo=edit", path)["findings"]
    return f"{path}: {len(box.read(path).splitlines())} lines, {len(debt)} old findings"


def our_hook(box, program="oracles-hook"):
    """With no shell, as `oracles install` has the host run it."""
    return FakeHost.running([str(BIN / program)], box.root, box.env)


def our_hook_in_a_shell(box):
    """As the settings of release 0.1.0 have the host run it."""
    command = ["/bin/sh", "-c", shlex.quote(str(BIN / "oracles-hook"))]
    return FakeHost.running(command, box.root, box.env)


def commanding(box, agent, command):
    """Each call runs a shell command that changes nothing, and returns the seconds in its hooks."""

    def run():
        heard = agent.bash(command, box.env)
        assert (heard.agent, heard.user) == ("", ""), heard
        return heard.seconds

    return run


def editing(agent, path):
    """Each call makes an edit that leaves a new text, and returns the seconds in its hooks."""
    rounds = itertools.count(int((agent.cwd / path).read_text().split()[-1].rstrip(";")))

    def edit():
        number = next(rounds)
        heard = agent.edit(path, f"ROUND = {number}", f"ROUND = {number + 1}")
        assert not heard.agent, heard
        if heard.user:
            print(f"Edit {number} was not checked in full: {heard.user}")
        return heard.seconds

    return edit
