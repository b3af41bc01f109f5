"""Reading pipelines, hooks and tasks into commands, and deciding which are checks."""

import json
from textwrap import dedent

import pytest

from oracles.adopt import known_checks, steps, survey
from oracles.adopt.classify import SETS_UP, UNKNOWN, Left
from oracles.checks import registry

CI = ".github/workflows/ci.yml"
TOX_DEFAULT_COMMAND = 'env_run_base.commands = [{replace = "posargs", default = [["mypy", "app"]]}]'


def workflow(*scripts, on="pull_request", name="check", **job):
    entries = [{"run": one} if isinstance(one, str) else one for one in scripts]
    return {CI: json.dumps({"on": on, "jobs": {name: {**job, "steps": entries}}})}


def package(**scripts):
    return json.dumps({"scripts": scripts})


@pytest.fixture
def take(tmp_path):
    def take(files):
        for path, text in files.items():
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_text(dedent(text))
        return survey.take(tmp_path)

    return take


def adopted(found):
    commands = (item.command for item in found.found if not isinstance(item, Left))
    return list(dict.fromkeys(f"{c.step.folder}: {c.text}".lstrip(": ") for c in commands))


def reasons(found):
    return {item.command.text: item.reason for item in found.left if item.reason != SETS_UP}


@pytest.mark.parametrize(
    "line",
    [
        "uv run --frozen --group lint mypy app",
        "poetry run python -m mypy app",
        "FORCE_COLOR=1 .venv/bin/mypy app 2>&1 | tee log",
        "uvx --from mypy==1.13.0 mypy \\\n  app",
        "bash -ec 'mypy app'",
        'DIR=app; mypy "$DIR" ${EXTRA:-}',
        "if [ -d app ]; then mypy app || exit 1; fi",
        "for part in app; do mypy $part; done",
        "types() { mypy $1; }\ntypes app",
        "(cd docs && ls); mypy app",
        "cat <<EOF\nflake8\nEOF\nmypy app # pylint",
    ],
)
def test_a_command_is_found_however_the_shell_spells_it(take, line):
    assert adopted(take(workflow(line))) == ["mypy app"]


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("npm run -s lint -- app", {"package.json": package(lint="mypy")}),
        ("yarn ci", {"package.json": package(ci="run-p 'ci:*'", **{"ci:a": "mypy app"})}),
        ("npm test", {"package.json": package(pretest="mypy app", test="npm test")}),
        ("make ci", {"Makefile": "RUN ?= uv run\nci: types\ntypes:\n\t@$(RUN) mypy app\n"}),
        ("make ci DIR=app", {"Makefile": "DIR = .\ninclude a.mk\n", "a.mk": "ci:\n\tmypy $(DIR)"}),
        ("make", {"Makefile": "ifdef X\nT = a\nelse\nT = app\nendif\nall:\n\tmypy $(T)\n"}),
        ("make", {"Makefile": "D = app\nall:\n\t$(foreach d,$(D),(mypy $(d)) &&) true\n"}),
        ("make", {"Makefile": "RUN = uv run $(1) $2\nall:\n\t$(call RUN,mypy,app)\n"}),
        ("make", {"Makefile": "A = $(A)$(A)\nall:\n\tmypy $(if $(A),.,app)\n"}),
        ("just ci", {"justfile": "dir := 'app'\nci: types\ntypes *args:\n  mypy {{dir}} {{args}}"}),
        ("uv run $FLAGS --frozen mypy app", {}),
        ("python ${{ inputs.flags }} -m mypy app", {}),
        ("tox -e types", {"tox.ini": "[testenv:types]\ncommands = mypy {posargs:app}\n"}),
        ("tox -e py3-a", {"tox.ini": "[testenv]\ncommands =\n  a: mypy app\n  !a: flake8\n"}),
        ("tox", {"tox.toml": 'env_list = ["a"]\n[env.a]\ncommands = [["mypy", "app"]]\n'}),
        ("tox", {"tox.toml": TOX_DEFAULT_COMMAND}),
        ("nox -s a", {"noxfile.py": "D = ['app']\n@nox.session\ndef a(s): s.run('mypy', *D)"}),
        ("hatch run a:b", {"hatch.toml": '[envs.a.scripts]\nb = ["c"]\nc = "mypy {args:app}"'}),
        ("pdm run a", {"pyproject.toml": '[tool.pdm.scripts]\na = {cmd = "mypy app"}'}),
        ("poetry run poe a", {"pyproject.toml": '[tool.poe.tasks]\na = "mypy app"'}),
        ("bin/ci app", {"bin/ci": '#!/bin/sh\nif [ -d v ]; then P=v/; fi\n${P}mypy "$@"\n'}),
        ("sh bin/ci.sh", {"bin/ci.sh": 'cd "$(dirname "$0")/.."\nmypy app\n'}),
    ],
)
def test_a_command_is_followed_through_a_task_runner_or_a_script(take, line, files):
    assert adopted(take(workflow(line) | files)) == ["mypy app"]


