"""Add a rule to a project: a new one to finish by hand, or an optional bundled one."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from oracles.authoring import from_commit, listing, rule_folders, run_tests, template
from oracles.authoring.rule_folders import Home
from oracles.checks.context import RunContext
from oracles.checks.rules.discover import RULES_FOLDER, Origin
from oracles.checks.rules.examples import ExamplesFolder
from oracles.checks.rules.rule_files import Document, Reader, shown
from oracles.checks.workspace import Workspace
from oracles.config.schema import suggestion_or_list
from oracles.core.errors import OraclesError
from oracles.system import dirs, files

_OPTIONAL = "optional"


@dataclass(frozen=True)
class Creation:
    written: tuple[Path, ...]
    advice: tuple[str, ...]


def new(
    rule_id: str, language: str | None, fix: str | None, personal: bool, context: RunContext
) -> Creation:
    if not template.ID.fullmatch(rule_id):
        raise OraclesError(
            f'"{rule_id}" cannot be an id; use up to 100 letters, digits, hyphens, underscores and '
            "dots, starting with a letter or digit, as in `refund-is-audited`"
        )
    advice = _clashes([rule_id], personal, context)
    if language is not None:
        from_commit.in_language([], language, context)  # Raises for an unknown language.
    bug_fix = None if fix is None else from_commit.analyse(fix, language, context)
    language = bug_fix.language if bug_fix else language
    if language is None:
        raise OraclesError("give the rule's --language, or --from-fix to take it from a commit")
    if bug_fix and bug_fix.left_out:
        advice.append(f"The fix changed {bug_fix.left_out} more places, which were left out.")

    home = rule_folders.home(context, personal=personal)
    cases = (bug_fix.valid, bug_fix.invalid) if bug_fix else ((), ())
    texts = {
        home.rules / f"{rule_id}.yml": template.rule(rule_id, language, bug_fix),
        home.examples.path / f"{rule_id}-test.yml": template.examples(rule_id, *cases),
    }
    return _create(texts, home, advice)


def optional(workspace: Workspace) -> dict[str, list[Document]]:
    """Group the optional bundled rules by the stem of their file, which may hold several."""
    available: dict[str, list[Document]] = {}
    for rule in Reader(workspace).documents([dirs.bundled("rules") / _OPTIONAL / RULES_FOLDER]):
        available.setdefault(rule.file.stem, []).append(rule)
    return available


def add(name: str, personal: bool, context: RunContext) -> Creation:
    available = optional(context)
    if name not in available:
        hint = suggestion_or_list(name, available)
        raise OraclesError(f'there is no optional rule "{name}"{hint}')
    ids = [rule.id for rule in available[name]]
    advice = _clashes(ids, personal, context)

    home = rule_folders.home(context, personal=personal)
    bundled = ExamplesFolder.under(dirs.bundled("rules") / _OPTIONAL)
    tests = Reader(context).documents([bundled.path], passing_over=[bundled.snapshots])
    copies = {rule.file: home.rules for rule in available[name]}
    copies |= {test.file: home.examples.path for test in tests if test.id in ids}
    texts = {folder / file.name: files.text_or_empty(file) for file, folder in copies.items()}
    created = _create(texts, home, advice)

    added = (entry for entry in listing.take(context).entries if entry.rule.file in texts)
    snapshots = (run_tests.record_snapshot(entry, context) for entry in added)
    return Creation((*created.written, *filter(None, snapshots)), created.advice)


def _clashes(ids: Collection[str], personal: bool, context: RunContext) -> list[str]:
    """Describe the rules of other origins that use one of `ids`. Raise for the same origin."""
    origin = Origin.PERSONAL if personal else Origin.PROJECT
    advice = []
    for rule in [entry.rule for entry in listing.take(context).entries if entry.rule.id in ids]:
        file = shown(rule.file, context)
        if rule.origin is origin:
            raise OraclesError(f"`{rule.id}` already exists in {file}, so nothing was written")
        ranks = list(Origin)
        relation = "overrides" if ranks.index(origin) > ranks.index(rule.origin) else "gives way to"
        advice.append(f"It {relation} the rule of the same id in {file}.")
    return advice


def _create(texts: dict[Path, str], home: Home, advice: list[str]) -> Creation:
    texts = texts | home.missing_config
    rule_folders.create(texts)
    return Creation(tuple(texts), (*advice, *home.advice))
