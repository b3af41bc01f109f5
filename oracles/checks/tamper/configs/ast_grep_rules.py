"""Finds changes that weaken an ast-grep rule, following rules across files and renames."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from oracles.checks.rules.discover import CONFIG_NAMES, OWN_FOLDER, RULES_FOLDER
from oracles.checks.tamper.configs import readers
from oracles.checks.tamper.configs.readers import Side, UnparsedError
from oracles.config.compare import Loss, added, narrowed, rank
from oracles.core.tables import Table, items, table, words
from oracles.system import dirs

_Rules = dict[str, tuple[str, Table]]
"""The file and fields of each rule, by id."""


def losses(paths: Iterable[str], before: Side, after: Side) -> Iterator[tuple[str, Loss]]:
    old: _Rules = {}
    new: _Rules = {}
    for path in paths:
        try:
            was, now = _rules_in(path, before), _rules_in(path, after)
        except UnparsedError:
            continue
        old |= was
        new |= now
    new_ids = [name for name in new if name not in old]
    if new_ids:
        # A rule overrides a bundled one of the same id.
        old |= {name: rule for name, rule in _bundled(before).items() if name in new_ids}

    for name, (path, rule) in old.items():
        if _severity(rule) == 0:
            continue
        matcher = rule.get("rule")
        renamed = (new_id for new_id in new_ids if _covers(new[new_id][1].get("rule"), matcher))
        successor = name if name in new else next(renamed, None)
        if successor is None:
            yield path, Loss(f"the rule `{name}` was deleted", rule=name)
        else:
            new_path, new_rule = new[successor]
            yield from ((new_path, loss) for loss in _weakened(successor, rule, new_rule))


def _rules_in(path: str, side: Side) -> _Rules:
    text = side.text(path) or ""
    if "language" not in text or "rule" not in text or not _is_loaded(path, side):
        return {}
    return {str(rule["id"]): (path, rule) for rule in readers.yaml_documents(text) if "id" in rule}


def _is_loaded(path: str, side: Side) -> bool:
    context = side.context
    rule_dirs = [context.root / OWN_FOLDER / RULES_FOLDER, dirs.config(context.env) / RULES_FOLDER]
    for folder in context.parents(path):
        for name in CONFIG_NAMES:
            text = side.text(os.path.relpath(folder / name, context.root)) or ""
            rule_dirs += [folder / entry for entry in words(readers.from_yaml(text), "ruleDirs")]
    file = context.root / path
    return any(
        file.is_relative_to(rule_dir) and "/." not in f"/{file.relative_to(rule_dir)}"
        for rule_dir in map(Path, map(os.path.normpath, [*rule_dirs, *context.settings.rule_dirs]))
    )


def _bundled(side: Side) -> _Rules:
    rules: _Rules = {}
    for file in (dirs.bundled("rules") / RULES_FOLDER).glob("*.yml"):
        for rule in readers.yaml_documents(side.context.files.text(file)):
            rules[str(rule.get("id"))] = ("", rule)
    return rules


def _severity(rule: Table) -> int:
    return rank(rule.get("severity", "hint")) or 0


def _weakened(name: str, old: Table, new: Table) -> Iterator[Loss]:
    if _severity(new) < _severity(old):
        severity = new.get("severity", "hint")
        yield Loss(f"the rule `{name}` was downgraded to {severity}", "severity", rule=name)
        return
    for loss in (
        *narrowed("files", words(old, "files"), words(new, "files")),
        *added("ignores", words(old, "ignores"), words(new, "ignores")),
    ):
        yield Loss(f"the rule `{name}` was narrowed: {loss.message}", loss.word, rule=name)
    constraints, new_constraints = table(old, "constraints"), table(new, "constraints")
    utilities = table(new, "utils")
    if not (
        str(new.get("language")).lower() == str(old.get("language")).lower()
        and _covers(new.get("rule"), old.get("rule"))
        and all(_covers(value, constraints.get(key)) for key, value in new_constraints.items())
        and all(utilities.get(key, util) == util for key, util in table(old, "utils").items())
    ):
        yield Loss(f"the rule `{name}` was changed, and may match less", rule=name)


def _covers(wide: object, narrow: object) -> bool:
    """Return whether `wide` is sure to match everything that `narrow` does."""
    given = _conditions(narrow)
    return bool(given) and all(_is_implied(condition, given) for condition in _conditions(wide))


def _conditions(matcher: object) -> list[tuple[str, object]]:
    """Flatten a matcher into the conditions that must all hold."""
    conditions = [(key, value) for key, value in table(matcher).items() if key != "all"]
    for part in items(table(matcher).get("all")):
        conditions += _conditions(part)
    return conditions


def _is_implied(condition: tuple[str, object], given: list[tuple[str, object]]) -> bool:
    key, value = condition
    same_key = [operand for name, operand in given if name == key]
    if key == "not":
        return any(_covers(operand, value) for operand in same_key)
    if key != "any":
        return value in same_key

    def is_covered(matcher: object) -> bool:
        return any(_covers(choice, matcher) for choice in items(value))

    combined = {"all": [{name: operand} for name, operand in given]}
    return is_covered(combined) or any(all(map(is_covered, items(cases))) for cases in same_key)
