"""Words what `oracles init` would adopt, what it leaves and what it could not read."""

import os
import textwrap
from collections import defaultdict
from collections.abc import Collection, Iterator

from oracles.adopt import classify
from oracles.adopt.adoption import Adoption
from oracles.adopt.proposal import Proposal
from oracles.adopt.steps import Command
from oracles.report.lines import one_line

_WIDTH = 100
_NAME_WIDTH = 48


def adopted(proposal: Proposal, edited: Collection[str]) -> Iterator[str]:
    """List each oracle with the whole of every command that the user would be agreeing to."""
    width = max(map(len, proposal.adoptions), default=0)
    for name, adoption in proposal.adoptions.items():
        details = list(dict.fromkeys(_details(adoption)))
        if name in edited:
            details.append("(your own edits of its settings stay)")
        for number, detail in enumerate(details):
            yield f"{'' if number else name:{width}}  {detail}"


def _details(adoption: Adoption) -> Iterator[str]:
    tables = adoption.table.get("suites") or [adoption.table] * len(adoption.commands)
    for command, table in zip(adoption.commands, tables, strict=True):
        step = command.step
        env = "".join(f"{name}={value} " for name, value in table.get("env", {}).items())
        where = f"in {step.folder}, " if step.folder else ""
        servers = f", where CI starts {' and '.join(step.services)}" if step.services else ""
        yield f"{env}{one_line(command.text)}  ({where}from {step.origin}{servers})"
    if not adoption.commands:
        yield "as the project's files call for it"


def left(proposal: Proposal) -> Iterator[str]:
    """Name each step that is left, by file and by reason."""
    taken = {one.words for adoption in proposal.adoptions.values() for one in adoption.commands}
    by_file: dict[str, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
    set_up: dict[str, None] = {}
    for item in proposal.left:
        if item.reason == classify.SETS_UP:
            set_up[os.path.basename(item.command.words[0])] = None
        elif item.command.words not in taken:
            by_file[item.command.step.origin][item.reason][_name(item.command)] = None
    for origin, by_reason in by_file.items():
        yield origin
        for reason, names in by_reason.items():
            yield from _wrapped(f"{reason}: {'; '.join(names)}", indent="  ")
    if set_up:
        yield from _wrapped(f"{classify.SETS_UP}: {', '.join(set_up)}", indent="")


def _name(command: Command) -> str:
    words = command.words[1:] if command.words[0] == "uses:" else command.words
    text = one_line(" ".join(words)).replace(";", "")
    shortened = textwrap.shorten(text, _NAME_WIDTH, placeholder=" …", break_on_hyphens=False)
    return shortened if len(shortened) > len(words[0]) else words[0]


def _wrapped(text: str, indent: str) -> list[str]:
    return textwrap.wrap(
        text,
        _WIDTH,
        initial_indent=indent,
        subsequent_indent=f"{indent}    ",
        break_long_words=False,
        break_on_hyphens=False,
    )
