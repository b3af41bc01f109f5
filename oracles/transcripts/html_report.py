"""Renders sessions as one page, which has no script and loads nothing."""

import os
from collections.abc import Sequence
from functools import reduce

from oracles.core.phrases import plural
from oracles.transcripts import charts, wording
from oracles.transcripts.events import Tokens
from oracles.transcripts.summary import Session
from oracles.transcripts.timeline import Step, Timeline


def listing(sessions: Sequence[Session], project: str) -> str:
    counts = [session.usage.tokens for session in sessions]
    return _render(
        "list.html",
        sessions,
        project=project,
        name=os.path.basename(project),
        total=reduce(Tokens.plus, counts, Tokens()),
        largest=reduce(Tokens.largest, counts, Tokens()),
    )


def one(session: Session, timeline: Timeline) -> str:
    turns: list[list[tuple[int, Step]]] = []
    for number, step in enumerate(timeline.steps):
        if step.kind == "prompt" or not turns:
            turns.append([])
        turns[-1].append((number, step))
    return _render("show.html", [session], session=session, timeline=timeline, turns=turns)


def comparison(sides: Sequence[tuple[Session, Timeline]]) -> str:
    sessions = [session for session, _ in sides]
    seconds = max(session.seconds for session in sessions)
    tallest = max(sum(column) for _, line in sides for column in charts.spending(line, seconds))
    groups = wording.comparison(*sessions)
    return _render(
        "compare.html", sessions, sides=sides, groups=groups, seconds=seconds, tallest=tallest
    )


def _render(template: str, sessions: Sequence[Session], **values: object) -> str:
    # Imported late, as the other formats have no use for it.
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("oracles.transcripts"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"charts": charts, "wording": wording, "plural": plural}
    environment.filters["share"] = lambda part, whole: f"{100 * part / (whole or 1):.2f}%"
    page = environment.get_template(template).render(sessions=sessions, **values)
    # In ASCII, the page reads the same whatever encoding stdout has.
    return page.encode("ascii", "xmlcharrefreplace").decode()
