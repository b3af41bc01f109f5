"""What weakens an ast-grep rule. Rules are followed across files, and through a change of id."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from oracles.checks.rules.discover import CONFIG_NAMES, OWN_FOLDER, RULES_FOLDER
from oracles.checks.tamper.configs import readers
from oracles.checks.tamper.configs.readers import Side, UnparsedError
from oracles.config.compare import Loss, added, confined, items, rank, table, words
from oracles.config.schema import Table
from oracles.system import dirs

SUFFIXES = (".yml", ".yaml")

_Rules = dict[str, tuple[str, Table]]
"""By id: the rule's file and its fields."""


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
    arrivals = [name for name in new if name not in old]
    if arrivals:
        # A rule overrides a bundled one of the same id.
        old |= {name: rule for name, rule in _bundled(before).items() if name in arrivals}

    for name, (path, rule) in old.items():
        renamed = (each for each in arrivals if _covers(new[each][1].get("rule"), rule.get("rule")))
        heir = name if name in new else next(renamed, None)
        if _severity(rule) == 0:
            continue
        if heir is None:
            yield path, Loss(f"the rule `{name}` was deleted", rule=name)
        else:
            yield from ((new[heir][0], loss) for loss in _weakened(heir, rule, new[heir][1]))


def _rules_in(path: str, side: Side) -> _Rules:
    text = side.text(path) or ""
    if "language" not in text or "rule" not in text or not _is_loaded(path, side):
        return {}
    return {str(each["id"]): (path, each) for each in readers.yaml_documents(text) if "id" in each}


def _is_loaded(path: str, side: Side) -> bool:
    context = side.context
    places = [context.root / OWN_FOLDER / RULES_FOLDER, dirs.config(context.env) / RULES_FOLDER]
    for folder in context.parents(path):
        for name in CONFIG_NAMES:
            config = readers.from_yaml(
                side.text(os.path.relpath(folder / name, context.root)) or ""
            )
            places += [folder / each for each in words(config, "ruleDirs")]
    file = context.root / path
    return any(
        file.is_relative_to(place) and "/." not in f"/{file.relative_to(place)}"
        for place in map(Path, map(os.path.normpath, [*places, *context.settings.rule_dirs]))
    )


def _bundled(side: Side) -> _Rules:
    files = (dirs.bundled("rules") / RULES_FOLDER).glob("*.yml")
    rules = (
        each for file in files for each in readers.yaml_documents(side.context.files.text(file))
    )
    return {str(rule.get("id")): ("", rule) for rule in rules}


def _severity(rule: Table) -> int:
    return rank(rule.get("severity", "hint")) or 0


def _weakened(name: str, old: Table, new: Table) -> Iterator[Loss]:
    if _severity(new) < _severity(old):
        severity = new.get("severity", "hint")
        yield Loss(f"the rule `{name}` was downgraded to {severity}", "severity", rule=name)
        return
    for loss in (
        *confined("files", words(old, "files"), words(new, "files")),
        *added("ignores", words(old, "ignores"), words(new, "ignores")),
    ):
        yield Loss(f"the rule `{name}` was narrowed: {loss.message}", loss.word, rule=name)
    constraints, utilities = table(old, "constraints"), table(new, "utils")
    if not (
        str(new.get("language")).lower() == str(old.get("language")).lower()
        and _covers(new.get("rule"), old.get("rule"))
        and all(
            _covers(each, constraints.get(key)) for key, each in table(new, "constraints").items()
        )
        and all(utilities.get(key, each) == each for key, each in table(old, "utils").items())
    ):
        yield Loss(f"the rule `{name}` was changed, and may match less", rule=name)


def _covers(wide: object, narrow: object) -> bool:
    """Whether one matcher is sure to match all that another does."""
    given = _conditions(narrow)
    return bool(given) and all(_follows(each, given) for each in _conditions(wide))


def _conditions(matcher: object) -> list[tuple[str, object]]:
    """All that must hold for a match."""
    own = [(key, value) for key, value in table(matcher).items() if key != "all"]
    return own + [each for part in items(table(matcher).get("all")) for each in _conditions(part)]


def _follows(condition: tuple[str, object], given: list[tuple[str, object]]) -> bool:
    key, value = condition
    alike = [each for name, each in given if name == key]
    if key == "any":
        choices, whole = items(value), {"all": [{name: each} for name, each in given]}
        cases = ([whole], *map(items, alike))
        return any(all(any(_covers(c, case) for c in choices) for case in each) for each in cases)
    if key == "not":
        return any(_covers(each, value) for each in alike)
    return value in alike
