"""Renders sessions for a program. Fields may be added, but never removed or renamed."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime

from oracles.transcripts.catches import Catch
from oracles.transcripts.summary import Session
from oracles.transcripts.timeline import Step, Timeline


def listing(sessions: Sequence[Session], project: str) -> str:
    report = {"project": project, "sessions": [_session(session) for session in sessions]}
    return json.dumps(report, indent=2)


def one(session: Session, timeline: Timeline) -> str:
    findings = [_catch(catch) for catch in session.catches]
    steps = [_step(step) for step in timeline.steps]
    return json.dumps(_session(session) | {"findings": findings, "timeline": steps}, indent=2)


def comparison(sides: Sequence[tuple[Session, Timeline]]) -> str:
    return json.dumps({"sessions": [_session(session) for session, _ in sides]}, indent=2)


def timestamp(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds")


def _session(session: Session) -> dict[str, object]:
    usage = session.usage
    return {
        "id": session.id,
        "forked_from": session.forked_from or None,
        "folder": session.folder,
        "branch": session.branch or None,
        "started": timestamp(session.started),
        "ended": timestamp(session.ended),
        "seconds": session.seconds,
        "first_prompt": session.first_prompt,
        "models": session.models,
        "model_calls": usage.calls,
        "model_calls_at_least": usage.calls_at_least,
        "tokens": usage.tokens._asdict(),
        "at_least": usage.at_least,
        "cost_usd": usage.dollars,
        "tool_calls": session.tools,
        **session.counts,
        "had_hooks": session.had_hooks,
        "caught": session.caught,
        "left": session.left,
        "left_at_least": session.left_at_least,
        "unread_rows": session.unread,
    }


def _step(step: Step) -> dict[str, object]:
    fields: dict[str, object] = {
        "at": timestamp(step.at),
        "kind": step.kind,
        "agent": step.agent or None,
        "name": step.name,
        "text": step.text,
        "seconds": step.seconds,
        "error": step.error,
    }
    if step.catch:
        fields |= _catch(step.catch) | {"calls_to_fix": step.calls_to_fix}
    return fields


def _catch(catch: Catch) -> dict[str, object]:
    return {
        "at": timestamp(catch.at),
        "oracle": catch.oracle,
        "rule": catch.rule,
        "severity": "block" if catch.blocks else "advise",
        "path": catch.path,
        "line": catch.line,
        "message": catch.message or None,
        "resolution": catch.resolution,
        "seconds_to_fix": catch.seconds_to_fix,
    }
