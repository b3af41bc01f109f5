"""Finds tests that were deleted while their code stays, and assertions that were gutted.

All the changed files are compared at once, so a test may be renamed, moved, merged or split.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from oracles.checks.tamper import weakening
from oracles.checks.tamper.weakened_tests import outline, removed_code
from oracles.checks.tamper.weakened_tests.assertions import Assertion, Strength
from oracles.checks.tamper.weakened_tests.outline import Function, Outline
from oracles.checks.tamper.weakened_tests.removed_code import RemovedCode
from oracles.core.change import Change
from oracles.core.finding import Finding
from oracles.core.span import Span
from oracles.leaks.words import words_of

_RULE = "weakened-test"
_MAX_NAMES = 3
_RENAMED = 0.6
"""The share of their tokens that two tests have in common if one was made from the other."""
_ABSORBED = 0.8
"""The share of a test's values, and of its calls, that is found in the tests that replace it."""
_MAX_COMPARISONS = 250_000

_SAME_TEST: tuple[Callable[[Function], Hashable], ...] = (
    lambda test: (test.path, test.owner, test.name, test.text),
    lambda test: (test.name, test.text),
    lambda test: (test.path, test.owner, test.name),
    lambda test: tuple(outline.tokens_of(test.text)),
    lambda test: (test.owner, test.name),
    lambda test: test.name,
)
"""The ways to recognise a test after the change, from the surest down."""


@dataclass(frozen=True)
class _Side:
    """The changed files of tests, before or after."""

    outlines: list[Outline]

    @property
    def tests(self) -> list[Function]:
        return [test for file in self.outlines for test in file.tests]

    @property
    def helpers(self) -> list[Function]:
        return [helper for file in self.outlines for helper in file.helpers]

    @property
    def data(self) -> Counter[str]:
        return Counter(token for file in self.outlines for token in file.data.elements())


def find(changes: Sequence[Change]) -> Iterator[Finding]:
    changes = [change for change in changes if change.before != change.after]
    if not any(change.before and outline.may_have_tests(change.before) for change in changes):
        return
    outlines = [(outline.of(change.before), outline.of(change.after)) for change in changes]
    # The syntax oracle reports a file that no longer parses.
    outlines = [(old, new) for old, new in outlines if new.errors <= old.errors or not old.tests]
    before, after = _Side([old for old, _ in outlines]), _Side([new for _, new in outlines])
    pairs, gone, fresh = _match(before.tests, after.tests)
    edited = [(old, new) for old, new in pairs if old.text != new.text]
    if not gone and not edited:
        return
    removed = removed_code.of(changes)
    yield from _gutted(edited, fresh, before, after, removed)

    replacements = _with_helpers([*fresh, *(new for _, new in edited)], after.helpers)
    new_data = set(after.data - before.data)
    remaining = {frozenset(test.tokens) for test in after.tests}
    deleted: defaultdict[str, list[str]] = defaultdict(list)
    for test in gone:
        if frozenset(test.tokens) in remaining or removed.is_subject_of(test.path):
            continue
        used = (token for part in _with_helpers([test], before.helpers) for token in part.tokens)
        if not removed.concerns(used) and not _is_absorbed(test, replacements, new_data, after):
            deleted[test.path].append(test.name)
    moved = {change.before.path: change.path for change in changes if change.before}
    for path, names in deleted.items():
        yield weakening.at_stop(_RULE, moved[path], Span.at(1), _deletion(names), " ".join(names))


def _match(
    old: list[Function], new: list[Function]
) -> tuple[list[tuple[Function, Function]], list[Function], list[Function]]:
    """Pair each test with what became of it. Also return the old and new ones that are left."""
    pairs: dict[Function, Function] = {}
    for key in _SAME_TEST:
        candidates = defaultdict(list)
        for test in new:
            candidates[key(test)].append(test)
        for test in old:
            if same := candidates.get(key(test)):
                pairs[test] = same.pop(0)
        taken = set(pairs.values())
        old, new = [t for t in old if t not in pairs], [t for t in new if t not in taken]
    for test in old if len(old) * len(new) < _MAX_COMPARISONS else ():
        likeness = {other: _likeness(test, other) for other in new}
        if likeness and max(likeness.values()) >= _RENAMED:
            pairs[test] = max(likeness, key=likeness.__getitem__)
            new.remove(pairs[test])
    return list(pairs.items()), [test for test in old if test not in pairs], new


