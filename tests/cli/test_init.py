"""`oracles init`, from the pipeline to what then blocks."""

import json
import tomllib
import zipfile

import pytest

from tests import tools
from tests.sandbox import BIN, places

CI = ".github/workflows/ci.yml"
PERSONAL = ".config/oracles/oracles.toml"


def workflow(*scripts):
    job = {"steps": [{"run": script} for script in scripts]}
    return {CI: json.dumps({"on": "push", "jobs": {"check": job}})}


def init(box, *options, **keys):
    done = box.oracles("init", "--yes", *options, **keys)
    assert done.returncode == 0, done.stderr
    return done.stdout


def tables(box):
    return tomllib.loads((box.home / PERSONAL).read_text())["project"][str(box.root)]["oracle"]


def told(box):
    return box.agent().send("SessionStart", source="startup").user


def test_cis_flags_hold_on_cis_paths_and_certain_bugs_block_everywhere(box):
    line = "ruff check --fix --output-format github --select T201 src"
    box.commit(workflow(line) | {"src/a.py": "", "tools/b.py": ""})
    before = tools.contents(box.root)
    assert "--fix" not in init(box)
    assert tools.contents(box.root) == before
    box.put("src/a.py", "print(1)\n")
    box.put("tools/b.py", "print(missing)\n")
    assert places(box.check("--only=ruff")) == [("src/a.py", 1, "T201"), ("tools/b.py", 1, "F821")]


def test_a_formatter_without_a_config_gets_cis_options(box):
    box.commit(workflow("ruff format --check --line-length 20 .") | {"a.py": "a = 1\n"})
    init(box)
    box.put("a.py", "a = [1111111, 2222222, 3333333]\n")
    assert [finding["oracle"] for finding in box.check()["findings"]] == ["ruff-format"]


def test_each_package_of_a_monorepo_is_checked_as_ci_checks_it(box):
    box.program(".venv/bin/mypy", f'exec "{BIN}/mypy" "$@"')
    scripts = ("cd api && mypy --disallow-untyped-defs app", "cd jobs && mypy .")
    files = {"api/app/a.py": "a = 1\n", "api/seed.py": "", "jobs/b.py": "b = 1\n"}
    box.commit(workflow(*scripts) | files | {".gitignore": ".venv\n"})
    assert "DOES NOT WORK" not in init(box)
    assert tables(box)["mypy-jobs"]["folder"] == "jobs"
    untyped = "def one():\n    return 1\n"
    box.put("api/app/a.py", untyped)
    box.put("api/seed.py", untyped)
    box.put("jobs/b.py", f"{untyped}b: str = 1\n")
    report = box.check("--only=mypy,mypy-jobs")
    first, second = sorted(report["findings"], key=lambda finding: finding["oracle"])
    assert (first["path"], first["rule"]) == ("api/app/a.py", "no-untyped-def")
    assert "Incompatible types" in second["message"]
    assert not list(box.root.rglob(".mypy_cache"))


@pytest.mark.parametrize(
    ("scripts", "expected"),
    [
        (["eslint src --max-warnings=0"], {"eslint": {"paths": ["src"], "severity": "block"}}),
        (["eslint --max-warnings 9 --cache ."], {"eslint": {}}),
        (["flake8 src", "flake8 b.py"], {"flake8": {"paths": ["src", "b.py"]}}),
        (["flake8 --exclude src ."], {"flake8": {"args": ["--exclude", "src"]}}),
        (["git ls-files '*.py' | xargs pylint"], {"pylint": {"paths": ["**/*.py"]}}),
        (
            ["mypy --python-version 3.11", "mypy --python-version 3.12"],
            {"mypy": {"args": ["--python-version", "3.11"]}},
        ),
    ],
)
def test_a_step_becomes_the_settings_of_its_oracle(box, scripts, expected):
    files = {"src/a.js": "a\n", "src/a.py": "a = 1\n", "b.py": "", "eslint.config.js": ""}
    box.commit(workflow(*scripts) | files)
    init(box)
    assert tables(box) == {name: {"enabled": True, **keys} for name, keys in expected.items()}


def test_the_tests_get_cis_selection_and_variables_but_not_its_reports(box):
    line = "STAGE=ci PIP_CACHE_DIR=x pytest -v --cov app --junitxml=$OUT -m 'not slow'"
    box.commit(workflow(line, "pytest -m 'not slow' --tb=short"))
    init(box)
    suite = {"runner": "pytest", "args": ["-m", "not slow"], "env": {"STAGE": "ci"}}
    assert tables(box) == {"tests": {"enabled": True, "suites": [suite]}}


def test_a_tool_that_is_missing_is_reported_by_the_trial(box):
    box.commit(workflow("pydocstyle") | {"a.py": "a = 1\n"})
    assert "DOES NOT WORK HERE: pydocstyle is not available" in init(box)


def test_tests_that_cannot_start_are_not_said_to_work(box):
    box.program(".venv/bin/python", f'exec "{BIN}/python" "$@"')
    files = {"test_a.py": "def test_a():\n    pass\n", ".gitignore": ".venv\n"}
    box.commit(workflow("pytest --no-such-option") | files)
    assert "DOES NOT WORK HERE" in init(box)


