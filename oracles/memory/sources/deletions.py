"""Find deleted records without a full listing. No service reports a deletion."""

from bisect import bisect_left
from collections.abc import Callable, Collection

_FEW = 4
_MAX_SUSPECTS = 100
_MAX_DELETED = 20
"""Past these, a full listing takes fewer requests."""


def by_listing(held: dict[str, float], listed: Collection[str]) -> list[str] | None:
    """Compare with a cheap list of all ids."""
    is_same_or_fewer = bool(listed) and held.keys() >= set(listed)
    return list(held.keys() - listed) if is_same_or_fewer else None


def by_counting(held: dict[str, float], count: Callable[[float], int | None]) -> list[str] | None:
    """Halve the span of dates in which the service counts fewer records than we hold.

    `count` gives the number of records updated from a time on, or `None` if the service will not.
    """
    ids, dates = list(held), list(held.values())
    total = count(0)
    if total == len(ids):
        return []
    if len(ids) <= _MAX_SUSPECTS:
        return None
    if total is None:
        return []
    if not 0 < len(ids) - total <= _MAX_DELETED:
        return None

    def within(start: int, end: int, lost_from_start: int, lost_from_end: int) -> list[str]:
        if lost_from_start <= lost_from_end:
            return []
        # Services take whole seconds, so the records of one second stay together.
        second = int(dates[(start + end) // 2])
        middle = bisect_left(dates, second)
        if middle <= start:
            second += 1
            middle = bisect_left(dates, second)
        if end - start <= _FEW or middle >= end:
            return ids[start:end]
        lost = len(ids) - middle - (count(second) or 0)
        older = within(start, middle, lost_from_start, lost)
        return older + within(middle, end, lost, lost_from_end)

    suspects = within(0, len(ids), len(ids) - total, 0)
    return suspects if len(suspects) <= _MAX_SUSPECTS else None