def _likeness(one: Function, other: Function) -> float:
    """Compare two tests by their tokens. A name that was only reworded adds to the likeness."""
    shorter, longer = sorted(
        (set(words_of(test.name)) - {"test"} for test in (one, other)), key=len
    )
    is_reworded = len(shorter) > 1 and len(shorter & longer) >= _RENAMED * len(shorter)
    shared = len(one.tokens & other.tokens) / len(one.tokens | other.tokens)
    return shared + (_RENAMED / 2 if is_reworded and one.path == other.path else 0)


def _with_helpers(tests: list[Function], helpers: list[Function]) -> list[Function]:
    """Add the helpers and the fixtures that the tests use, however indirectly."""
    found = list(tests)
    used = {token for test in tests for token in test.tokens}
    while reached := [helper for helper in helpers if helper.name in used]:
        found += reached
        helpers = [helper for helper in helpers if helper.name not in used]
        used = {token for helper in reached for token in helper.tokens}
    return found


def _is_absorbed(
    test: Function, replacements: list[Function], new_data: set[str], after: _Side
) -> bool:
    """Return whether what a test called, and with which values, is now in other tests."""
    values = {token for token in test.tokens if token[0] == '"' or token.isdigit()}
    if values & new_data:
        # It may have become a row in the table of a test that did not change.
        replacements = replacements + after.tests
    related = [other for other in replacements if other.called & test.called]
    tokens = new_data.union(*(other.tokens for other in related))
    # Strings that were spelled out may now be put together, or be a table's keys.
    values = {value.strip('"') for value in values}
    tokens = {token.strip('"') for token in tokens}
    return bool(related) and all(
        len(wanted & tokens) >= _ABSORBED * len(wanted) for wanted in (values, test.called)
    )


def _gutted(
    edited: list[tuple[Function, Function]],
    fresh: list[Function],
    before: _Side,
    after: _Side,
    removed: RemovedCode,
) -> Iterator[Finding]:
    """Report each test that lost an assertion, and gained none that is as strong."""
    old_helpers = {(helper.path, helper.name): helper for helper in before.helpers}
    new_helpers = [h for h in after.helpers if (h.path, h.name) not in old_helpers]
    edited = edited + [
        (old, helper)
        for helper in after.helpers
        if (old := old_helpers.get((helper.path, helper.name))) and old.text != helper.text
    ]
    arrived = _assertions([*fresh, *new_helpers])
    for old, new in edited:
        arrived += _assertions([new]) - _assertions([old])
    for old, new in edited:
        was, now = _assertions([old]), _assertions([new])
        lost = [
            assertion
            for assertion in was
            if assertion not in now and assertion not in arrived
            if not removed.concerns([*assertion.words, *outline.tokens_of(assertion.text)])
        ]
        if not lost or removed.concerns(old.called - new.called):
            continue
        helpers = [helper for helper in after.helpers if helper.name in new.tokens - old.tokens]
        gained = (now - was) + _assertions(_with_helpers(helpers, after.helpers))
        if _strongest(gained):
            lost = [assertion for assertion in lost if not assertion.is_boolean]
        if _strongest(lost) > _strongest(gained):
            message = f"`{new.name}` {_loss(now, gained)}"
            yield weakening.at_stop(_RULE, new.path, Span.at(new.line), message, new.name)


def _assertions(functions: Sequence[Function]) -> Counter[Assertion]:
    return Counter(assertion for function in functions for assertion in function.assertions)


def _strongest(assertions: Iterable[Assertion]) -> Strength:
    return max((assertion.strength for assertion in assertions), default=Strength.NONE)


def _loss(now: Counter[Assertion], gained: Counter[Assertion]) -> str:
    if not now:
        return "no longer asserts anything"
    if not gained:
        return "lost an assertion"
    if _strongest(gained) is Strength.NONE:
        return "has an assertion that can no longer fail"
    return "has an assertion that now accepts almost any value"


def _deletion(names: list[str]) -> str:
    listed = ", ".join(f"`{name}`" for name in names[:_MAX_NAMES])
    if len(names) == 1:
        return f"the test {listed} was deleted, but not the code that it tests"
    more = ", …" if len(names) > _MAX_NAMES else ""
    return f"{len(names)} tests were deleted, but not the code that they test: {listed}{more}"
