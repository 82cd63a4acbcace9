"""Textual pass pipelines, such as `builtin.module(cse, func.func(canonicalize{a=1}))`."""

import re
from collections.abc import Collection

from reducers.brackets import split_list

Position = tuple[int, ...]
_NESTED = re.compile(r"([\w.]+)\s*\((.*)\)", re.DOTALL)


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
