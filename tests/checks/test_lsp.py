"""Language servers as an oracle."""

import pytest

from tests import tools
from tests.servers import SAMPLES


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("ty", "cart.py:3:26 invalid-argument-type"),
        ("typescript", "cart.ts:3:33 2345"),
        ("css", "page.css:1:"),
    ],
)
def test_an_error_blocks_with_the_edit_and_is_said_once_at_stop(box, agent, name, place):
    sample = SAMPLES[name]
    sample.set_up(box)
    heard = agent.write(sample.path, sample.bad)
    assert heard.blocked
    assert place in heard.agent
    assert agent.edit(sample.path, sample.bad, "\n" + sample.bad).agent == ""
    at_stop = [
        line.split()[0] for line in agent.send("Stop", "--background").agent.splitlines()[1:]
    ]
    assert at_stop
    assert name == "css" or len(at_stop) == 1


def test_unused_code_and_a_broken_caller_wait_for_stop(box, agent):
    SAMPLES["typescript"].set_up(box)
    box.commit({"tsconfig.json": '{"compilerOptions": {"noUnusedLocals": true}}'})
    heard = agent.edit(
        "prices.ts", "net: number): number {", "net: number, _: 1): number {\n  let a;"
    )
    assert (heard.agent, heard.person) == ("", "")
    stopped = agent.send("Stop", "--background").agent
    assert "cart.ts:3" in stopped
    assert "prices.ts:2" in stopped


def test_a_server_that_is_not_the_projects_checker_is_off_until_the_config_says(box, agent):
    assert agent.write("a.py", 'a: int = "text"\n').agent == ""
    box.put("oracles.toml", "[lsp.ty]\ndiagnostics = true")
    assert "invalid-assignment" in agent.write("b.py", 'a: int = "text"\n').agent


def test_without_an_environment_third_party_imports_are_one_notice(box, agent):
    box.commit({"ty.toml": "", "own/__init__.py": ""})
    heard = agent.write("a.py", "import not_installed\nimport own.gone\n")
    heard += agent.write("b.py", "import nor_this\n")
    assert [line.split()[0] for line in heard.agent.splitlines()[1:]] == ["a.py:2:8"]
    assert heard.person.count("no environment is installed") == 1


def test_an_unattended_run_starts_no_heavy_server_unless_the_config_says(box, agent):
    sample = SAMPLES["rust-analyzer"]
    sample.set_up(box)
    box.env["CLAUDE_CODE_SESSION_ATTENDED"] = "0"
    assert agent.write(sample.path, sample.bad).agent == ""
    box.put(sample.path, sample.good)
    box.put("oracles.toml", "[lsp.rust-analyzer]\ndiagnostics = true")
    assert "E0107" in box.agent().write(sample.path, sample.bad).agent
    assert box.git("status", "--porcelain", "--ignored").split()[1::2] == [
        sample.path,
        "oracles.toml",
    ]


def test_a_server_that_is_not_installed_is_only_missed_if_it_was_asked_for(box, agent):
    assert agent.write("a.css", "a {").person == ""
    box.put("oracles.toml", "[lsp.css]\ndiagnostics = true")
    assert "npm install" in agent.write("b.css", "a {").person


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.css", "@tailwind base;\n"),
        ("a.html", "<style>a { color: {{ colour }}; }</style>\n"),
        (".vscode/settings.json", "// why\n{}\n"),
        ("a.json", '{"$schema": "http://127.0.0.1:9/schema.json"}\n'),
    ],
)
def test_the_web_servers_do_not_cry_wolf(box, agent, path, text):
    tools.provide(box, f"vscode-{path.split('.')[-1]}-language-server")
    heard = agent.write(path, text) + agent.send("Stop")
    assert (heard.agent, heard.person) == ("", "")


def test_broken_json_is_reported_once(box, agent):
    SAMPLES["json"].set_up(box)
    assert len(agent.write("page.json", '{"a": 1,, b}').agent.splitlines()) == 2
