import shlex

import pytest

from oracles.checks.testing.command_line import parse
from oracles.checks.testing.suite import Suite


@pytest.mark.parametrize(
    ("line", "entry"),
    [
        ("pytest -x --cov tests/", {"runner": "pytest", "args": ["-x", "--cov", "tests/"]}),
        (".venv/bin/python3.12 -m pytest", {"runner": "pytest"}),
        ("uv run --group test coverage run -p -m pytest -q", {"runner": "pytest", "args": ["-q"]}),
        ("uv run --directory api pytest", {"runner": "pytest", "folder": "api"}),
        (
            "TZ=UTC python -Werror -m unittest discover",
            {
                "runner": "unittest",
                "args": ["discover"],
                "env": {"PYTHONWARNINGS": "error", "TZ": "UTC"},
            },
        ),
        ("./manage.py test shop", {"runner": "django", "args": ["shop"]}),
        ("coverage run src/manage.py test", {"runner": "django", "script": "src/manage.py"}),
        ("python -m django test", {"runner": "django"}),
        ("pnpm exec vitest run --coverage", {"runner": "vitest", "args": ["--coverage"]}),
        (
            "node --experimental-vm-modules node_modules/jest/bin/jest.js",
            {"runner": "jest", "env": {"NODE_OPTIONS": "--experimental-vm-modules"}},
        ),
        ("c8 node --test test/", {"runner": "node", "args": ["test/"]}),
        ("tsx --test", {"runner": "node", "args": ["--import", "tsx"]}),
        ("go test -race ./...", {"runner": "go", "args": ["-race", "./..."]}),
        ("cargo +beta test", {"runner": "cargo", "env": {"RUSTUP_TOOLCHAIN": "beta"}}),
    ],
)
def test_a_test_command_becomes_an_entry_of_the_config(line, entry):
    suite = parse(shlex.split(line))

    assert suite.table() == entry
    assert Suite.from_table(entry) == suite


@pytest.mark.parametrize(
    "line",
    [
        *("", "npm test", "go vet ./...", "python manage.py migrate", "pip install pytest"),
        *(
            "pytest --collect-only",
            "cargo test --no-run",
            "vitest bench",
            "node build.js",
            "uv run",
        ),
    ],
)
def test_another_command_is_no_suite(line):
    assert parse(shlex.split(line)) is None
