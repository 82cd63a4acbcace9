"""The three nouns of reduction: a program, a pass and an oracle."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Generic, Protocol, TypeVar

from reducers.search import Search, in_chunks


class Program(Protocol):
    """Anything that can be reduced. It never changes; an edit makes a new one."""

    @property
    def size(self) -> tuple[int, ...]:
        """The key that every gain must lower, which is why a reduction ends."""

    @property
    def digest(self) -> str:
        """Equal for programs that an oracle cannot tell apart."""


P = TypeVar("P", bound=Program)
Site = TypeVar("Site")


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
