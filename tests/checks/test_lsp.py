"""Language servers as an oracle."""

import pytest

from oracles.lsp import pool
from tests import tools
from tests.sandbox import github_token
from tests.servers import SAMPLES, errors


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("ty", "cart.py:3:26 invalid-argument-type"),
        ("typescript", "cart.ts:3:33 2345"),
        ("css", "page.css:1:"),
    ],
)
def test_an_error_blocks_with_the_edit_and_is_reported_once_at_stop(box, agent, name, place):
    sample = SAMPLES[name]
    sample.set_up(box)
    result = agent.write(sample.path, sample.bad)
    assert result.blocked
    assert place in result.agent
    assert agent.edit(sample.path, sample.bad, "\n" + sample.bad).agent == ""
    at_stop = [
        line.split()[0] for line in agent.send("Stop", "--background").agent.splitlines()[1:]
    ]
    # The CSS server's word is a guess, which the agent has already heard.
    assert len(at_stop) == (name != "css")


def test_unused_code_and_a_broken_caller_wait_for_stop(box, agent):
    SAMPLES["typescript"].set_up(box)
    box.commit({"tsconfig.json": '{"compilerOptions": {"noUnusedLocals": true}}'})
    result = agent.edit(
        "prices.ts", "net: number): number {", "net: number, _: 1): number {\n  let a;"
    )
    assert (result.agent, result.user) == ("", "")
    stopped = agent.send("Stop", "--background").agent
    assert "cart.ts:3" in stopped
    assert "prices.ts:2" in stopped


def test_a_server_that_is_not_the_projects_checker_is_off_until_the_config_says(box, agent):
    assert agent.write("a.py", 'a: int = "text"\n').agent == ""
    box.put("oracles.toml", "[lsp.ty]\ndiagnostics = true")
    assert "invalid-assignment" in agent.write("b.py", 'a: int = "text"\n').agent


def test_without_an_environment_third_party_imports_are_one_notice(box, agent):
    box.commit({"ty.toml": "", "own/__init__.py": ""})
    result = agent.write("a.py", "import not_installed\nimport own.gone\n")
    result += agent.write("b.py", "import nor_this\n")
    assert [line.split()[0] for line in result.agent.splitlines()[1:]] == ["a.py:2:8"]
    assert result.user.count("no environment is installed") == 1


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
    assert agent.write("a.css", "a {").user == ""
    box.put("oracles.toml", "[lsp.css]\ndiagnostics = true")
    assert "npm install" in agent.write("b.css", "a {").user


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.css", "@tailwind base;\n"),
        ("a.css", '@import "tailwindcss" source(none) prefix(tw);\n'),
        ("a.css", "$gap: 1px;\n"),
        ("a.html", '<a style="width: ${w}px"></a>\n'),
        ("a.html", "<style>a { color: {{ colour }}; }</style>\n"),
        (".vscode/settings.json", "// why\n{}\n"),
        ("a.json", '{"$schema": "http://127.0.0.1:9/schema.json"}\n'),
    ],
)
def test_the_web_servers_report_no_false_errors(box, agent, path, text):
    tools.provide(box, f"vscode-{path.split('.')[-1]}-language-server")
    result = agent.write(path, text) + agent.send("Stop")
    assert (result.agent, result.user) == ("", "")


def test_broken_json_is_reported_once(box, agent):
    SAMPLES["json"].set_up(box)
    assert len(agent.write("page.json", '{"a": 1,, b}').agent.splitlines()) == 2


@pytest.mark.parametrize("name", ["typescript", "typescript-language-server", "tsserver"])
def test_a_file_outside_every_tsconfig_is_checked_only_for_its_syntax(box, agent, name):
    SAMPLES[name].set_up(box)
    box.commit({"tsconfig.json": '{"compilerOptions": {"strict": true}, "files": ["cart.ts"]}'})
    result = agent.write("tool.ts", "export const same = (x) => process.argv;\n")
    assert (result.agent, result.user) == ("", "")
    assert agent.write("broken.ts", "export const a = (;\n").blocked
    assert agent.write("cart.ts", SAMPLES[name].bad).blocked


