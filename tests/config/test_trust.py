from tests.sandbox import places, rule

ARGS = '[oracle.ruff]\nargs = ["--extend-select=T20"]\n'


def test_args_take_effect_in_hooks_only_once_a_user_trusts_that_text(box, agent):
    box.commit({"oracles.toml": ARGS})
    untrusted = agent.write("a.py", "print(missing)\n")
    assert "F821" in untrusted.agent
    assert "T201" not in untrusted.agent
    assert "needs your trust for oracle.ruff.args; run `oracles trust`" in untrusted.user

    assert 'oracle.ruff.args = ["--extend-select=T20"]' in box.trust().stdout
    box.git("worktree", "add", "--quiet", box.folder / "w")
    assert "T201" in agent.write("b.py", "print(1)\n").agent
    assert "T201" in agent.write("../w/b.py", "print(1)\n").agent

    box.put("oracles.toml", ARGS.replace("T20", "T2"))
    assert agent.write("c.py", "print(1)\n").agent == ""


def test_only_a_user_at_a_terminal_who_says_yes_can_trust(box):
    assert box.oracles("trust", input="y\n").returncode == 2
    assert box.trust(env={"CLAUDECODE": "1"}).returncode == 2
    assert box.trust(answer="n").returncode == 1
    assert not (box.home / ".local/share/oracles").exists()


def test_check_needs_trust_only_in_an_agents_shell(box):
    box.commit({"oracles.toml": ARGS})
    box.put("a.py", "print(1)\n")
    assert places(box.check()) == [("a.py", 1, "T201")]
    assert places(box.check(env={"CLAUDECODE": "1"})) == []


def test_rules_outside_the_project_need_trust(box, agent):
    box.put(box.folder / "outside/a.yml", rule("outside", "print($A)"))
    box.put("oracles.toml", 'rule_dirs = ["../outside"]')
    assert "needs your trust for rule_dirs" in agent.write("a.py", "print(1)\n").user
    box.trust()
    assert agent.write("b.py", "print(1)\n").blocked


def test_a_model_that_the_project_chooses_needs_trust(box):
    box.put("oracles.toml", '[memory]\nmodel = "someone/model"')
    assert 'memory.model = "someone/model"' in box.trust().stdout
    box.put("oracles.toml", '[memory]\nmodel = "off"')
    assert "memory.model" not in box.trust().stdout


def test_project_tools_can_be_confined_to_trusted_projects(box, agent):
    box.personal('project_tools = "trusted"')
    box.program(".venv/bin/ruff", "echo '[]'")
    assert agent.write("a.py", "print(missing)\n").blocked
    box.trust()
    assert not agent.write("b.py", "print(missing)\n").blocked


def test_a_damaged_trust_file_trusts_nothing_and_is_never_overwritten(box, agent):
    box.put("oracles.toml", ARGS)
    store = box.put(box.home / ".local/share/oracles/trust.json", "{")
    assert "trust.json is damaged" in agent.write("a.py", "print(1)\n").user
    assert box.trust().returncode == 2
    assert store.read_text() == "{"


def test_a_typo_in_a_config_switches_no_safeguard_off(box, agent):
    box.personal('project_tools = "trusted"\n[edit\n')
    box.put("ruff.toml", "[format]")
    box.program(".venv/bin/ruff", "echo '[]'")
    assert agent.write("a.py", "print( missing )\n").blocked
    assert box.read("a.py") == "print( missing )\n"