def test_a_pin_of_the_pipeline_is_fetched_and_run(box):
    wheels = box.folder / "wheels"
    wheels.mkdir()
    with zipfile.ZipFile(wheels / "pyflakes-0.1-py3-none-any.whl", "w") as wheel:
        record = "pyflakes-0.1.dist-info"
        wheel.writestr("fake.py", "def main():\n    return 'bad' in open('a.py').read()\n")
        wheel.writestr(f"{record}/METADATA", "Metadata-Version: 2.1\nName: pyflakes\nVersion: 0.1")
        wheel.writestr(f"{record}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{record}/entry_points.txt", "[console_scripts]\npyflakes = fake:main\n")
        wheel.writestr(f"{record}/RECORD", "")
    box.commit(workflow("pip install pyflakes==0.1", "pyflakes .") | {"a.py": "good = 1\n"})
    offline = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(wheels)}
    assert "Fetching pyflakes==0.1\nTrying" in init(box, env=offline)
    box.put("a.py", "bad = 1\n")
    assert [finding["oracle"] for finding in box.check()["findings"]] == ["pyflakes"]
    assert "To fetch" not in init(box, "--dry-run")


def test_nothing_is_written_without_the_users_consent(box):
    box.commit(workflow("ruff check --select T201"))
    assert box.oracles("init", "--yes", env={"CLAUDECODE": "1"}).returncode == 2
    assert box.oracles("init").returncode == 2
    assert "T201" in box.oracles("init", "--dry-run").stdout
    assert not (box.home / PERSONAL).exists()


def test_the_personal_settings_hold_in_every_worktree(box):
    box.commit(workflow("ruff check --select T201") | {"a.py": "a = 1\n"})
    first, second = box.folder / "first", box.folder / "second"
    for folder in (first, second):
        box.git("worktree", "add", "--quiet", str(folder))
    init(box, cwd=first)
    box.git("worktree", "remove", str(first))
    (second / "a.py").write_text("print(1)\n")
    assert places(box.check(cwd=second)) == [("a.py", 1, "T201")]


def test_a_second_run_follows_the_pipeline_and_keeps_what_the_user_changed(box):
    box.personal("# Mine.\nslow_oracles = 1\n")
    box.commit(workflow("ruff check --select E", "flake8 --select=E", "pyflakes", "isort -c ."))
    init(box)
    text = (box.home / PERSONAL).read_text().replace('["--select=E"]', '["--select=W"] # Ours.')
    box.personal(text[: text.rindex("[project")])
    box.commit(workflow("ruff check --select F", "flake8 --select=F", "pyflakes", "black ."))
    assert "your own edits" in init(box)
    assert tables(box) == {
        "ruff": {"enabled": True, "args": ["--select", "F"]},
        "flake8": {"enabled": True, "args": ["--select=W"]},
        "black": {"enabled": True},
    }
    text = (box.home / PERSONAL).read_text()
    assert "# Mine." in text
    assert "# Ours." in text


@pytest.mark.parametrize(
    ("file", "start"), [("oracles.toml", ""), ("pyproject.toml", "tool.oracles.")]
)
def test_the_project_scope_trusts_what_it_wrote_and_nothing_else(box, file, start):
    config = {file: f'[{start}oracle.other]\ncommand = ["true"]\n'}
    box.commit(workflow("ruff check --select T201") | config | {"a.py": "a = 1\n"})
    init(box, "--scope=project")
    assert "T201" in box.read(file)
    box.commit()
    reply = box.agent().write("a.py", "print(1)\n")
    assert "T201" in reply.agent
    assert "needs your trust for oracle.other.command;" in reply.user


def test_the_user_hears_once_of_what_is_left_out_and_once_of_a_changed_pipeline(box):
    box.commit(workflow("pytest", "pydocstyle"))
    assert "leave out its tests (pytest), `pydocstyle`" in told(box)
    assert not told(box)
    init(box)
    assert not told(box)
    box.put(CI, box.read(CI) + "\n# A comment.\n")
    assert not told(box)
    box.commit(workflow("pytest", "pydocstyle", "flake8"))
    assert f"{CI} runs has changed" in told(box)
    assert not told(box)


def test_tests_that_are_left_off_for_fear_of_a_secret_are_named(box):
    job = {"env": {"BANK": "${{ secrets.BANK }}"}, "steps": [{"run": "./runner"}]}
    box.commit({CI: json.dumps({"on": "push", "jobs": {"check": job}}), "tests/test_a.py": ""})
    listed = " ".join(init(box, "--dry-run").split())
    assert "set `enabled = true` under [oracle.tests]: tests/test_a.py" in listed
    assert "To adopt nothing" in listed


def test_script_tests_in_a_folder_are_found_and_tried(box):
    tools.provide(box, "node")
    test = "require('node:test')('adds', () => {});\n"
    box.commit({"package.json": '{"scripts": {"test": "node --test"}}', "tests/a.test.js": test})
    assert init(box).split("Trying each check")[1].split()[3] == "works"


def test_a_check_that_runs_the_code_keeps_all_its_targets(box):
    box.commit(workflow("cog --check docs/*.md") | {"docs/a.md": "", "docs/b.md": "", "a.py": ""})
    init(box)
    assert tables(box)["cog"]["command"] == ["cog", "--check", "docs/a.md", "docs/b.md"]
    assert "*.py" in tables(box)["cog"]["files"]
