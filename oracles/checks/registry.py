"""The list of built-in oracles.

Most linters need only a file in `rows/data`. For one with quirks, write a module that builds one of
the types in `base`, list it in `ORACLES`, and add a test; `shellcheck.py` is a short example.
Hooks, `oracles check`, the config schema and `oracles doctor` all read this list.
"""

from oracles.checks import (
    conflicts,
    custom,
    docs,
    go,
    pii,
    pre_commit,
    rules,
    secrets,
    shellcheck,
    sql,
    syntax,
    tamper,
    testing,
)
from oracles.checks.base import Oracle
from oracles.checks.derived import alembic, django_migrations, locks
from oracles.checks.javascript import biome, eslint, knip, oxlint, prettier
from oracles.checks.javascript.typescript import tsc
from oracles.checks.lsp import lsp_oracle as lsp
from oracles.checks.python import black, imports, mypy, pyright, ruff, ty, vulture
from oracles.checks.rows import row
from oracles.checks.rust import cargo, machete, rustfmt

ORACLES: tuple[Oracle, ...] = (
    secrets.ORACLE,
    conflicts.ORACLE,
    syntax.ORACLE,
    sql.ORACLE,
    ruff.LINTER,
    biome.LINTER,
    oxlint.ORACLE,
    eslint.ORACLE,
    shellcheck.ORACLE,
    rules.ORACLE,
    lsp.ORACLE,
    pii.ORACLE,
    tamper.ORACLE,
    docs.ORACLE,
    mypy.ORACLE,
    pyright.ORACLE,
    ty.ORACLE,
    imports.ORACLE,
    vulture.ORACLE,
    tsc.ORACLE,
    tsc.VUE,
    knip.ORACLE,
    cargo.ORACLE,
    machete.ORACLE,
    go.VET,
    locks.ORACLE,
    django_migrations.ORACLE,
    alembic.ORACLE,
    testing.ORACLE,
    # Before the formatters, so that black has the last word on what isort wrote.
    *map(custom.from_row, row.bundled()),
    pre_commit.ORACLE,
    ruff.FORMATTER,
    black.FORMATTER,
    biome.FORMATTER,
    prettier.FORMATTER,
    rustfmt.FORMATTER,
)

CONFIG_KEYS = {oracle.name: oracle.config_keys for oracle in ORACLES}
NAMES = tuple(CONFIG_KEYS)
