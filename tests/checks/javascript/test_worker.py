"""ESLint and prettier, kept loaded by a real daemon."""

import json
import os
import signal

import pytest

from oracles.checks.javascript import worker
from oracles.daemon import client, lifecycle
from tests import tools
from tests.sandbox import eventually, is_alive

FLOATING = "no-floating-promises"
SYNC = "export function save() {}\n"
ASYNC = "export async function save() {\n  await Promise.resolve();\n}\n"
MAIN = 'import { save } from "./save.js";\n\nexport const run = save;\n'
NO_VAR = 'export default { "no-var": "error" };\n'
SHARED_CONFIG = {
    "eslint.config.js": 'import rules from "@acme/rules";\nexport default [{ rules }];\n',
    "rules/package.json": '{"type": "module", "exports": "./index.js"}\n',
    "rules/index.js": NO_VAR,
    "package.json": '{"type": "module"}\n',
}
NATIVE_RESOLVER = """\
import { createRequire } from "node:module";
const resolver = new (createRequire(import.meta.url)(%s).ResolverFactory)();
const create = (context) => ({
  ImportDeclaration(node) {
    if (resolver.sync(context.cwd, node.source.value).error) {
      context.report({ node, message: "unresolved" });
    }
  },
});
export default [{ plugins: { a: { rules: { b: { create } } } }, rules: { "a/b": "error" } }];
"""


def warm_agent(box):
    box.commit()
    box.oracles("daemon", "start", check=True)
    return box.hooked_agent()


def workers(box):
    """Map each tool that the daemon keeps loaded to its process."""
    daemon = lifecycle.status(client.address(box.env)).pid
    rows = (
        row.split() for row in box.run("ps", "-Aww", "-o", "ppid=,pid=,args=").stdout.split("\n")
    )
    ours = (row for row in rows if row[:1] == [str(daemon)] and row[-1] == "--version")
    return {os.path.basename(row[-2]): int(row[1]) for row in ours}


@pytest.fixture
def plain(box):
    tools.provide(box, "eslint", "prettier")
    box.commit({**SHARED_CONFIG, ".prettierrc": "{}\n"})
    tools.link_workspace(box, rules="rules")
    return warm_agent(box)


@pytest.mark.parametrize("parser_options", ["projectService: true", "project: true"])
def test_types_follow_the_disk_in_one_worker(box, parser_options):
    tools.provide_typed_eslint(box, parser_options)
    box.commit({"src/save.ts": SYNC, "src/main.ts": MAIN})
    agent = warm_agent(box)

    def is_floating(module="save"):
        box.put("src/main.ts", MAIN.replace("./save", f"./{module}"))
        heard = agent.edit("src/main.ts", "export", "save();\nexport")
        assert heard.user == ""
        return heard.blocked and FLOATING in heard.agent

    assert not is_floating()
    loaded = workers(box)
    box.put("src/save.ts", ASYNC)
    assert is_floating()
    agent.write("src/save.ts", SYNC)
    assert not is_floating()
    # With a finding, the last text that ESLint is given is the one before the edit.
    assert FLOATING in agent.write("src/save.ts", ASYNC + "save();\n").agent
    assert is_floating()
    assert not is_floating("later")
    box.put("src/later.ts", ASYNC)
    assert is_floating("later")
    assert FLOATING in agent.write("src/new.ts", "Promise.resolve();\n").agent
    assert workers(box) == loaded
    assert loaded.keys() == {"eslint", "prettier"}


@pytest.mark.parametrize(
    "text",
    ["var é = '😀'; var b\n", "\ufeffvar a = 1;\r\nvar b  = 2;\r\n", "let (\n", ""],
)
def test_the_worker_says_and_writes_what_the_command_does(box, plain, text):
    plain.write("first.js", "export {};\n")
    results = []
    for agent in (plain, box.agent()):
        heard = agent.write("a b.js", text)
        results.append((heard.agent, heard.user, box.read("a b.js")))
        (box.root / "a b.js").unlink()
    assert results[0] == results[1]
    assert workers(box).keys() == {"eslint", "prettier"}


def test_a_changed_config_or_package_restarts_the_worker(box, plain):
    assert "no-var" in plain.write("a.js", "var a = 'x';\n").agent
    old = workers(box)
    box.put("rules/index.js", NO_VAR.replace("no-var", "no-empty"))
    box.put(".prettierrc", '{ "singleQuote": true }\n')
    heard = plain.write("b.js", 'var b = "x";\nif (b) {\n}\n')
    assert ("no-var" in heard.agent, "no-empty" in heard.agent) == (False, True)
    assert "'x'" in box.read("b.js")
    assert not any(map(is_alive, old.values()))


def test_a_killed_worker_is_replaced_and_a_killed_daemon_leaves_none(box, plain):
    plain.write("a.js", "export {};\n")
    os.kill(workers(box)["eslint"], signal.SIGKILL)
    assert "no-var" in plain.write("b.js", "var b;\n").agent
    pids = workers(box).values()
    assert len(pids) == 2
    os.kill(lifecycle.status(client.address(box.env)).pid, signal.SIGKILL)
    assert eventually(lambda: not any(map(is_alive, pids)))


def test_a_worker_over_the_memory_limit_answers_and_ends(box, plain):
    box.personal("server_memory_mb = 1\n")
    assert "no-var" in plain.write("a.js", "var a;\n").agent
    assert eventually(lambda: not workers(box))


def test_an_idle_worker_ends(box, agent, monkeypatch):
    tools.provide(box, "eslint")
    config = 'require("fs").appendFileSync("pid", `${process.pid} `);\n'
    box.commit({"eslint.config.js": config + 'module.exports = [{ rules: { "no-var": 2 } }];\n'})
    monkeypatch.setattr(worker, "serves", lambda context: True)
    monkeypatch.setattr(worker, "IDLE_SECONDS", 0.5)
    box.put("a.js", "let a;\n")
    assert "no-var" in agent.edit("a.js", "let", "var").agent
    assert eventually(lambda: not any(map(is_alive, box.read("pid").split())))


def test_a_wrapper_with_options_of_its_own_is_run_cold(box, plain):
    program = box.root / "node_modules/.bin/eslint"
    real = program.resolve()
    program.unlink()
    box.program(program, f"exec '{real}' --rule no-empty:error \"$@\"")
    assert "no-empty" in plain.write("a.js", "if (1) {\n}\n").agent
    assert workers(box).keys() == {"prettier"}


def test_a_broken_config_is_reported_as_the_command_reports_it(box, plain):
    box.commit({"eslint.config.js": "throw new Error('no such preset');\n"})
    assert "no such preset" in plain.write("a.js", "var a;\n").user


def test_a_new_file_restarts_a_worker_whose_plugin_is_native(box, plain):
    addon = next(tools.package("@oxc-resolver").glob("binding-*/*.node"))
    box.commit({"eslint.config.js": NATIVE_RESOLVER % json.dumps(str(addon))})
    box.put("lib/first.js", "export {};\n")
    box.put("b.js", "export {};\n")
    assert "unresolved" in plain.write("a.js", 'import "./lib/later.js";\n').agent
    box.put("lib/later.js", "export {};\n")
    assert plain.write("b.js", 'import "./lib/later.js";\n').agent == ""