@pytest.mark.parametrize(
    ("line", "folders"),
    [
        ("pnpm -r lint", "ab"),
        ("turbo run lint", "ab"),
        ("npm run lint --workspaces --if-present", "ab"),
        ("yarn workspaces foreach -A run lint", "ab"),
        ("pnpm --filter @shop/b run lint", "b"),
        ("pnpm --filter '!a' lint", "b"),
        ("npm run lint -w apps/a", "a"),
        ("npm --prefix apps/a run lint", "a"),
    ],
)
def test_a_script_is_followed_into_the_packages_of_a_workspace(take, line, folders):
    files = {"package.json": '{"workspaces": ["apps/*"]}', "apps/c/package.json": "{}"}
    for name in "ab":
        manifest = {"name": f"@shop/{name}", "scripts": {"lint": "eslint ."}}
        files[f"apps/{name}/package.json"] = json.dumps(manifest)
    found = take(workflow(line) | files)
    assert adopted(found) == [f"apps/{name}: eslint ." for name in folders]


SECRET = {"BANK": "${{ secrets.BANK }}"}


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (workflow({"run": "pytest", "env": SECRET}), steps.NEEDS_SECRET),
        (workflow("pytest", env=SECRET), steps.NEEDS_SECRET),
        (workflow("pytest", environment="staging"), steps.DEPLOYS),
        (workflow("pytest", name="deploy-site"), steps.DEPLOYS),
        (workflow("pytest || true"), steps.MAY_FAIL),
        (workflow({"run": "pytest", "continue-on-error": True}), steps.MAY_FAIL),
        (workflow("pytest", on="schedule"), steps.NOT_ON_CHANGES),
        (workflow("pytest", on={"push": {"tags": ["v*"]}}), steps.NOT_ON_CHANGES),
        (workflow("pytest", **{"if": "github.ref_type == 'tag'"}), steps.NOT_ON_CHANGES),
        ({".gitlab-ci.yml": "a: {script: pytest, variables: {K: $BANK_KEY}}"}, steps.NEEDS_SECRET),
        ({".gitlab-ci.yml": "a: {script: pytest, stage: deploy}"}, steps.DEPLOYS),
        ({".gitlab-ci.yml": "a: {script: pytest, allow_failure: true}"}, steps.MAY_FAIL),
        ({".gitlab-ci.yml": "a: {script: pytest, when: manual}"}, steps.NOT_ON_CHANGES),
    ],
)
def test_tests_that_ci_guards_are_left_with_the_reason(take, files, reason):
    found = take(files)
    assert (adopted(found), reasons(found)) == ([], {"pytest": reason})


def test_tests_that_need_a_secret_are_not_adopted_from_a_git_hook_instead(take):
    assert adopted(take(workflow("pytest", env=SECRET) | {".husky/pre-push": "pytest"})) == []


