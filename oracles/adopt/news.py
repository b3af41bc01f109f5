"""Says what goes unchecked until `oracles init` is run, or run again."""

import glob
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from oracles.adopt import record
from oracles.checks.context import RunContext
from oracles.report.lines import list_some
from oracles.state.cache import digest
from oracles.system import files

if TYPE_CHECKING:
    from oracles.adopt.survey import Survey

_ENTRY_POINTS = (
    *(".github/workflows/*.y*ml", ".gitea/workflows/*.y*ml", ".forgejo/workflows/*.y*ml"),
    *(".gitlab-ci.y*ml", ".husky/pre-*", "*lefthook.*", ".lefthook.*", ".pre-commit-config.yaml"),
    *("package.json", "Makefile", "justfile", "tox.ini", "noxfile.py"),
)
_MAX_NAMED = 4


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
        text = f"this project also runs {names}, which hooks do not until you run `oracles init`"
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
    from oracles.adopt import proposal

    adoptions = proposal.make(found, context).adoptions
    for name in sorted(adoptions, key=lambda name: name != proposal.TESTS):
        adoption, settings = adoptions[name], context.settings.of(name)
        needs_consent = name in (proposal.TESTS, proposal.HOOKS)
        adds_something = needs_consent or adoption.table.keys() - {"enabled"}
        if adds_something and not (settings.opted_in or settings.command):
            text = f"`{adoption.commands[0].text}`"
            yield f"tests ({text})" if name == proposal.TESTS else text
