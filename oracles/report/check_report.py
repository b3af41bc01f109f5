"""What every format of `oracles check` is made from."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from oracles.core.change import Source
from oracles.core.finding import Finding, Verdict
from oracles.core.new_findings import likeness
from oracles.leaks.mask import mask


@dataclass(frozen=True)
class Report:
    verdict: Verdict
    sources: Mapping[str, Source]
    """The text of each file that has a finding."""
    colour: bool = False

    def line(self, finding: Finding) -> tuple[str, bool]:
        """The finding's source line, masked, and whether its columns still hold."""
        source = self.sources[finding.path]
        line = "".join(source.lines[finding.span.line - 1 : finding.span.line])
        # The whole text, since only the lines around a private key's body tell what it is.
        shown = mask(line, source.text)
        return shown, shown == line

    def fingerprinted(self) -> list[tuple[Finding, str]]:
        """Each finding with an id that is unique in the report and survives a shift of lines.

        Code-review tools store these, so the recipe cannot change without reopening their alerts.
        It takes nothing from a sensitive value, which could be guessed from its hash.
        """
        seen: Counter[tuple[str, ...]] = Counter()
        pairs = []
        for finding in self.verdict.findings:
            rule, message, _ = likeness(finding)
            line = "".join(self.line(finding)[0].split())
            key = (finding.oracle, rule, finding.path, message, line)
            seen[key] += 1
            pairs.append(
                (finding, hashlib.sha256(ascii((key, seen[key])).encode()).hexdigest()[:32])
            )
        return pairs
