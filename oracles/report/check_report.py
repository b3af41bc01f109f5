"""The data that every output format of `oracles check` renders."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from oracles.core.change import Source
from oracles.core.finding import Finding, Verdict
from oracles.core.new_findings import match_key
from oracles.core.span import line_at
from oracles.leaks.mask import mask


@dataclass(frozen=True)
class Report:
    verdict: Verdict
    sources: Mapping[str, Source]
    """The text of each file that has a finding."""
    colour: bool = False

    def line(self, finding: Finding) -> tuple[str, bool]:
        """Return the finding's masked source line, and whether its columns are still valid."""
        if finding.commit or not finding.path:
            return "", False
        source = self.sources[finding.path]
        line = line_at(source.lines, finding.span.line)
        # Pass the whole text: only the surrounding lines identify a private key's body.
        shown = mask(line, source.text)
        return shown, shown == line

    def fingerprinted(self) -> list[tuple[Finding, str]]:
        """Pair each finding with an id that is unique in the report and survives line shifts.

        Code-review tools store these ids, so changing the recipe would reopen their alerts.
        No sensitive value goes into one, since it could be guessed from the hash.
        """
        seen: Counter[tuple[str, ...]] = Counter()
        pairs = []
        for finding in self.verdict.findings:
            rule, message, _ = match_key(finding)
            line = "".join(self.line(finding)[0].split())
            key = (finding.oracle, rule, finding.path, message, line)
            seen[key] += 1
            fingerprint = hashlib.sha256(ascii((key, seen[key])).encode()).hexdigest()[:32]
            pairs.append((finding, fingerprint))
        return pairs
