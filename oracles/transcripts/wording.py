"""The figures and phrases that the text and the page share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from oracles.core.phrases import plural
from oracles.state.finding_log import Resolution
from oracles.transcripts.summary import Session
from oracles.transcripts.timeline import Step

AT_LEAST = "≥"
NOTHING = "-"
TOKEN_NAMES = {
    "input": "Input",
    "output": "Output",
    "cache_read": "Cache read",
    "cache_write": "Cache write",
}


def number(count: float, at_least: bool = False) -> str:
    return f"{AT_LEAST * at_least}{count:,.0f}"


def dollars(amount: float | None, at_least: bool = False) -> str:
    return NOTHING if amount is None else f"{AT_LEAST * at_least}${amount:,.2f}"


def duration(seconds: float) -> str:
    if seconds < 9.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    if minutes < 60:
        return f"{minutes} min {rest:02} s" if minutes else f"{rest} s"
    return f"{minutes // 60} h {minutes % 60:02} min"


def moment(at: float, layout: str = "%Y-%m-%d %H:%M") -> str:
    return datetime.fromtimestamp(at).strftime(layout)


def caught_and_left(session: Session) -> tuple[str, str]:
    """Without our hooks, a zero would pass for a clean session."""
    if not session.had_hooks:
        return NOTHING, NOTHING
    return number(session.caught), number(session.left, session.left_at_least)


def resolution(step: Step) -> str:
    """Say what became of a finding."""
    catch = step.catch
    assert catch
    if catch.seconds_to_fix is not None:
        calls = f" and {plural(step.calls_to_fix, 'call')}" if step.calls_to_fix else ""
        return f"fixed after {duration(catch.seconds_to_fix)}{calls}"
    if not catch.blocks and catch.resolution is not Resolution.SUPPRESSED:
        return "advice"
    return catch.resolution or "outcome not recorded"


def caveats(sessions: Sequence[Session]) -> Iterator[str]:
    if any(session.usage.calls_at_least for session in sessions):
        yield (
            f'{AT_LEAST} means "at least": the session is still running, was killed, is a fork, '
            "or made calls that its transcript leaves out."
        )
    if any(session.left_at_least for session in sessions):
        yield "At least so many findings were left: the outcome of some is not on record."
    if unhooked := sum(not session.had_hooks for session in sessions):
        yield (
            f"The hooks did not run in {plural(unhooked, 'session')}. "
            "`oracles sessions replay` shows what they would have caught."
        )
    unknown, broken = (sum(s.unread[kind] for s in sessions) for kind in ("unknown", "broken"))
    if unknown or broken:
        yield f"Passed over {plural(unknown, 'unknown row')} and {plural(broken, 'broken row')}."


@dataclass(frozen=True)
class Measure:
    """One line of a comparison."""

    name: str
    values: tuple[float, float]
    shown: tuple[str, str]

    @property
    def change(self) -> str:
        first, second = self.values
        if NOTHING in self.shown or not first or first == second:
            return ""
        return f"{(second - first) / first:+,.0%}"


def comparison(first: Session, second: Session) -> dict[str, list[Measure]]:
    """Put two sessions' figures side by side, in groups."""
    names = [name for name, _ in (first.tools + second.tools).most_common()]
    ours, theirs = _figures(first, names), _figures(second, names)
    groups: dict[str, list[Measure]] = {}
    for (group, name), (value, shown) in ours.items():
        other_value, other_shown = theirs[group, name]
        measure = Measure(name, (value, other_value), (shown, other_shown))
        groups.setdefault(group, []).append(measure)
    return groups


def _figures(session: Session, tools: Sequence[str]) -> dict[tuple[str, str], tuple[float, str]]:
    usage = session.usage
    figures = {
        ("Work", "Time"): (session.seconds, duration(session.seconds)),
        ("Work", "Model calls"): (usage.calls, number(usage.calls, usage.calls_at_least)),
        ("Work", "Tool calls"): (session.tools.total(), number(session.tools.total())),
    }
    for name, count in session.counts.items():
        figures["Work", name.capitalize()] = (count, number(count))
    for name, count in zip(TOKEN_NAMES.values(), usage.tokens, strict=True):
        figures["Tokens", name] = (count, number(count, usage.at_least))
    figures["Tokens", "Cost"] = (usage.dollars or 0, dollars(usage.dollars, usage.at_least))
    for name in tools:
        figures["Calls by tool", name] = (session.tools[name], number(session.tools[name]))
    caught, left = caught_and_left(session)
    figures["Findings", "Caught"] = (session.caught, caught)
    figures["Findings", "Left"] = (session.left, left)
    return figures
