"""Textual pass pipelines, such as `builtin.module(cse, func.func(canonicalize{a=1}))`."""

import re
from collections.abc import Collection, Iterator

from reducers.brackets import split_list

Position = tuple[int, ...]
_NESTED = re.compile(r"([\w.]+)\s*\((.*)\)", re.DOTALL)


def passes(pipeline: str, within: Position = ()) -> Iterator[Position]:
    """The position of each pass in a nested pipeline."""
    for index, item in enumerate(split_list(pipeline)):
        if nested := _NESTED.fullmatch(item):
            yield from passes(nested[2], (*within, index))
        else:
            yield (*within, index)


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
