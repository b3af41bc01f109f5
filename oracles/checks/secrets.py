"""Finds credentials in any text that git would commit."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from oracles.checks.base import ALWAYS_ON, Problem, TextOracle
from oracles.checks.context import RunContext
from oracles.checks.tools import Plan
from oracles.config import schema
from oracles.core.change import Source
from oracles.core.errors import OraclesError
from oracles.core.finding import Basis, Finding, Tempo
from oracles.git import filters
from oracles.leaks import secrets
from oracles.leaks.leak import as_findings, fingerprint
from oracles.leaks.secrets import baseline, tokens

_BASELINE = ".secrets.baseline"
_REMEDY = (
    "Read it from an environment variable, or keep it in a file that git ignores, such as .env. "
    "If it is not a secret, the user can allow its fingerprint in oracles.toml."
)


def _inspect(
    sources: Sequence[Source], plan: Plan, context: RunContext
) -> Iterator[Finding | Problem]:
    accepted = None
    if baseline_text := context.files.text(context.root / _BASELINE):
        try:
            accepted = baseline.parse(baseline_text)
        except ValueError as error:
            yield Problem(f"{_BASELINE} allows nothing: {error}")
    allowed = context.settings.of("secrets").get("allow", ())

    for source in sources:
        leaks = secrets.find(source.text, source.path)
        if leaks and not context.as_stored and _is_encrypted(source.path, context):
            continue
        for leak, finding in as_findings("secrets", leaks, source, _REMEDY):
            identity = fingerprint(source.text[leak.start : leak.end])
            in_baseline = accepted and accepted.allows(source.path, source.text, leak)
            if identity in allowed or in_baseline:
                continue
            # An advisory finding may be a weak password, which its fingerprint would give away.
            suffix = f" (fingerprint {identity})" if leak.blocks else ""
            message = leak.kind + suffix
            basis = Basis.PROOF if leak.is_certain else Basis.GUESS
            yield replace(finding, message=message, identity=identity, basis=basis)


def _is_encrypted(path: str, context: RunContext) -> bool:
    # A broken git must not let a secret through.
    with suppress(OraclesError):
        return bool(context.git and filters.is_encrypted(context.git, path))
    return False


ORACLE = TextOracle(
    name="secrets",
    plan=lambda path, context: Plan(configs=(context.root / _BASELINE,)),
    inspect=_inspect,
    tempo=Tempo.WRITE,
    any_file=True,
    sample=ALWAYS_ON,
    respects_excludes=False,
    reads_history=True,
    config_keys={"allow": schema.WORDS},
    warm=tokens.warm,
)
