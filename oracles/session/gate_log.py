"""Keeps what each session's last gate found and missed, for its journal and for the next agent."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from oracles.checks.context import RunContext
from oracles.core.finding import Finding, Verdict
from oracles.core.span import line_at
from oracles.git import repo
from oracles.leaks.mask import mask
from oracles.report.lines import one_line
from oracles.session.hook_call import Call, notices
from oracles.state.cache import digest
from oracles.state.session_state import SessionState
from oracles.state.session_store import SessionStore


@dataclass(frozen=True)
class Record:
    """The last gate of one session in one work tree."""

    root: str
    repository: str
    began: float
    left: list[tuple[str, int, str, str, str, str]]
    """For each blocking finding: its path, line, oracle, rule, message and `line_hash`."""
    unchecked: list[str]
    silenced: list[str]


def note_gate(verdict: Verdict, began: float, context: RunContext, call: Call) -> None:
    left = []
    for found in verdict.findings:
        if found.blocks and not found.is_question:
            line, lines = found.span.line, context.files.lines(context.root / found.path)
            hashed = line_hash(line_at(lines, line))
            left.append((found.path, line, found.oracle, found.rule, found.message, hashed))
    root, repository = str(context.root), str(repo.common_folder(context.root))
    unchecked = [mask(line) for line in notices(context, verdict).values()]
    record = Record(root, repository, began, left, unchecked, _silenced(verdict.findings))
    store = _store(call.state.ledger.session, call.state)
    others = [fields for fields in store.peek("records") if fields["root"] != root]
    store.swap("records", [*others, asdict(record)])


def note_errors(lines: Iterable[str], state: SessionState) -> None:
    """Keep why the last gate gave up on some work trees, in place of what earlier ones said."""
    _store(state.ledger.session, state).swap("errors", [mask(line) for line in lines])


def note_gaps(lines: Iterable[str], state: SessionState) -> None:
    """Keep lines about something that no later gate will make up for."""
    _store(state.ledger.session, state).keep("gaps", map(mask, lines))


def note_silenced(findings: Iterable[Finding], state: SessionState) -> None:
    """Keep tampering that no gate will see, since it is not in the ledger's files."""
    _store(state.ledger.session, state).keep("silenced", _silenced(findings))


def records(session: str, state: SessionState) -> list[Record]:
    return [Record(**fields) for fields in _store(session, state).peek("records")]


def gaps(session: str, state: SessionState) -> list[str]:
    """Return what went unchecked, apart from what the records say."""
    store = _store(session, state)
    return [*store.peek("errors"), *store.kept("gaps")]


def for_journal(roots: Iterable[Path], state: SessionState) -> tuple[list[str], list[str]]:
    """Return what was not checked and what was silenced, also in work trees that are gone."""
    session, repositories = state.ledger.session, {str(repo.common_folder(r)) for r in roots}
    unchecked, silenced = gaps(session, state), _store(session, state).kept("silenced")
    for record in records(session, state):
        if record.repository in repositories:
            unchecked += record.unchecked
            silenced += record.silenced
    return unchecked, silenced


def line_hash(line: str) -> str:
    """Hash a line, too weakly to confirm a guess at a password in it.

    Unlike the finding log's anchor it covers the whole line, so that any edit counts as a fix.
    """
    return digest(line.strip())[:4]


def _silenced(findings: Iterable[Finding]) -> list[str]:
    return [
        mask(one_line(f"{finding.rule} in `{finding.path}`: {finding.message}"))
        for finding in findings
        if finding.notify_user and not finding.is_remark
    ]


def _store(session: str, state: SessionState) -> SessionStore:
    # Not the session's own store, parts of which go to its successor when the user clears it.
    return state.store_of(f"gates {session}")
