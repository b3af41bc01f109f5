"""Lists what our hooks caught in a session.

The ledger knows what became of each finding, but keeps no message and forgets after a week. The
transcript has what the agent and the user were told, for as long as the client keeps it.
"""

import math
import os
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

from oracles.state.finding_log import ReportedFinding, Resolution
from oracles.transcripts.events import Feedback
from oracles.transcripts.safe_text import safe

_FINDING_LINE = re.compile(r"^ *(\S.{0,500}?):(\d{1,9}):\d+ (\S+) (.*)$", re.MULTILINE)
_ALSO = re.compile(r" \(also .*| \(advice\)$")
_ADVICE = " (advice)"
_CLOCK_SLACK = 0.01
"""A hook records a finding before it replies, but the client rounds its times."""
_MAX_AHEAD = 50
_COMPARED_CHARS = 60
"""A long message is cut sooner for the user than for the agent."""


@dataclass(frozen=True)
class Catch:
    at: float
    rule: str
    path: str
    blocks: bool
    line: int | None = None
    message: str = ""
    agent: str = ""
    oracle: str | None = None
    resolution: Resolution | None = None
    """`None` if only the transcript tells of it, and does not say."""
    ended: float | None = None

    @property
    def seconds_to_fix(self) -> float | None:
        is_fixed = self.resolution is Resolution.FIXED
        return round(self.ended - self.at, 3) if self.ended and is_fixed else None

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


class Catches:
    def __init__(self) -> None:
        self._reported: list[Catch] = []
        """Each time that the agent was told of a finding."""
        self._distinct: dict[tuple[str, str, str, int], Catch] = {}

    def add(self, feedback: Feedback, at: float, agent: str) -> None:
        """Note the findings that a hook named. One that the user is then shown was left."""
        twins: Counter[tuple[str, str, str]] = Counter()
        for path, line, rule, words in _FINDING_LINE.findall(feedback.text):
            message = _ALSO.sub("", words)
            kind = (path, rule, message[:_COMPARED_CHARS])
            twins[kind] += 1
            key = (*kind, twins[kind])
            if not feedback.to_user:
                blocks = not words.endswith(_ADVICE)
                catch = Catch(
                    at, safe(rule), safe(path), blocks, int(line), safe(message), safe(agent)
                )
                self._reported.append(catch)
                self._distinct.setdefault(key, catch)
            elif key in self._distinct:
                self._distinct[key] = replace(self._distinct[key], resolution=Resolution.LEFT)

    def joined_with(self, recorded: Sequence[ReportedFinding]) -> list[Catch]:
        """Give the ledger's findings their messages, and add those that it does not have."""
        catches = [self._with_message(group) for group in _mistakes(recorded)]
        known = {(safe(found.rule), os.path.basename(safe(found.path))) for found in recorded}
        for catch in self._distinct.values():
            if (catch.rule, os.path.basename(catch.path)) not in known:
                catches.append(catch)
        return sorted(catches, key=attrgetter("at"))

    def _with_message(self, group: Sequence[ReportedFinding]) -> Catch:
        first = group[0]
        last = max(group, key=lambda finding: finding.ended or math.inf)
        blocks = any(finding.blocks for finding in group)
        catch = Catch(
            first.at, safe(first.rule), safe(first.path), blocks, oracle=safe(first.oracle)
        )
        catch = replace(catch, resolution=last.resolution, ended=last.ended)
        oracles = {safe(finding.rule): safe(finding.oracle) for finding in group}
        start = bisect_left(self._reported, first.at - _CLOCK_SLACK, key=attrgetter("at"))
        for index, shown in enumerate(self._reported[start : start + _MAX_AHEAD], start):
            # A message names a file in another work tree by its whole path.
            if shown.rule in oracles and f"/{shown.path}".endswith(f"/{catch.path}"):
                del self._reported[index]
                catch = replace(
                    catch, oracle=oracles[shown.rule], rule=shown.rule, agent=shown.agent
                )
                return replace(catch, line=shown.line, message=shown.message)
        return catch


def _mistakes(recorded: Sequence[ReportedFinding]) -> Iterator[list[ReportedFinding]]:
    """Group what different oracles said of one line, as the agent was told it: once."""
    by_line: defaultdict[tuple[str, str], list[list[ReportedFinding]]] = defaultdict(list)
    for finding in recorded:
        groups = by_line[finding.path, finding.anchor]
        for group in groups:
            is_open = (group[0].ended or finding.at) >= finding.at
            if is_open and all(other.oracle != finding.oracle for other in group):
                group.append(finding)
                break
        else:
            groups.append([finding])
    for groups in by_line.values():
        yield from groups
