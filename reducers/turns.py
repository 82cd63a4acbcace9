"""The order in which a schedule's passes get their turns.

Like a search, it is listed as if nothing will be gained, so the engine can look ahead into the
next passes. After a gain it is listed anew, from the turn that won.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Generic

from reducers.model import P, Pass, Schedule
from reducers.search import Cursor


@dataclass(frozen=True)
class Turn(Generic[P]):
    """`reducer` is pass number `place` of its `tier`, which is None for the opening."""

    reducer: Pass[P, Any]
    tier: int | None
    place: int
    cursor: Cursor = Cursor()  # noqa: RUF009 (it is a tuple)


def first_turns(schedule: Schedule[P]) -> list[Turn[P]]:
    """The opening passes, and then the first tier."""
    return [*_turns_of(schedule, None), *_round(schedule, 0)]


def turns_after(schedule: Schedule[P], won: Turn[P], resume: Cursor | None) -> list[Turn[P]]:
    """The rest of the pass that won, then all of its tier again, then all of every tier."""
    rest = [] if resume is None else [replace(won, cursor=resume)]
    if won.tier is None:
        return rest + first_turns(schedule)[won.place + 1 :]
    tier, following = _turns_of(schedule, won.tier), won.place + 1
    return [*rest, *tier[following:], *tier[:following], *_round(schedule, won.tier + 1)]


def _round(schedule: Schedule[P], first_tier: int) -> Iterator[Turn[P]]:
    count = len(schedule.tiers)
    for tier in range(first_tier, first_tier + count):
        yield from _turns_of(schedule, tier % count)


def _turns_of(schedule: Schedule[P], tier: int | None) -> list[Turn[P]]:
    passes = schedule.opening if tier is None else schedule.tiers[tier]
    return [Turn(each, tier, place) for place, each in enumerate(passes)]
