"""What `oracles rule` prints."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from oracles.authoring import template
from oracles.authoring.create import Creation
from oracles.authoring.listing import Entry, Inventory
from oracles.authoring.prove_rule import Proof
from oracles.authoring.run_tests import Result
from oracles.checks.context import RunContext
from oracles.checks.rules.discover import Origin, Rule
from oracles.checks.rules.rule_files import Document, shown
from oracles.core import phrases
from oracles.core.finding import Finding
from oracles.core.phrases import list_some, plural
from oracles.git.log import Commit
from oracles.report.lines import finding_line, one_line, skip_notices, table

_MOST_SHOWN = 20
_MOST_PLACES = 3


def creation(created: Creation, context: RunContext) -> Iterator[str]:
    yield from (wrote(file, context) for file in created.written)
    yield from map(one_line, created.advice)


def wrote(file: Path, context: RunContext) -> str:
    return f"Wrote {one_line(shown(file, context))}"


def results(found: Sequence[Result], strays: Sequence[str]) -> Iterator[str]:
    for result in found:
        yield f"{'FAIL' if result.failures else 'PASS'} {one_line(result.entry.rule.id)}"
        for line in "\n".join(result.failures).splitlines():
            code = line.expandtabs(4)
            indent = " " * (len(code) - len(code.lstrip()))
            yield f"  {indent}{one_line(code)}".rstrip()
        yield from (f"  note: {one_line(remark)}" for remark in result.remarks)
    yield from (f"FAIL {one_line(stray)}" for stray in strays)
    passed = sum(not result.failures for result in found)
    yield f"{passed} passed, {len(found) - passed + len(strays)} failed."


def proof(rule_id: str, found: Proof) -> Iterator[str]:
    fix = _commit(found.fix)
    if found.holds:
        yield f"Proven: {one_line(rule_id)} fires before {fix}, and not after it."
    else:
        yield f"Not proven by {fix}: {_why_not(found)}"
    yield from _first_lines(found.fixed.findings or found.before.findings)

    yield f"\nIn today's tree: {plural(len(found.today.findings), 'hit')}."
    yield from _first_lines(found.today.findings)

    blocked = [(commit, verdict) for commit, verdict in found.replayed if verdict.findings]
    if found.replayed:
        commits = plural(len(found.replayed), "commit")
        yield f"\nOf the last {commits}, it would have blocked {len(blocked)}."
    for commit, verdict in blocked:
        places = [f"{one_line(hit.path)}:{hit.span.line}" for hit in verdict.findings]
        yield f"  {_commit(commit)}: {list_some(places, _MOST_PLACES)}"
    yield from skip_notices(found.outcomes).values()


def _why_not(found: Proof) -> str:
    if found.is_unfinished:
        return "the rule is unfinished; write its `rule:`."
    if found.fix.parent is None:
        return "it is the first commit, with no code before it."
    if found.before.findings:
        return "the rule still fires at the same places after it, so it does not see the fix."
    return (
        "before it, the rule fires in none of the files that it changed; check `rule` and `files`."
    )


def _commit(commit: Commit) -> str:
    return f"{commit.short_id} ({one_line(commit.subject)})"


def _first_lines(findings: Sequence[Finding]) -> list[str]:
    listed = [f"  {finding_line(finding)}" for finding in findings]
    return phrases.capped(listed, _MOST_SHOWN, "  and {} more")


def listing(
    known: Inventory,
    errors: Sequence[str | None],
    offers: Mapping[str, Sequence[Document]],
    context: RunContext,
) -> Iterator[str]:
    rows = [("ID", "SEVERITY", "LANGUAGE", "SOURCE", "SCOPE")]
    for entry, error in zip(known.entries, errors, strict=True):
        rule = entry.rule
        state = "broken" if error else _state(entry, context)
        severity = f"{rule.severity} ({state})" if state else rule.severity
        language = str(rule.fields.get("language", ""))
        rows.append((rule.id, severity, language, _source(rule, context), _scope(rule, context)))
    yield from table(rows)

    if broken := [*filter(None, errors), *(defect.text for defect in known.defects)]:
        yield "\nBroken:"
        yield from (f"  {one_line(error)}" for error in broken)
    present = {entry.rule.id for entry in known.entries}
    if absent := {name: rules[0] for name, rules in offers.items() if name not in present}:
        yield "\nOptional, with `oracles rule add ID`:"
        yield from (f"  {name}  {rule.fields['message']}" for name, rule in absent.items())


def _state(entry: Entry, context: RunContext) -> str:
    settings = context.settings.of("rules")
    if entry.overridden_by:
        return f"overridden by {entry.overridden_by.origin}"
    if not settings.enabled or entry.rule.id in settings.ignore:
        return "off in the config"
    return "unfinished" if template.is_unfinished(entry.rule) else ""


def _source(rule: Rule, context: RunContext) -> str:
    is_bundled = rule.origin is Origin.BUNDLED
    return rule.origin if is_bundled else f"{rule.origin} {shown(rule.file, context)}"


def _scope(rule: Rule, context: RunContext) -> str:
    scope = ", ".join(rule.files) or "all files"
    if rule.ignores:
        scope += f" except {', '.join(rule.ignores)}"
    return scope if rule.base == context.root else f"in {shown(rule.base, context)}: {scope}"
