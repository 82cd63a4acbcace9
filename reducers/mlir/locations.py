"""Reads what an op's location says of where it came from."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reducers.mlir.ir import Module, Op
from reducers.mlir.types import CONTENT, unescaped

_PART = re.compile(rf'"({CONTENT})"(?::(\d+)(?::(\d+))?)?|#[\w$]+')


class Mention(NamedTuple):
    """A name in a location or, if it has a `line`, a place in the file so named."""

    text: str
    line: int | None = None
    column: int = 0


def mentions(module: Module, op: Op) -> list[Mention]:
    """The names and places in the op's location, the innermost call first."""
    seen: set[str] = set()

    def within(location: str) -> Iterator[Mention]:
        for part in _PART.finditer(location):
            if part[1] is not None:
                yield Mention(unescaped(part[1]), part[2] and int(part[2]), int(part[3] or 0))  # type: ignore[arg-type]
            elif part[0] not in seen:
                seen.add(part[0])
                yield from within(module.aliases.get(part[0], ""))

    return list(within(op.location))


def places(module: Module, op: Op) -> list[Mention]:
    """The places in files that the op's location has."""
    return [each for each in mentions(module, op) if each.line]
