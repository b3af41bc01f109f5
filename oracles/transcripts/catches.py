"""Lists what our hooks caught in a session.

The ledger knows what became of each finding, but keeps no message and forgets after a week. The
transcript has what the agent and the user were told, for as long as the client keeps it.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from oracles.state.finding_log import ReportedFinding, Resolution
from oracles.transcripts.events import Feedback
from oracles.transcripts.safe_text import safe

_FINDING_LINE = re.compile(r"^ *(\S.{0,500}?):(\d{1,9}):\d+ (\S+) (.*)$", re.MULTILINE)
_ALSO = re.compile(r" \(also .*| \(advice\)$")
_ADVICE = " (advice)"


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

    @property
    def key(self) -> tuple[str, str]:
        # A message names a file in another work tree by its whole path.
        return self.rule, os.path.basename(self.path)


class Catches:
    def __init__(self) -> None:
        self._told: dict[tuple[str, ...], Catch] = {}

    def hear(self, feedback: Feedback, at: float, agent: str) -> None:
        """Note the findings that a hook named. One that the user is then shown was left."""
        for path, line, rule, message in _FINDING_LINE.findall(feedback.text):
            blocks = not message.endswith(_ADVICE)
            key = (path, rule, _ALSO.sub("", message))
            if not feedback.to_user and key not in self._told:
                texts = (safe(rule), safe(path), blocks, int(line), safe(key[-1]), safe(agent))
                self._told[key] = Catch(at, *texts)
            elif feedback.to_user and key in self._told:
                self._told[key] = replace(self._told[key], resolution=Resolution.LEFT)

    def joined_with(self, recorded: Sequence[ReportedFinding]) -> list[Catch]:
        """Give the ledger's findings their messages, and add those that it does not have."""
        told: defaultdict[tuple[str, str], list[Catch]] = defaultdict(list)
        for catch in reversed(self._told.values()):
            told[catch.key].append(catch)
        known: set[tuple[str, str]] = set()
        catches = []
        for group in _mistakes(recorded):
            versions = [_from_ledger(finding) for finding in group]
            known.update(version.key for version in versions)
            # The agent is told of one oracle's version only.
            catch = next((version for version in versions if told[version.key]), versions[0])
            if told[catch.key]:
                words = told[catch.key].pop()
                catch = replace(catch, line=words.line, message=words.message, agent=words.agent)
            last = max(group, key=lambda finding: finding.ended or float("inf"))
            catch = replace(catch, resolution=last.resolution, ended=last.ended)
            blocks = any(finding.blocks for finding in group)
            catches.append(replace(catch, at=group[0].at, blocks=blocks))
        catches += [catch for catch in self._told.values() if catch.key not in known]
        return sorted(catches, key=lambda catch: catch.at)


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


def _from_ledger(finding: ReportedFinding) -> Catch:
    rule, path = safe(finding.rule), safe(finding.path)
    return Catch(finding.at, rule, path, finding.blocks, oracle=safe(finding.oracle))