@pytest.mark.parametrize("path", ["data.json", "target/data.json", ".generated/data.json"])
def test_a_change_in_an_imported_file_of_any_kind_or_place_is_seen(box, path):
    SAMPLES["typescript"].set_up(box)
    box.put(
        "tsconfig.json", '{"compilerOptions": {"module": "preserve", "resolveJsonModule": true}}'
    )
    box.put("cart.ts", f'import data from "./{path}";\nexport const a: number = data.a;\n')
    for value, is_broken in (("1", False), ('"text"', True), ("2", False)):
        box.put(path, f'{{"a": {value}}}')
        assert bool(errors(box, "cart.ts")) is is_broken


def test_a_rename_across_files_leaves_old_errors_old(box, agent):
    sample = SAMPLES["typescript"]
    sample.set_up(box)
    box.commit({sample.path: sample.bad})
    assert agent.bash("sed -i.bak s/total/amount/g *.ts", box.env).agent == ""


def test_staged_shows_the_server_the_index(box):
    sample = SAMPLES["typescript"]
    sample.set_up(box)
    box.git("add", box.put(sample.path, sample.good.replace("(1)", "(2)")))
    box.put(*sample.breaking)
    assert box.check("--staged", "--tempo=edit")["status"] == 0


def test_the_server_has_the_last_word_where_its_compiler_cannot_run(box, agent):
    box.commit({"ty.toml": "", "a.py": "import not_installed\n\na: int = 1\n"})
    assert agent.edit("a.py", "1", '"text"').blocked
    assert "invalid-assignment" in agent.send("Stop").agent
    assert box.check()["status"] == box.check("--only=lsp")["status"] == 1


def test_what_ruff_reports_is_not_reported_again(box, agent):
    box.commit({"ty.toml": ""})
    assert len(agent.write("a.py", "print(missing)\n").agent.splitlines()) == 2


def test_a_literal_from_another_file_is_masked_in_a_message(box, agent):
    SAMPLES["typescript"].set_up(box)
    value = github_token()[4:28]
    box.commit({"keys.ts": f'export const PHRASE = "{value}";\n'})
    output = agent.write(
        "a.ts", 'import { PHRASE } from "./keys";\nexport const a: "a" = PHRASE;\n'
    ).agent
    output += agent.send("Stop", "--background").agent
    assert output.count("[masked]") == 2
    assert value not in output


def test_a_new_version_number_does_not_restart_the_server_but_a_new_setting_does(box):
    SAMPLES["ty"].set_up(box)
    pids = []
    for version, python in (("1", "3.11"), ("2", "3.11"), ("2", "3.12")):
        project = f'name = "a"\nversion = "{version}"\nrequires-python = ">={python}"'
        box.put("pyproject.toml", f"[project]\n{project}\n")
        errors(box, "cart.py")
        pids += [
            slot.server.connection.pid for slot in pool.slots() if slot.launch.root == box.root
        ]
    assert pids[0] == pids[1] != pids[2]


def test_a_file_that_the_server_leaves_out_is_not_called_clean(box):
    box.commit({"ty.toml": '[src]\nexclude = ["legacy"]\n', "legacy/a.py": "a: str = 1\n"})
    ended = box.oracles("lsp", "diagnostics", "legacy/a.py")
    assert (ended.returncode, "does not check legacy/a.py" in ended.stdout) == (2, True)


def test_a_tag_inside_a_string_does_not_hide_a_broken_style_sheet(box, agent):
    SAMPLES["css"].set_up(box)
    assert agent.write("a.css", 'a::after { content: "{{"; }\nb { color red; }\n').blocked


def test_tailwind_is_not_taken_for_broken_css(box, agent):
    SAMPLES["css"].set_up(box)
    theme = "@theme {\n  --color-*: initial;\n}\n@utility tab-* {\n  tab-size: 2;\n}\n"
    assert agent.write("a.css", theme).agent == ""
    assert agent.write("a.scss", "$a: 1;\n.b {\n  @apply w-1/2 p-#{$a};\n}\n").agent == ""
    assert agent.write("b.scss", ".b {\n  @apply p-1;\n  color red;\n}\n").blocked
