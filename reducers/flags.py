"""Drops the flags of a command, and the passes of a pipeline given in one."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from reducers import pipeline
from reducers.model import Pass, Schedule

_PIPELINE_FLAG = re.compile(r"(--?[\w-]*pass-pipeline=|--?p=)(.*)", re.DOTALL)


@dataclass(frozen=True)
class Flags:
    """A command's flags, as a program that the engine can reduce."""

    items: tuple[str, ...]

    @property
    def size(self) -> tuple[int, ...]:
        return len(self.items), sum(map(len, self.items))

    @property
    def digest(self) -> str:
        return json.dumps(self.items)


def schedule(is_pinned: Callable[[str], bool] = lambda _flag: False) -> Schedule[Flags]:
    def droppable(flags: Flags) -> list[int]:
        return [index for index, flag in enumerate(flags.items) if not is_pinned(flag)]

    def passes(flags: Flags) -> list[tuple[int, pipeline.Position]]:
        return [site for site in _passes(flags) if not is_pinned(flags.items[site[0]])]

    return Schedule([[Pass("flags", droppable, _drop), Pass("pipeline", passes, _shorten)]])


def _drop(flags: Flags, indices: Sequence[int]) -> Flags:
    return Flags(tuple(flag for index, flag in enumerate(flags.items) if index not in indices))


def _passes(flags: Flags) -> list[tuple[int, pipeline.Position]]:
    return [
        (index, position)
        for index, flag in enumerate(flags.items)
        if (match := _PIPELINE_FLAG.fullmatch(flag))
        for position in pipeline.passes(match[2])
    ]


def _shorten(flags: Flags, sites: Sequence[tuple[int, pipeline.Position]]) -> Flags:
    items = list(flags.items)
    for index, flag in enumerate(flags.items):
        if match := _PIPELINE_FLAG.fullmatch(flag):
            dropped = {position for owner, position in sites if owner == index}
            items[index] = match[1] + pipeline.without(match[2], dropped)
    return Flags(tuple(items))
