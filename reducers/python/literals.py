"""Shrinks what is written out: attributes and other collections, shapes, and long strings."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence

import libcst as cst

from reducers.model import Pass
from reducers.python.program import Edit, Script, editing, removed
from reducers.search import one_by_one

_STRINGS = (ast.Constant, ast.JoinedStr)


def _elements(script: Script) -> Iterator[Edit]:
    for kind in (cst.BaseDictElement, cst.BaseElement):
        yield from ({element: removed} for element in reversed(script.nodes(kind)))


def _ranks(script: Script) -> Iterator[Edit]:
    """Shapes of one rank lose an axis together, since ops make them agree."""
    by_rank = defaultdict(list)
    for shape in script.nodes(cst.Tuple):
        if all(isinstance(each.value, cst.Integer) for each in shape.elements):
            by_rank[len(shape.elements)].append(shape)
    for rank, shapes in by_rank.items():
        for axis in range(rank if rank > 1 and len(shapes) > 1 else 0):
            yield {shape.elements[axis]: removed for shape in shapes}


def _sizes(script: Script) -> Iterator[Edit]:
    """Equal numbers change together, for the same reason."""
    by_value = defaultdict(list)
    for number in script.nodes(cst.Integer):
        by_value[number.evaluated_value].append(number)
    for value, numbers in sorted(by_value.items(), reverse=True):
        for smaller in sorted({1, 2, value // 2}):
            if 0 < smaller < value:
                yield _setting(numbers, smaller)


def _setting(numbers: Sequence[cst.Integer], value: int) -> Edit:
    return dict.fromkeys(numbers, lambda node: node.with_changes(value=str(value)))


def _string_lines(script: Script) -> list[int]:
    """The lines that lie wholly inside a string."""
    strings = (node for node in ast.walk(script.syntax) if isinstance(node, _STRINGS))
    spans = (range(node.lineno, (node.end_lineno or 0) - 1) for node in strings)
    return sorted({line for span in spans for line in span})


def _without_lines(script: Script, lines: Sequence[int]) -> Script | None:
    gone = set(lines)
    kept = (line for at, line in enumerate(script.text.split("\n")) if at not in gone)
    return script.rewritten("\n".join(kept))


ELEMENTS = editing("attributes and items", _elements)
RANKS = editing("ranks", _ranks, one_by_one)
SIZES = editing("sizes", _sizes, one_by_one)
STRING_LINES = Pass("lines of strings", _string_lines, _without_lines)
