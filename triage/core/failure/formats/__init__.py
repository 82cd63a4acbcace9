"""One reader per log format.

A reader is given all the lines and a position. If its format starts there, it returns the
failure and where that ends; otherwise None.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from triage.core.outcome import Failure

_EXCERPT_LINES = 12
_EXCERPT_WIDTH = 400


class Reading(NamedTuple):
    """A failure that a reader found in a log, and where it ends."""

    failure: Failure
    end: int
    """The first line that is not part of it."""


Reader = Callable[[Sequence[str], int], Reading | None]


def excerpt(lines: Iterable[str]) -> str:
    """The first few non-blank lines, each cut to a width that can be quoted."""
    kept = [line.rstrip() for line in lines if line.strip()][:_EXCERPT_LINES]
    return "\n".join(line[:_EXCERPT_WIDTH] + " ..." * (len(line) > _EXCERPT_WIDTH) for line in kept)


def unique(names: Iterable[str | None]) -> tuple[str, ...]:
    """The names that are not empty, each once and in order."""
    return tuple(dict.fromkeys(name for name in names if name))
