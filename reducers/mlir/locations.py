"""Reads what an op's location says of where it came from."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from reducers.mlir.ir import Module, Op
from reducers.mlir.types import CONTENT, unescaped

_PART = re.compile(rf'"({CONTENT})"(?::(\d+)(?::(\d+))?)?|#[\w$]+')
_name = lru_cache(maxsize=256)(unescaped)  # Most ops name the same few files.


class Mention(NamedTuple):
    """A name in a location or, if it has a `line`, a place in the file so named."""

    text: str
    line: int | None = None
    column: int = 0


def mentions(module: Module, op: Op) -> list[Mention]:
    """The names and places in the op's location, the innermost call first."""
    return list(_mentions_in(op.location, module.aliases, set()))


def _mentions_in(location: str, aliases: Mapping[str, str], seen: set[str]) -> Iterator[Mention]:
    for part in _PART.finditer(location):
        if part[1] is not None:
            yield Mention(_name(part[1]), int(part[2]) if part[2] else None, int(part[3] or 0))
        elif part[0] not in seen:
            seen.add(part[0])
            yield from _mentions_in(aliases.get(part[0], ""), aliases, seen)


def places(module: Module, op: Op) -> list[Mention]:
    """The places in files that the op's location has."""
    return [each for each in mentions(module, op) if each.line]
