"""Shows from history that a rule catches its bug, and how often it would have spoken."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from oracles.authoring import from_commit, listing, run_tests, template
from oracles.authoring.listing import Entry
from oracles.checks import rules
from oracles.checks.context import RunContext
from oracles.checks.rules import prefilter, scan
from oracles.core.change import Change, Source, Unread
from oracles.core.errors import OraclesError
from oracles.core.finding import Outcome, Tempo, Verdict
from oracles.engine.git_range import Selection, select
from oracles.engine.runner import run_oracles
from oracles.git import log
from oracles.git.log import Commit
from oracles.system import threads


@dataclass(frozen=True)
class Proof:
    fix: Commit
    is_unfinished: bool
    before: Verdict
    """Every hit in the files that the fix changed, as its parent had them."""
    fixed: Verdict
    """Those of them that the fix took away."""
    today: Verdict
    replayed: tuple[tuple[Commit, Verdict], ...]
    """What was new in each of the last commits."""

    @property
    def holds(self) -> bool:
        return bool(self.fixed.findings)

    @property
    def outcomes(self) -> tuple[Outcome, ...]:
        verdicts = (self.before, self.fixed, self.today, *(each for _, each in self.replayed))
        # One of each kind, however many commits it came up in.
        return tuple({(o.status, o.reason): o for each in verdicts for o in each.outcomes}.values())


def prove(rule_id: str, revision: str, last: int, context: RunContext) -> Proof:
    git = from_commit.repository(context)
    entries = listing.take(context).named(rule_id)
    for breakage in filter(None, (run_tests.load_error(entry, context) for entry in entries)):
        raise OraclesError(breakage)
    fix = log.find(git, revision)
    run = partial(_judge, entries, _without_ignores(context))

    changes, unread = log.changes(git, fix)
    commits = log.recent(git, last)
    replayed = threads.map_parallel(lambda commit: run(*log.changes(git, commit)), commits)
    return Proof(
        fix,
        is_unfinished=all(template.is_unfinished(entry.rule) for entry in entries),
        before=run([Change.between(None, each.before) for each in changes if each.before], unread),
        # What a fix took away is what undoing it would bring in as new.
        fixed=run([Change.between(each.after, each.before) for each in changes], unread),
        today=run(*select(Selection(everything=True), context)),
        replayed=tuple(zip(commits, replayed, strict=True)),
    )


def _without_ignores(context: RunContext) -> RunContext:
    """A rule is proven before it is switched on."""
    settings, name = context.settings, rules.ORACLE.name
    own = replace(settings.of(name), ignore=(), severity=None)
    return replace(context, settings=replace(settings, oracles={**settings.oracles, name: own}))


def _judge(
    entries: Sequence[Entry],
    context: RunContext,
    changes: Sequence[Change],
    unread: Sequence[Unread],
) -> Verdict:
    oracle = replace(rules.ORACLE, inspect=partial(scan.inspect_one, entries[0].rule.id))
    missed = [
        file
        for file in unread
        if any(prefilter.speaks_language(e.rule.fields, Source(file.path, "")) for e in entries)
    ]
    return run_oracles(changes, context, Tempo.STOP, [oracle], missed)
