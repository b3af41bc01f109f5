import pytest

from oracles.checks.registry import CONFIG_KEYS
from oracles.config import loader


def load(box, root=None):
    return loader.load(root or box.root, box.env, CONFIG_KEYS, needs_trust=True)


def test_later_layers_win_key_by_key(box):
    del box.env["ORACLES_BUDGET_MS"]
    assert load(box).budget_ms == 900
    personal = '[edit]\nbudget_ms = 1\nformat = "off"\n'
    box.personal(personal)
    assert load(box).budget_ms == 1
    box.put("pyproject.toml", "[tool.oracles.edit]\nbudget_ms = 2")
    assert load(box).budget_ms == 2
    box.put("oracles.toml", "\ufeff[edit]\r\nbudget_ms = 3\r\n")
    assert load(box).budget_ms == 3
    box.personal(f'{personal}[project."~/../my projé"]\nedit.budget_ms = 4')
    assert load(box).budget_ms == 4
    box.env["ORACLES_BUDGET_MS"] = "5"
    assert (load(box).budget_ms, load(box).format, load(box).problems) == (5, "off", ())


def test_a_personal_table_needs_no_trust_and_reaches_a_new_worktree(box):
    box.commit()
    box.git("worktree", "add", "--quiet", box.folder / "w")
    box.personal(f'[project."{box.root}".oracle.ruff]\nargs = ["--preview"]\n[project."/else"]')
    assert load(box, box.folder / "w").of("ruff").args == ("--preview",)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("[edit]\nbudget = 1", 'unknown key "budget" in [edit]; did you mean "budget_ms"?'),
        ("[oracle.ruf]", 'unknown key "ruf" in [oracle]; did you mean "ruff"?'),
        ("[edit]\nformat = 'chek'", 'or "off", not "chek"; did you mean "check"?'),
        (
            "[edit]\nbudget_ms = true",
            '"budget_ms" in [edit] must be a whole number above 0, not true',
        ),
        ("exclude = 'a'", '"exclude" must be a list of strings, not "a"'),
        ("edit = 3", '"edit" must be a table, not 3'),
        ("[oracle.secrets]\nargs = []", 'unknown key "args" in [oracle.secrets]'),
        ("project_tools = 'all'", 'unknown key "project_tools"'),
        ("exclude = [", "not valid TOML"),
    ],
)
def test_an_error_names_the_file_the_key_and_the_nearest_valid_one(box, text, problem):
    box.put("oracles.toml", text)
    (message,) = load(box).problems
    assert message.startswith("oracles.toml: ")
    assert problem in message


def test_the_rest_of_a_config_holds_beside_a_bad_key(box):
    box.put("pyproject.toml", "[tool.oracles]\nexclud = []\nedit.format = 'off'")
    settings = load(box)
    assert settings.format == "off"
    assert settings.problems[0].startswith('pyproject.toml: unknown key "exclud" in [tool.oracles]')


def test_severity_can_be_lowered(box, agent):
    box.put("oracles.toml", '[oracle.ruff]\nseverity = "advise"')
    result = agent.write("a.py", "print(missing)\n")
    assert "F821" in result.agent
    assert not result.blocked


def test_hooks_can_be_switched_off_by_a_variable(box):
    box.env["ORACLES_DISABLE"] = "1"
    result = box.hooked_agent().write("a.py", "print(missing)\n")
    assert (result.agent, result.user) == ("", "")


@pytest.mark.parametrize(
    ("text", "formatting"),
    [("exclude = [", "off"), ("\0", "off"), ('exclude = "not valid TOML"', "fix")],
)
def test_formatting_is_off_only_while_a_config_cannot_be_read(box, text, formatting):
    box.put("oracles.toml", text)
    settings = load(box)
    assert (settings.format, len(settings.problems)) == (formatting, 1)
