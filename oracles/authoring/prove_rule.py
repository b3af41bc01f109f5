"""Use git history to show that a rule catches its bug, and how often it would have fired."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from oracles.authoring import from_commit, listing, run_tests, template
from oracles.authoring.listing import Entry
from oracles.checks import rules
from oracles.checks.context import RunContext
from oracles.checks.rules import prefilter, scan
from oracles.checks.rules.discover import Rule
from oracles.core.change import Change, Source, Unread
from oracles.core.errors import OraclesError
from oracles.core.finding import Outcome, Tempo, Verdict
from oracles.core.tables import table
from oracles.engine.runner import run_oracles
from oracles.engine.selections import Selection, select
from oracles.git import log
from oracles.git.log import Commit
from oracles.git.repo import Git
from oracles.system import threads


@dataclass(frozen=True)
class Proof:
    fix: Commit
    is_unfinished: bool
    before: Verdict
    """Every hit in the files that the fix changed, as they were before it."""
    fixed: Verdict
    """The hits that the fix removed."""
    today: Verdict
    replayed: tuple[tuple[Commit, Verdict], ...]
    """The new findings of each recent commit."""

    @property
    def holds(self) -> bool:
        return bool(self.fixed.findings)

    @property
    def outcomes(self) -> tuple[Outcome, ...]:
        """Return one outcome per status and reason, however many commits had it."""
        verdicts = (self.before, self.fixed, self.today, *(verdict for _, verdict in self.replayed))
        outcomes = (outcome for verdict in verdicts for outcome in verdict.outcomes)
        return tuple({(outcome.status, outcome.reason): outcome for outcome in outcomes}.values())


def prove(rule_id: str, revision: str | None, last: int, context: RunContext) -> Proof:
    git = from_commit.repository(context)
    entries = listing.take(context).named(rule_id)
    for entry in entries:
        if error := run_tests.load_error(entry, context):
            raise OraclesError(error)
    fix = log.find(git, revision) if revision else _remembered_fix(entries[0].rule, git)
    run = partial(_run_rule, entries, _without_ignores(context))

    changes, unread = log.changes(git, fix)
    originals = [change.before for change in changes if change.before]
    commits = log.recent(git, last)
    replayed = threads.map_parallel(lambda commit: run(*log.changes(git, commit)), commits)
    return Proof(
        fix,
        is_unfinished=all(template.is_unfinished(entry.rule) for entry in entries),
        before=run([Change.between(None, source) for source in originals], unread),
        # The hits that a fix removed are those that reverting it would introduce.
        fixed=run([Change.between(change.after, change.before) for change in changes], unread),
        today=run(*select(Selection(everything=True), context)),
        replayed=tuple(zip(commits, replayed, strict=True)),
    )


def _remembered_fix(rule: Rule, git: Git) -> Commit:
    """Find the commit that `rule new --from-fix` recorded in the rule."""
    hint = "name the commit that fixed the bug with --fix"
    revision = table(rule.fields, "metadata").get("fix")
    if not revision or not isinstance(revision, str):
        raise OraclesError(f"`{rule.id}` has no `metadata.fix`; {hint}")
    if git.commit(revision) is None:
        raise OraclesError(f"the fix of `{rule.id}`, {revision}, is not in this repository; {hint}")
    return log.find(git, revision)


def _without_ignores(context: RunContext) -> RunContext:
    """Drop `ignore` and `severity`, so that a rule can be proven before it is switched on."""
    settings, name = context.settings, rules.ORACLE.name
    reset = replace(settings.of(name), ignore=(), severity=None)
    return replace(context, settings=replace(settings, oracles={**settings.oracles, name: reset}))


def _run_rule(
    entries: Sequence[Entry],
    context: RunContext,
    changes: Sequence[Change],
    unread: Sequence[Unread],
) -> Verdict:
    oracle = replace(rules.ORACLE, inspect=partial(scan.inspect_one, entries[0].rule.id))
    missed = []
    for file in unread:
        source = Source(file.path, "")
        if any(prefilter.may_apply(entry.rule.fields, source) for entry in entries):
            missed.append(file)
    return run_oracles(changes, context, Tempo.STOP, [oracle], missed)