def test_a_value_that_only_ci_knows_hides_no_test_run_and_no_unknown_tool(take):
    found = take(
        workflow(
            "F=$(python -c 'print(f((1, 2)))')\ncoverage run $F -m pytest", "npx $TOOL --check ."
        )
    )
    assert adopted(found) == ["coverage run -m pytest"]
    assert reasons(found)["npx «TOOL» --check ."] == UNKNOWN


def test_a_jobs_secret_or_dev_stack_keeps_out_its_tests_but_not_its_linter(take):
    assert adopted(take(workflow("flake8", "pytest", env=SECRET))) == ["flake8"]
    assert adopted(take(workflow("docker compose up -d db", "flake8", "pytest"))) == ["flake8"]
    upload = {"CODECOV_TOKEN": "${{ secrets.CODECOV_TOKEN }}"}
    assert adopted(take(workflow("pytest", env=upload))) == ["pytest"]


def test_what_is_no_check_or_cannot_fail_is_named_and_left(take):
    lines = ("sh ship.sh", "npm publish", "flake8 --exit-zero", "mypy $TARGET", "ruff --version")
    found = take(workflow(*lines) | {"ship.sh": "scp app host:"})
    assert adopted(found) == []
    assert list(reasons(found).values()) == [
        UNKNOWN,
        steps.DEPLOYS,
        steps.MAY_FAIL,
        "only CI knows the value of TARGET",
    ]


def test_a_matrix_a_local_workflow_and_a_local_action_are_expanded(take):
    caller = """
        on: [push]
        jobs:
          each:
            strategy:
              matrix:
                part: [api, web]
                include: [{part: api, flags: --strict}]
            uses: ./.github/workflows/part.yml
            with: {part: "${{ matrix.part }}", flags: "${{ matrix.flags || '--pretty' }}"}
    """
    called = """
        on: {workflow_call: {inputs: {part: {}, flags: {}}}}
        jobs:
          types:
            defaults: {run: {working-directory: "${{ inputs.part }}"}}
            steps:
              - run: mypy ${{ inputs.flags }}
              - {run: flake8, if: inputs.part == 'web'}
              - uses: ./tools/spell
              - {uses: astral-sh/ruff-action@v3, with: {args: format --check, version: 0.6.9}}
    """
    action = "inputs: {at: {default: api}}\nruns: {steps: [{run: 'codespell ${{ inputs.at }}'}]}"
    files = {CI: caller, ".github/workflows/part.yml": called, "tools/spell/action.yml": action}
    assert sorted(adopted(take(files | {"api/a.py": "", "web/a.py": ""}))) == [
        "api: mypy --strict",
        "codespell api",
        "ruff format --check .",
        "web: flake8",
        "web: mypy --pretty",
    ]


def test_gitlabs_includes_extends_anchors_and_references_are_resolved(take):
    pipeline = """
        include: [{local: /ci/*.yml}, {template: Security/SAST.gitlab-ci.yml}]
        variables: {FLAGS: --strict}
        .spell: &spell {script: [codespell]}
        spell: {<<: *spell, stage: test}
        types:
          extends: .python
          parallel: {matrix: [{PART: [api]}]}
          script:
            - !reference [.python, script]
            - mypy $FLAGS
    """
    base = ".python: {before_script: ['cd $PART'], script: [flake8]}"
    found = take({".gitlab-ci.yml": pipeline, "ci/base.yml": base, "api/a.py": ""})
    assert adopted(found) == ["codespell", "api: flake8", "api: mypy --strict"]
    assert list(reasons(found).values()) == [steps.ELSEWHERE]


def test_git_hooks_add_only_the_tools_that_ci_does_not_run(take):
    files = {
        ".husky/pre-commit": "npx lint-staged",
        "package.json": '{"lint-staged": {"*.ts": ["eslint --fix", "prettier --write"]}}',
        "lefthook.yml": "pre-push: {commands: {a: {glob: '*.py', run: 'flake8 {push_files}'}}}",
    }
    found = take(workflow("eslint src") | files)
    assert adopted(found) == ["eslint src", "prettier --write **/*.ts", "flake8 **/*.py"]


