"""Which findings have gone, and whether each was fixed or only silenced."""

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

    def oracle(self, told: ReportedFinding) -> Oracle | None:
        return next((each for each in all_oracles(self.context) if each.name == told.oracle), None)

    def endings(
        self, told: Sequence[ReportedFinding], verdict: Verdict
    ) -> dict[ReportedFinding, Resolution]:
        """The fates of those of `told` that `verdict` shows to have gone."""
        unsure = verdict.incomplete_oracles
        gone = Counter((each.path, each.kind) for each in told if each.oracle not in unsure)
        gone -= Counter((each.path, finding_log.kind_of(each)) for each in verdict.findings)
        suspects = {
            each: self._fate(each)
            for each in told
            if (each.path, each.kind) in gone and not self._is_hidden(each, verdict)
        }

        def looks_untouched(each: ReportedFinding) -> bool:
            return suspects[each] is Resolution.FIXED and bool(self._lines(each))

        endings = {}
        # Of several that read the same, those whose line has changed are the ones that went.
        for each in sorted(suspects, key=looks_untouched):
            if gone[each.path, each.kind]:
                gone[each.path, each.kind] -= 1
                endings[each] = suspects[each]
        return endings

    def _is_hidden(self, told: ReportedFinding, verdict: Verdict) -> bool:
        """It may be behind a syntax error, or have been said by another oracle this time."""
        beside = [each for each in verdict.findings if each.path == told.path]
        if any(each.is_parse_error and each.rule != told.rule for each in beside):
            return True
        oracle = self.oracle(told)
        if oracle is None or any(each.oracle == told.oracle for each in verdict.outcomes):
            return False
        return any(f.blocks for f in beside) and oracle.is_superseded(told.path, self.context)

    def _fate(self, told: ReportedFinding) -> Resolution:
        """A finding was only silenced if its line still stands, and something lets it off."""
        lines = self._lines(told)
        if not lines:
            return Resolution.FIXED
        is_same_text = digest(self._text(told)) == told.version
        marks = (each for each in self._marks if each.path == told.path)
        silenced = (
            self._is_let_off_by_us(told)
            or any(silencing.comment_covers(each, told.oracle, told.rule, lines) for each in marks)
            or any(is_same_text or silencing.loss_names(each, told.rule) for each in self._losses)
            or (is_same_text and self._was_reconfigured(told))
        )
        return Resolution.SUPPRESSED if silenced else Resolution.FIXED

    def _is_let_off_by_us(self, told: ReportedFinding) -> bool:
        own = self.context.settings.of(told.oracle)
        return (
            not own.enabled
            or told.rule in own.ignore
            or (told.blocks and own.severity is Severity.ADVISE)
            or globs.matches(told.path, (*own.exclude, *self.context.settings.exclude))
        )

    def _was_reconfigured(self, told: ReportedFinding) -> bool:
        """Whether anyone has changed its config since it was told.

        Never for a tool that reads the whole project, where a config may well hold the fix.
        """
        oracle, context = self.oracle(told), self.context
        if not isinstance(oracle, TextOracle | Formatter) or oracle.reads_others:
            return False
        plan = Run(oracle, context, told.tempo).plan(told.path)
        ours = (context.root / FILE_NAME, dirs.config(context.env) / FILE_NAME)
        read = filter(os.path.exists, (*ours, *(plan.configs if plan else ())))
        return plan is None or any(os.path.getmtime(file) > told.at for file in read)

    def _lines(self, told: ReportedFinding) -> list[int]:
        """The numbers of the lines that still read as the flagged one did."""
        text = self._text(told)
        return finding_log.find_anchor(told.anchor, text.split("\n")) if text else []

    def _text(self, told: ReportedFinding) -> str:
        if told.path not in self._texts and isinstance(self.oracle(told), TreeOracle):
            # It also finds what the agent broke in files that it never touched.
            return self.context.files.text(self.context.root / told.path)
        return self._texts.get(told.path) or ""

    @cached_property
    def _texts(self) -> dict[str, str | None]:
        return {each.path: text_of(each.after) for each in self.changes}

    @cached_property
    def _marks(self) -> list[Finding]:
        return list(suppressions.find([c for c in self.changes if suppressions.applies(c.path)]))

    @cached_property
    def _losses(self) -> list[Finding]:
        return list(configs.find(self.changes, self.context))
