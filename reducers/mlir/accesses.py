"""Reads which part of a tensor or memref an op loads, stores or slices."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reducers.mlir.attributes import indexing_maps, integers
from reducers.mlir.ir import Op, Value
from reducers.mlir.operands import segments
from reducers.mlir.types import dims_of, shaped

_INDEXED = re.compile(
    r"tensor\.(extract|insert)|(memref|affine|vector)\.(load|store)|vector\.transfer_(read|write)"
)
_WRITES = re.compile(r"insert|store|write")
SLICE_LISTS = ("static_offsets", "static_sizes", "static_strides")


class Range(NamedTuple):
    """What is accessed along one axis. A number comes from an attribute, or is implied."""

    offset: int | Value
    size: int | Value
    stride: int | Value
    part_axis: int | None
    """The axis of the part that has this size. A part may leave out axes of size one."""
    positions: tuple[int, ...]
    """Those of the op's operands that belong to this axis."""


class Access(NamedTuple):
    """`part` is read from or written to `whole`. There is a range for each axis of `whole`."""

    whole: Value
    part: Value
    ranges: list[Range]


def access_of(op: Op) -> Access | None:
    """None if the op accesses nothing, or does so in a form that is not known here."""
    writes = bool(_WRITES.search(op.name))
    if len(op.operands) + len(op.results) < 2 or len(op.operands) < 1 + writes:
        return None
    whole, part = op.operands[writes], (op.operands if writes else op.results or op.operands)[0]
    if op.get("static_offsets") and "cast" not in op.name:
        ranges = list(_slice_ranges(op, part))
    elif op.name == "flow.tensor.slice":
        ranges = list(_start_and_length_ranges(op))
    elif _INDEXED.fullmatch(op.name) and shaped(whole.type) and _has_plain_indices(op):
        ranges = list(_indexed_ranges(op, 1 + writes, len(dims_of(whole.type)), part))
    else:
        return None
    placed = sum(each.part_axis is not None for each in ranges)
    is_whole = len(ranges) == len(dims_of(whole.type)) and placed == len(dims_of(part.type))
    return Access(whole, part, ranges) if is_whole else None


def same_shapes(op: Op, access: Access) -> Iterator[list[Value]]:
    """The whole with the result of a write to it, and the part with its mask."""
    others = [v for v in (*op.operands, *op.results) if v not in (access.whole, access.part)]
    yield [access.whole, *(value for value in others if value.type == access.whole.type)]
    masks = (value for value in others if value.type.startswith("vector"))
    yield [access.part, *(v for v in masks if dims_of(v.type) == dims_of(access.part.type))]


def _slice_ranges(op: Op, part: Value) -> Iterator[Range]:
    """A negative entry stands for an operand. These come last: offsets, sizes, then strides."""
    lists = [integers(op.get(key)) or [] for key in SLICE_LISTS]
    dynamic = [(at, axis) for at, each in enumerate(lists) for axis, n in enumerate(each) if n < 0]
    position = {
        entry: index for index, entry in enumerate(dynamic, len(op.operands) - len(dynamic))
    }
    dims, placed = dims_of(part.type), 0
    for axis, numbers in enumerate(zip(*lists, strict=False)):
        given = {at: position[at, axis] for at in range(3) if numbers[at] < 0}
        offset, size, stride = (
            op.operands[given[at]] if at in given else numbers[at] for at in range(3)
        )
        can_be_left_out = size == 1 and len(lists[1]) - axis > len(dims) - placed
        is_left_out = can_be_left_out and dims[placed : placed + 1] != (1,)
        yield Range(offset, size, stride, None if is_left_out else placed, tuple(given.values()))
        placed += not is_left_out


def _start_and_length_ranges(op: Op) -> Iterator[Range]:
    for axis, (start, length) in enumerate(zip(*segments(op)[2:4], strict=False)):
        yield Range(op.operands[start], op.operands[length], 1, axis, (start, length))


def _has_plain_indices(op: Op) -> bool:
    """The map of an affine access may compute its indices from the operands."""
    results = next(iter(indexing_maps(op.get("map"))), [])
    return results == [f"d{axis}" for axis in range(len(results))]


def _indexed_ranges(op: Op, first: int, rank: int, part: Value) -> Iterator[Range]:
    dims = dims_of(part.type)
    innermost = [f"d{axis}" for axis in range(rank - len(dims), rank)]
    lanes = next(iter(indexing_maps(op.get("permutation_map"))), innermost)[: len(dims)]
    for axis, index in enumerate(op.operands[first : first + rank]):
        lane = lanes.index(f"d{axis}") if f"d{axis}" in lanes else None
        yield Range(index, 1 if lane is None else dims[lane] or 1, 1, lane, (first + axis,))
