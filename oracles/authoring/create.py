"""Adds a rule to a project: a new one to be finished, or one of the optional bundled ones."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from oracles.authoring import from_commit, listing, rule_folders, run_tests, template
from oracles.authoring.rule_folders import Home
from oracles.checks.context import RunContext
from oracles.checks.rules.discover import RULES_FOLDER, Origin
from oracles.checks.rules.rule_files import Document, Reader, shown
from oracles.checks.workspace import Workspace
from oracles.config.schema import suggestion_or_list
from oracles.core.errors import OraclesError
from oracles.system import dirs, files


@dataclass(frozen=True)
class Creation:
    written: tuple[Path, ...]
    advice: tuple[str, ...]


def new(
    rule_id: str, language: str, fix: str | None, personal: bool, context: RunContext
) -> Creation:
    if not template.ID.fullmatch(rule_id):
        raise OraclesError(
            f'"{rule_id}" cannot be an id; use up to 100 letters, digits, hyphens, underscores and '
            "dots, starting with a letter or digit, as in `refund-is-audited`"
        )
    advice = _clashes([rule_id], personal, context)
    from_commit.in_language(
        [], language, context
    )  # Refuses a language that ast-grep does not know.
    lesson = None if fix is None else from_commit.lesson(fix, language, context)
    if lesson and lesson.left_out:
        advice.append(f"The fix changed {lesson.left_out} more places, which were left out.")

    home = rule_folders.home(context, personal=personal)
    cases = (lesson.valid, lesson.invalid) if lesson else ((), ())
    texts = {
        home.rules / f"{rule_id}.yml": template.rule(rule_id, language, lesson),
        home.examples.path / f"{rule_id}-test.yml": template.examples(rule_id, *cases),
    }
    return _create(texts, home, advice)


def optional(workspace: Workspace) -> dict[str, list[Document]]:
    """The rules on offer, by the name of their file. One file may hold several."""
    offers: dict[str, list[Document]] = {}
    for rule in Reader(workspace).documents([_optional_folder() / RULES_FOLDER]):
        offers.setdefault(rule.file.stem, []).append(rule)
    return offers


def add(name: str, personal: bool, context: RunContext) -> Creation:
    offers = optional(context)
    if name not in offers:
        hint = suggestion_or_list(name, offers)
        raise OraclesError(f'there is no optional rule "{name}"{hint}')
    ids = [rule.id for rule in offers[name]]
    advice = _clashes(ids, personal, context)

    home = rule_folders.home(context, personal=personal)
    shelf = rule_folders.ExamplesFolder.under(_optional_folder())
    examples = Reader(context).documents([shelf.path], passing_over=[shelf.snapshots])
    copies = {rule.file: home.rules for rule in offers[name]}
    copies |= {each.file: home.examples.path for each in examples if each.id in ids}
    texts = {folder / file.name: files.text_or_empty(file) for file, folder in copies.items()}
    created = _create(texts, home, advice)

    added = (entry for entry in listing.take(context).entries if entry.rule.file in texts)
    snapshots = (run_tests.record_snapshot(entry, context) for entry in added)
    return Creation((*created.written, *filter(None, snapshots)), created.advice)


def _optional_folder() -> Path:
    return dirs.bundled("rules") / "optional"


def _clashes(ids: Collection[str], personal: bool, context: RunContext) -> list[str]:
    """Advice on each rule of another origin with one of `ids`. One of the same is an error."""
    origin = Origin.PERSONAL if personal else Origin.PROJECT
    advice = []
    for rule in (each.rule for each in listing.take(context).entries if each.rule.id in ids):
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
