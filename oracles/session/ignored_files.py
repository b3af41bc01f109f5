"""Follows the files that a change to the ignore rules takes out of git's sight, or puts into it."""

import os
from contextlib import suppress

from oracles.checks import secrets
from oracles.checks.base import TextOracle
from oracles.checks.context import RunContext
from oracles.core import globs
from oracles.core.errors import OraclesError
from oracles.core.finding import Tempo
from oracles.engine.runner import enabled_oracles, run_oracles
from oracles.report import user
from oracles.session import own_work
from oracles.state.session_state import SessionState


def forget_hidden(context: RunContext, state: SessionState) -> bool:
    """Drop the files that git now ignores, and say whether there were any.

    That is the way to fix a leak. For any other finding in such a file, the user gets a notice.
    """
    present = {c.path: c for c in own_work.current(context, state.ledger).changes if c.after}
    hidden: set[str] = set()
    # Better to check one file too many than to let a broken git stop every check.
    with suppress(OraclesError):
        if context.git and (matched := present and context.git.match_ignore_rules(present)):
            hidden = context.git.ignored(matched)
    if not hidden:
        return False
    enabled = enabled_oracles(context, Tempo.STOP)
    linters = [o for o in enabled if isinstance(o, TextOracle) and o.name != secrets.ORACLE.name]
    verdict = run_oracles([present[path] for path in sorted(hidden)], context, Tempo.STOP, linters)
    if blocking := [finding for finding in verdict.findings if finding.blocks]:
        notice = user.now_ignored(blocking)
        state.store.queue_notices({notice: notice})
    state.ledger.forget(context.root, hidden)
    return True


def exposed_files(context: RunContext, state: SessionState) -> set[str]:
    """Return the files that the session's changes to a `.gitignore` have exposed."""
    changes = own_work.current(context, state.ledger).changes
    exposed: set[str] = set()
    for change in changes:
        folder, name = os.path.split(change.path)
        if name != ".gitignore":
            continue
        old, new = (side.lines if side else [] for side in (change.before, change.after))
        lost = [line.strip() for line in old if line not in new and not line.startswith(("#", "!"))]
        lost += [line[1:].strip() for line in new if line not in old and line.startswith("!")]
        for path in own_work.tree(context, state.ledger).added if any(lost) else ():
            inside = os.path.relpath(path, folder or ".")
            if not inside.startswith("../") and globs.matches(inside, list(filter(None, lost))):
                exposed.add(path)
    return exposed - {change.path for change in changes if not change.before}
