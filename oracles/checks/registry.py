"""Every oracle. A new one is a module, a line here and a test."""

from oracles.checks import (
    black,
    conflicts,
    gofmt,
    pii,
    ruff,
    rules,
    rustfmt,
    secrets,
    shellcheck,
    syntax,
)
from oracles.checks.javascript import biome, eslint, oxlint, prettier
from oracles.checks.oracle import Oracle

ORACLES: tuple[Oracle, ...] = (
    secrets.ORACLE,
    conflicts.ORACLE,
    syntax.ORACLE,
    ruff.LINTER,
    biome.LINTER,
    oxlint.ORACLE,
    eslint.ORACLE,
    shellcheck.ORACLE,
    rules.ORACLE,
    pii.ORACLE,
    ruff.FORMATTER,
    black.FORMATTER,
    biome.FORMATTER,
    prettier.FORMATTER,
    rustfmt.FORMATTER,
    gofmt.FORMATTER,
)

NAMES = tuple(oracle.name for oracle in ORACLES)
