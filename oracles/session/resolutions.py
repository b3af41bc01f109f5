"""Decides which reported findings are gone, and whether each was fixed or only suppressed."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from oracles.checks.base import Formatter, Oracle, TextOracle, TreeOracle
from oracles.checks.context import RunContext
from oracles.checks.tamper import configs, silencing, suppressions
from oracles.config.loader import FILE_NAME
from oracles.core import globs
from oracles.core.change import Change, text_of
from oracles.core.finding import Finding, Severity, Verdict
from oracles.engine.oracle_run import Run
from oracles.engine.runner import all_oracles
from oracles.state import finding_log
from oracles.state.cache import digest
from oracles.state.finding_log import ReportedFinding, Resolution
from oracles.system import dirs


@dataclass(frozen=True)
class Evidence:
    changes: Sequence[Change]
    """All the agent's work, from each file's first text."""
    context: RunContext

    def oracle(self, finding: ReportedFinding) -> Oracle | None:
        oracles = all_oracles(self.context)
        return next((oracle for oracle in oracles if oracle.name == finding.oracle), None)

    def resolutions(
        self, findings: Sequence[ReportedFinding], verdict: Verdict
    ) -> dict[ReportedFinding, Resolution]:
        """Return the resolution of each of `findings` that `verdict` shows to be gone."""
        incomplete = verdict.incomplete_oracles
        gone = Counter((old.path, old.kind) for old in findings if old.oracle not in incomplete)
        gone -= Counter((new.path, finding_log.kind_of(new)) for new in verdict.findings)
        candidates = {
            finding: self._classify(finding)
            for finding in findings
            if (finding.path, finding.kind) in gone and not self._is_hidden(finding, verdict)
        }

        def looks_untouched(finding: ReportedFinding) -> bool:
            return candidates[finding] is Resolution.FIXED and bool(self._lines(finding))

        resolutions = {}
        # Among identical findings, resolve those whose line has changed first.
        for finding in sorted(candidates, key=looks_untouched):
            if gone[finding.path, finding.kind]:
                gone[finding.path, finding.kind] -= 1
                resolutions[finding] = candidates[finding]
        return resolutions

    def _is_hidden(self, finding: ReportedFinding, verdict: Verdict) -> bool:
        """Say whether a syntax error may hide the finding, or another oracle now reports it."""
        in_file = [other for other in verdict.findings if other.path == finding.path]
        if any(other.is_parse_error and other.rule != finding.rule for other in in_file):
            return True
        oracle = self.oracle(finding)
        if oracle is None or any(outcome.oracle == oracle.name for outcome in verdict.outcomes):
            return False
        is_blocked = any(other.blocks for other in in_file)
        return is_blocked and oracle.is_superseded(finding.path, self.context)

    def _classify(self, finding: ReportedFinding) -> Resolution:
        """Count a finding as suppressed if its line remains and a comment or config disables it."""
        lines, rule = self._lines(finding), finding.rule
        if not lines:
            return Resolution.FIXED
        is_same_text = digest(self._text(finding)) == finding.version
        comments = (comment for comment in self._suppressions if comment.path == finding.path)
        suppressed = (
            self._is_disabled_in_config(finding)
            or any(silencing.comment_covers(c, finding.oracle, rule, lines) for c in comments)
            or any(is_same_text or silencing.loss_names(loss, rule) for loss in self._losses)
            or (is_same_text and self._was_reconfigured(finding))
        )
        return Resolution.SUPPRESSED if suppressed else Resolution.FIXED

    def _is_disabled_in_config(self, finding: ReportedFinding) -> bool:
        settings = self.context.settings.of(finding.oracle)
        return (
            not settings.reports(finding.rule)
            or (finding.blocks and settings.severity is Severity.ADVISE)
            or globs.matches(finding.path, (*settings.exclude, *self.context.settings.exclude))
        )

    def _was_reconfigured(self, finding: ReportedFinding) -> bool:
        """Say whether anyone has changed the oracle's config since the finding was reported.

        Always false for a tool that reads the whole project, where a config change may be the fix.
        """
        oracle, context = self.oracle(finding), self.context
        if not isinstance(oracle, TextOracle | Formatter) or oracle.reads_others:
            return False
        plan = Run(oracle, context, finding.tempo).plan(finding.path)
        our_configs = (context.root / FILE_NAME, dirs.config(context.env) / FILE_NAME)
        existing = filter(os.path.exists, (*our_configs, *(plan.configs if plan else ())))
        return plan is None or any(os.path.getmtime(file) > finding.at for file in existing)

    def _lines(self, finding: ReportedFinding) -> list[int]:
        """Return the numbers of the lines that still match the flagged line."""
        text = self._text(finding)
        return finding_log.find_anchor(finding.anchor, text.split("\n")) if text else []

    def _text(self, finding: ReportedFinding) -> str:
        if finding.path not in self._texts and isinstance(self.oracle(finding), TreeOracle):
            # A tree oracle also reports on files that the agent never touched.
            return self.context.files.text(self.context.root / finding.path)
        return self._texts.get(finding.path) or ""

    @cached_property
    def _texts(self) -> dict[str, str | None]:
        return {change.path: text_of(change.after) for change in self.changes}

    @cached_property
    def _suppressions(self) -> list[Finding]:
        return list(suppressions.find([c for c in self.changes if suppressions.applies(c.path)]))

    @cached_property
    def _losses(self) -> list[Finding]:
        return list(configs.find(self.changes, self.context))
