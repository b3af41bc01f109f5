"""Says what goes unchecked until `oracles init` is run, or run again."""

import glob
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from oracles.adopt import record
from oracles.checks import pre_commit_config
from oracles.checks.context import RunContext
from oracles.core.phrases import list_some
from oracles.state.cache import digest
from oracles.system import files

if TYPE_CHECKING:
    from oracles.adopt.survey import Survey

_ENTRY_POINTS = (
    *(".github/workflows/*.y*ml", ".gitea/workflows/*.y*ml", ".forgejo/workflows/*.y*ml"),
    *(".gitlab-ci.y*ml", ".husky/pre-*", "*lefthook.*", ".lefthook.*", ".config/lefthook.*"),
    *("package.json", "*[Mm]akefile", "[Jj]ustfile", ".justfile", "tox.*", "noxfile.py"),
    *pre_commit_config.FILES,
)
_MAX_NAMED = 4
_MAX_WIDTH = 50


@dataclass(frozen=True)
class Notice:
    text: str
    key: str
    """It is the same for news that the user has already had."""


def stamp(context: RunContext) -> str | None:
    """Return a digest of the files that the notice depends on, or `None` if there are none.

    It is much cheaper than the notice, which a hook works out only for a stamp that is new.
    """
    root, earlier = context.root, record.load(context.root, context.env)
    paths = {path for pattern in _ENTRY_POINTS for path in glob.glob(pattern, root_dir=root)}
    paths.update(earlier.files if earlier else ())
    texts = [f"{path}\n{files.text_or_empty(root / path)}" for path in sorted(paths)]
    return digest(str(root), repr(earlier), *texts) if paths else None


def notice(context: RunContext) -> Notice | None:
    # Imported late: a hook seldom gets this far, and the readers are slow to load.
    from oracles.adopt import survey

    found = survey.take(context.root)
    earlier = record.load(context.root, context.env)
    if earlier is None:
        unchecked = list(dict.fromkeys(_unchecked(found, context)))
        names = list_some(unchecked, _MAX_NAMED)
        text = f"until you run `oracles init`, hooks leave out {names}"
        return Notice(text, f"never adopted {context.root}") if unchecked else None
    now = commands_by_file(found)
    changed = sorted({path for path, _ in now.items() ^ earlier.commands.items()})
    names = list_some(changed, _MAX_NAMED)
    text = f"what {names} runs has changed since `oracles init`; run that again to follow it"
    return Notice(text, f"{context.root} {now}") if changed else None


def commands_by_file(found: "Survey") -> dict[str, str]:
    by_file = defaultdict(set)
    for item in found.found:
        step = item.command.step
        words = (*item.command.words, *step.requirements)
        by_file[step.origin].add(repr((words, step.folder, step.refusal)))
    return {path: digest(*sorted(commands)) for path, commands in by_file.items()}


def _unchecked(found: "Survey", context: RunContext) -> Iterator[str]:
    """Name the tests and the checks that do more than an oracle does by itself."""
    from oracles.adopt.adoption import HOOKS, TESTS
    from oracles.adopt.classify import Check, Hooks, Tests

    def is_open(name: str) -> bool:
        settings = context.settings.of(name)
        return settings.enabled and not (settings.opted_in or settings.command)

    own_commands = [settings.command for settings in context.settings.oracles.values()]
    for item in sorted(found.found, key=lambda item: not isinstance(item, Tests)):
        if isinstance(item, Tests) and is_open(TESTS):
            yield f"its tests ({item.suite.runner})"
        elif isinstance(item, Hooks) and is_open(HOOKS):
            yield "its pre-commit hooks"
        elif isinstance(item, Check) and is_open(item.known.oracle):
            known = item.known
            plain = f"{known.only_checks} {known.implied}".split()
            adds = not known.oracle or item.is_strict or set(item.options).difference(plain)
            if adds and not any(command and known.program in command for command in own_commands):
                yield f"`{textwrap.shorten(item.shown.text, _MAX_WIDTH, placeholder=' …')}`"
