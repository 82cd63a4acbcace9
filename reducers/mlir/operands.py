"""An op's operands as the lists that it declares: its segments."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import TypeVar

from reducers.mlir.attributes import integers, with_integers
from reducers.mlir.ir import Op

T = TypeVar("T")
_SEGMENTS = ("operandSegmentSizes", "operand_segment_sizes")
# A switch divides its last segment once more, among its cases.
_CASE_SEGMENTS = "case_operand_segments"


def without_positions(items: Sequence[T], positions: Collection[int]) -> tuple[T, ...]:
    return tuple(item for position, item in enumerate(items) if position not in positions)


def segments(op: Op) -> list[range]:
    """The positions of the operands in each segment. An op that declares none has one."""
    sizes = next(filter(None, (integers(op.get(key)) for key in _SEGMENTS)), [len(op.operands)])
    return _ranges(sizes, len(op.operands))


def without_operands(op: Op, positions: Collection[int]) -> Op:
    """`op` less the operands at these positions, with the sizes of its segments to match."""
    changes = {}
    for key in (*_SEGMENTS, _CASE_SEGMENTS):
        if sizes := integers(op.get(key)):
            left = [len(set(each) - set(positions)) for each in _ranges(sizes, len(op.operands))]
            changes[key] = with_integers(op.settings[key], left)
    return replace(op.changing(changes), operands=without_positions(op.operands, positions))


def _ranges(sizes: Sequence[int], end: int) -> list[range]:
    return [range(*pair) for pair in pairwise(accumulate(sizes, initial=end - sum(sizes)))]
