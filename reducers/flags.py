"""Drops the flags of a command, and the passes of a textual pass pipeline."""

import json
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from reducers.brackets import split_list
from reducers.model import Pass, Schedule

Position = tuple[int, ...]
_NESTED = re.compile(r"([\w.]+)\s*\((.*)\)", re.DOTALL)
_PIPELINE_FLAG = re.compile(r"(--?[\w-]*pass-pipeline=|--?p=)(.*)", re.DOTALL)


def passes(pipeline: str, within: Position = ()) -> dict[Position, str]:
    """The name of each pass in a nested pipeline, by its position."""
    found: dict[Position, str] = {}
    for index, item in enumerate(split_list(pipeline)):
        if nested := _NESTED.fullmatch(item):
            found |= passes(nested[2], (*within, index))
        else:
            found[*within, index] = item.partition("{")[0].strip()
    return found


def without(pipeline: str, dropped: Collection[Position], within: Position = ()) -> str:
    """Anchors that are left empty go too, except the outermost."""
    kept = []
    for index, item in enumerate(split_list(pipeline)):
        if nested := _NESTED.fullmatch(item):
            if (inner := without(nested[2], dropped, (*within, index))) or not within:
                kept.append(f"{nested[1]}({inner})")
        elif (*within, index) not in dropped:
            kept.append(item)
    return ",".join(kept)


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

    def in_pipelines(flags: Flags) -> list[tuple[int, Position]]:
        found = {index: _PIPELINE_FLAG.fullmatch(flags.items[index]) for index in droppable(flags)}
        return [(index, at) for index, match in found.items() if match for at in passes(match[2])]

    return Schedule([[Pass("flags", droppable, _drop), Pass("pipeline", in_pipelines, _shorten)]])


def _drop(flags: Flags, indices: Sequence[int]) -> Flags:
    return Flags(tuple(flag for index, flag in enumerate(flags.items) if index not in indices))


def _shorten(flags: Flags, sites: Sequence[tuple[int, Position]]) -> Flags:
    items = list(flags.items)
    for index, flag in enumerate(flags.items):
        if match := _PIPELINE_FLAG.fullmatch(flag):
            dropped = {position for owner, position in sites if owner == index}
            items[index] = match[1] + without(match[2], dropped)
    return Flags(tuple(items))