def test_the_usual_tasks_count_only_if_the_pipeline_names_no_check(take):
    tasks = {"Makefile": "lint:\n\tflake8\nformat:\n\tblack .\n"}
    assert adopted(take(workflow("./deploy") | tasks)) == ["flake8"]
    assert adopted(take(workflow("mypy") | tasks)) == ["mypy"]


@pytest.mark.parametrize(
    "text", ["on: [push", "on: push\njobs: 3", "- a", "on: push\njobs: {a: b}"]
)
def test_a_file_that_cannot_be_read_is_named_and_the_others_count(take, text):
    found = take(workflow("mypy") | {".github/workflows/bad.yml": text})
    assert (adopted(found), list(found.project.unread)) == (["mypy"], [".github/workflows/bad.yml"])


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (workflow('ruff "${{ matrix.args }}"; mypy .', strategy={"matrix": {"a": [1]}}), "mypy ."),
        ({"lefthook.toml": "[pre-commit.commands.a]\nrun = 'mypy .'\nenv = { A = 1 }"}, "mypy ."),
        ({"package.json": '{"husky": {"hooks": {"pre-commit": false, "pre-push": "xo"}}}'}, "xo"),
        ({"package.json": '{"simple-git-hooks": {"pre-commit": ["xo"]}}'}, "xo"),
    ],
)
def test_an_empty_word_or_a_value_that_is_no_string_hides_no_check(take, files, expected):
    assert adopted(take(files)) == [expected]


@pytest.mark.parametrize(
    ("name", "text"),
    [(".pre-commit-config.yml", "repos: [{repo: local}]"), ("prek.toml", "[[repos]]\nrepo = 'x'")],
)
def test_pre_commits_config_is_found_under_any_of_its_names(take, name, text):
    assert adopted(take({name: text})) == ["pre-commit run"]


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("rubocop -a", "rubocop"),
        ("yapf -i a.py", "yapf --diff a.py"),
        ("prettier -w .", "prettier --check ."),
        ("markdownlint -f -i old .", "markdownlint -i old ."),
    ],
)
def test_a_check_is_shown_without_the_options_that_would_fix_files(take, line, shown):
    (check,) = take(workflow(line)).found
    assert check.shown.text == shown


def test_a_known_check_names_only_an_oracle_that_exists():
    assert {check.oracle for check in known_checks.known()} - set(registry.NAMES) == {""}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("cog -rP a.md", "cog --check -P a.md"),
        ("autoflake -ri app", "autoflake --check -r app"),
        ("codespell -wq3", "codespell -q3"),
        ("codespell -Lwit", "codespell -Lwit"),
    ],
)
def test_an_option_that_writes_is_taken_out_of_a_bundle(take, line, expected):
    (check,) = take(workflow(line)).found
    assert check.shown.text == expected
    assert set(check.args) == set(expected.split()[1:]) - {"--check"}


def test_a_job_that_checks_the_project_out_into_a_folder_runs_in_the_project(take):
    checkout = {"uses": "actions/checkout@v4", "with": {"path": "src/${{ github.repository }}"}}
    step = {"run": "mypy .", "working-directory": "src/${{ github.repository }}/app"}
    assert adopted(take(workflow(checkout, step) | {"app/a.py": ""})) == ["app: mypy ."]


def test_a_script_in_the_jobs_default_language_is_not_read_as_shell(take):
    shell = {"run": "mypy app", "shell": "bash"}
    found = take(workflow("pytest = 1", shell, defaults={"run": {"shell": "python"}}))
    assert [item.command.text for item in found.found] == ["mypy app"]


def test_an_unknown_script_under_coverage_is_named(take):
    assert reasons(take(workflow("coverage run runtests.py", "coverage xml"))) == {
        "coverage run runtests.py": UNKNOWN
    }
