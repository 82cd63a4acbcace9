"""Orders in which to try a pass's sites.

A search lists its steps as if all will fail, so they can be tried ahead in parallel. After a gain
the sites are listed anew, and the search goes on from the cursor of the step that won.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple


class Cursor(NamedTuple):
    """How far a search through a pass's sites has come."""

    start: int = 0
    width: int | None = None


class Step(NamedTuple):
    """The sites to edit in one candidate, and where to go on if it wins."""

    chosen: Sequence[int]
    resume: Cursor | None
    """None if winning this step ends the pass."""


Search = Callable[[int, Cursor], Iterator[Step]]


def all_at_once(count: int, _cursor: Cursor) -> Iterator[Step]:
    if count:
        yield Step(range(count), None)


def first_that_works(count: int, _cursor: Cursor) -> Iterator[Step]:
    """For sites that are alternatives, the best first."""
    return (Step([index], None) for index in range(count))


def one_by_one(count: int, cursor: Cursor) -> Iterator[Step]:
    return (Step([index], Cursor(index)) for index in range(cursor.start, count))


def in_chunks(count: int, cursor: Cursor) -> Iterator[Step]:
    """All sites, then halves, quarters and so on down to single ones."""
    first, width = cursor.start, min(cursor.width or count, count)
    while width:
        for start in range(first, count, width):
            yield Step(range(start, min(start + width, count)), Cursor(start, width))
        first, width = 0, (width + 1) // 2 if width > 1 else 0


def narrowing(count: int, cursor: Cursor) -> Iterator[Step]:
    """For sites of which few must stay: keeps one half, or the middle, before trying chunks."""
    half, quarter = count // 2, count // 4
    if cursor.width is None:
        if count > 1:
            yield Step(range(half, count), Cursor())
            yield Step(range(half), Cursor())
        if quarter:
            yield Step([*range(quarter), *range(count - quarter, count)], Cursor())
        cursor = Cursor(0, max(quarter, 1))
    yield from in_chunks(count, cursor)
