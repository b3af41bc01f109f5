"""Adds up a session's model calls and tokens, and knows when the sum may fall short."""

from dataclasses import dataclass

from oracles.transcripts.events import Exit, Reply, Tokens

_MAX_OPEN_REPLIES = 1000


@dataclass(frozen=True)
class Usage:
    calls: int
    tokens: Tokens
    dollars: float | None
    """The client's own estimate."""
    at_least: bool
    """The model may have served more tokens than the transcript shows."""
    calls_at_least: bool


class Meter:
    def __init__(self) -> None:
        self._seen: set[int] = set()
        self._open: dict[int, Tokens] = {}
        """Only the latest replies can still grow, and memory should not grow with the session."""
        self._sum = Tokens()
        self._exit: Exit | None = None
        self._is_over = False

    def add(self, reply: Reply) -> Tokens:
        """Count a reply once, by its largest usage. Return what this part of it added."""
        key = hash(reply.id)
        if key not in self._seen:
            self._seen.add(key)
            self._open[key] = Tokens()
            if len(self._open) > _MAX_OPEN_REPLIES:
                del self._open[next(iter(self._open))]
        if (earlier := self._open.get(key)) is None:
            return Tokens()
        self._open[key] = earlier.largest(reply.tokens)
        added = self._open[key].minus(earlier)
        self._sum = self._sum.plus(added)
        return added

    def note_exit(self, totals: Exit) -> None:
        self._exit, self._is_over = totals, True

    def note_work(self) -> None:
        """Note that the main agent is at work, so that no earlier totals are final."""
        self._is_over = False

    def usage(self) -> Usage:
        """Prefer the client's totals, as a reply's rows may never get its final count of output."""
        totals = self._exit or Exit(Tokens(), None)
        # A run that was killed is missing from the totals, even from those of a later run.
        tokens = totals.tokens.largest(self._sum)
        at_least = not self._is_over or tokens != totals.tokens
        has_unseen_calls = tokens._replace(output=0) != self._sum._replace(output=0)
        calls = len(self._seen)
        return Usage(calls, tokens, totals.dollars, at_least, at_least or has_unseen_calls)
