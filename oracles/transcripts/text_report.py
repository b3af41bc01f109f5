"""Renders sessions for a terminal."""

from collections.abc import Sequence

from oracles.report.lines import paragraphs, table
from oracles.transcripts import wording
from oracles.transcripts.safe_text import safe
from oracles.transcripts.summary import Session
from oracles.transcripts.timeline import Step, Timeline
from oracles.transcripts.wording import TOKEN_NAMES, dollars, duration, moment, number

_PROMPT_CHARS = 50
_TEXT_CHARS = 160
_NAME_WIDTH = 10


def listing(sessions: Sequence[Session], project: str) -> str:
    if not sessions:
        return f"No Claude Code session was found for {project}."
    tokens = (name.upper() for name in TOKEN_NAMES.values())
    header = ("ID", "STARTED", "TIME", "CALLS", *tokens, "COST", "CAUGHT", "LEFT", "FIRST PROMPT")
    rows = table([header, *map(_listed, sessions)], right=range(2, len(header) - 1))
    return paragraphs(rows, wording.caveats(sessions))


def one(session: Session, timeline: Timeline) -> str:
    usage = session.usage
    counts = zip(TOKEN_NAMES.values(), usage.tokens, strict=True)
    tokens = ", ".join(f"{number(count, usage.at_least)} {name.lower()}" for name, count in counts)
    if usage.dollars is not None:
        tokens += f" ({dollars(usage.dollars, usage.at_least)})"
    calls = f"{number(usage.calls, usage.calls_at_least)} to the model"
    caught, left = wording.caught_and_left(session)
    facts = {
        "Session": session.id,
        "Fork of": session.forked_from,
        "Folder": session.folder,
        "Branch": session.branch,
        "Time": f"{duration(session.seconds)} from {moment(session.started)}",
        "Calls": f"{calls}, {number(session.tools.total())} to tools",
        "Tokens": tokens,
        "Findings": f"{caught} caught, {left} left" if session.had_hooks else wording.NOTHING,
    }
    heading = [f"{name:<{_NAME_WIDTH}}{fact}" for name, fact in facts.items() if fact]
    lines = []
    day = moment(session.started, "%F")
    for step in timeline.steps:
        if day != (day := moment(step.at, "%F")):
            lines.append(day)
        lines.append(_step(step))
    return paragraphs(heading, lines, wording.caveats([session]))


def comparison(sides: Sequence[tuple[Session, Timeline]]) -> str:
    (first, _), (second, _) = sides
    heading = [
        f"{letter}  {side.short_id}  {moment(side.started)}  {safe(side.first_prompt, _TEXT_CHARS)}"
        for letter, side in (("A", first), ("B", second))
    ]
    rows = []
    for group, measures in wording.comparison(first, second).items():
        rows += [("", "", "", ""), (group.upper(), "A", "B", "CHANGE")]
        rows += [(measure.name, *measure.shown, measure.change) for measure in measures]
    lines = heading + table(rows, right=(1, 2, 3))
    return paragraphs(lines, wording.caveats([first, second]))


def _listed(session: Session) -> tuple[str, ...]:
    usage = session.usage
    return (
        session.short_id,
        moment(session.started),
        duration(session.seconds),
        number(usage.calls, usage.calls_at_least),
        *(number(count, usage.at_least) for count in usage.tokens),
        dollars(usage.dollars, usage.at_least),
        *wording.caught_and_left(session),
        safe(session.first_prompt, _PROMPT_CHARS),
    )


def _step(step: Step) -> str:
    name, text = step.name, safe(step.text, _TEXT_CHARS)
    if step.kind == "notice":
        text = step.text
    if step.catch:
        name = "finding"
        text = f"{step.catch.place} {step.name} {text}".rstrip() + f" [{wording.resolution(step)}]"
    if step.seconds and step.seconds >= 1:
        text += f" ({duration(step.seconds)})"
    if step.error:
        text += f" [{safe(step.error, _TEXT_CHARS)}]"
    agent = f"  {safe(step.agent, _PROMPT_CHARS)} > " if step.agent else ""
    return f"{moment(step.at, '%T')}  {agent}{name:<{_NAME_WIDTH}} {text.strip()}".rstrip()
