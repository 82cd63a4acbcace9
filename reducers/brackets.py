"""Finds the structure of bracketed text without understanding it."""

import re
from collections.abc import Iterator

STRING = r'"(?:[^"\\\n]|\\.)*+"'
# Arrows and the comparisons of affine sets look like brackets, and are not.
_TOKEN = re.compile(rf"{STRING}|->| [<>]= |[<>(){{}}\[\],]")
_OPENING = frozenset("<({[")
_CLOSING = frozenset(">)}]")


class UnbalancedError(ValueError):
    """The text ends inside a bracket."""


def end_of_group(text: str, start: int) -> int:
    """The index just past the bracket that closes the one at `start`."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        depth += (token[0] in _OPENING) - (token[0] in _CLOSING)
        if depth == 0:
            return token.end()
    raise UnbalancedError(text[start : start + 80])


def is_balanced(text: str) -> bool:
    return sum((token in _OPENING) - (token in _CLOSING) for token in _TOKEN.findall(text)) <= 0


def groups(text: str) -> Iterator[tuple[int, int]]:
    """The span of every bracket pair, inner ones first."""
    starts: list[int] = []
    for token in _TOKEN.finditer(text):
        if token[0] in _OPENING:
            starts.append(token.start())
        elif token[0] in _CLOSING and starts:
            yield starts.pop(), token.end()


def split_list(text: str) -> list[str]:
    """The items between the commas that are outside all brackets and strings."""
    items, depth, start = [], 0, 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in _OPENING) - (token[0] in _CLOSING)
        if token[0] == "," and depth == 0:
            items.append(text[start : token.start()].strip())
            start = token.end()
    return [*items, last] if (last := text[start:].strip()) else items
