"""The nouns of reduction: a program, an oracle, and a pass with the order of its sites.

A search lists its steps as if all will fail, so they can be tried ahead in parallel. After a gain
the sites are listed anew, and the search goes on from the cursor of the step that won.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

Site = TypeVar("Site")


class Cursor(NamedTuple):
    """How far a search through a pass's sites has come."""

    start: int = 0
    width: int | None = None


class Move(NamedTuple):
    """The sites to edit in one candidate, and where to go on if it wins."""

    chosen: Sequence[int]
    resume: Cursor | None
    """None if winning this step ends the pass."""


Search = Callable[[int, Cursor], Iterator[Move]]


def all_at_once(count: int, _cursor: Cursor) -> Iterator[Move]:
    if count:
        yield Move(range(count), None)


def first_that_works(count: int, _cursor: Cursor) -> Iterator[Move]:
    """For sites that are alternatives, the best first."""
    return (Move([index], None) for index in range(count))


def one_by_one(count: int, cursor: Cursor) -> Iterator[Move]:
    return (Move([index], Cursor(index)) for index in range(cursor.start, count))


def in_chunks(count: int, cursor: Cursor) -> Iterator[Move]:
    """All sites, then halves, quarters and so on down to single ones."""
    first, width = cursor.start, min(cursor.width or count, count)
    while width:
        for start in range(first, count, width):
            yield Move(range(start, min(start + width, count)), Cursor(start, width))
        first, width = 0, (width + 1) // 2 if width > 1 else 0


def narrowing(count: int, cursor: Cursor) -> Iterator[Move]:
    """For sites of which few must stay: keeps one half, or the middle, before trying chunks."""
    half, quarter = count // 2, count // 4
    if cursor.width is None:
        if count > 1:
            yield Move(range(half, count), Cursor())
            yield Move(range(half), Cursor())
        if quarter:
            yield Move([*range(quarter), *range(count - quarter, count)], Cursor())
        cursor = Cursor(0, max(quarter, 1))
    yield from in_chunks(count, cursor)


class Program(Protocol):
    """Anything that can be reduced. It never changes; an edit makes a new one."""

    @property
    def size(self) -> tuple[int, ...]:
        """The key that every gain must lower, which is why a reduction ends."""

    @property
    def digest(self) -> str:
        """Equal for programs that an oracle cannot tell apart."""


P = TypeVar("P", bound=Program)


class Answer(StrEnum):
    SAME = "same"
    PASSES = "passes"
    DIFFERENT = "different"
    INVALID = "invalid"
    INCONCLUSIVE = "inconclusive"


Oracle = Callable[[P, threading.Event], Answer]
"""Judges a candidate. It is called from several threads, and gives up once the event is set."""


@dataclass(frozen=True)
class Pass(Generic[P, Site]):
    """Lists places to edit and applies the edits; `apply` gives None for one that cannot work."""

    name: str
    sites: Callable[[P], Sequence[Site]]
    apply: Callable[[P, Sequence[Site]], P | None]
    search: Search = in_chunks


@dataclass(frozen=True)
class Schedule(Generic[P]):
    """The `opening` runs once. Then each tier runs until it is stuck, until all are."""

    tiers: Sequence[Sequence[Pass[P, Any]]]
    opening: Sequence[Pass[P, Any]] = ()
