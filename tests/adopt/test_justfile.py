"""Following `just`. Each expected line is what `just --dry-run` prints."""

import pytest

from oracles.adopt.project_files import ProjectFiles
from oracles.adopt.steps import MAY_FAIL, Command, Step
from oracles.adopt.tasks.justfile import just

JUSTFILE = """\
set shell := ["bash", "-c"]
import 'tools/more.just'

python := ""
run := "uv run " + pin  # used before it is set
pin := if python != '' {
    '-p ' + python
} else {
    '--frozen'
}
export MODE := env('MODE', "ci")

# The default.
all: (types "app" / "core") && lint

types folder="." *flags:
    {{ run }} mypy {{folder}} {{ flags }}

test +args="-x tests":
    @pytest {{args}} {{ if os() == "windows" { "-w" } else if pin == "" { "-a" } else { "-b" } }}

[unix]
clean:
    -rm a

[windows]
clean:
    del a

[working-directory: 'web']
script:
    #!/usr/bin/env bash
    set -e

    tsc
"""


@pytest.fixture
def follow(tmp_path):
    (tmp_path / "tools").mkdir()
    (tmp_path / "justfile").write_text(JUSTFILE)
    (tmp_path / "tools/more.just").write_text("lint:\r\n  ruff check \\\r\n    app\r\n")
    return lambda line: just(Command(tuple(line.split()), Step("ci")), ProjectFiles(tmp_path))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("just", ["uv run --frozen mypy app/core", "ruff check app"]),
        ("just types", ["uv run --frozen mypy ."]),
        ("just python=3.12 types app --strict -v", ["uv run -p 3.12 mypy app --strict -v"]),
        ("just --set python 3.12 types", ["uv run -p 3.12 mypy ."]),
        ("just lint lint test", ["ruff check app", "pytest -x tests -b"]),
        ("just test lint", ["pytest lint -b"]),
        ("just -f tools/more.just lint", ["ruff check app"]),
        ("just clean", ["rm a"]),
    ],
)
def test_a_call_comes_down_to_its_recipes_lines(follow, line, expected):
    assert [step.script.strip() for step in follow(line)] == expected


def test_a_step_has_its_folder_its_variables_and_whether_it_may_fail(follow):
    cleaning, script = follow("just clean script")
    assert (cleaning.refusal, cleaning.env) == (MAY_FAIL, {"MODE": "ci"})
    assert (script.folder, script.script.split("\n")[1:]) == ("web", ["set -e", "", "tsc"])
    assert follow("just -f tools/more.just lint")[0].folder == "tools"


def test_an_unknown_recipe_is_not_followed(follow):
    assert follow("just nothing") is None
