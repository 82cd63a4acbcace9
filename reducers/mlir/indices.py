"""Finds which part of a tensor an op reads or writes, and the values that decide it.

No verifier checks an index against a size, so an edit must not change what an index can be. Making
it an argument of an entry point is always allowed: the caller can pass a value that is in bounds.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import count
from typing import NamedTuple

from reducers.mlir.attributes import SLICE_LISTS, indexing_maps
from reducers.mlir.functions import entry_points
from reducers.mlir.ir import Block, Module, Op, Value, reachable
from reducers.mlir.types import dims_of, shape_of, shaped

_INDEXED = re.compile(
    r"tensor\.(extract|insert)|(memref|affine|vector)\.(load|store)|vector\.transfer_(read|write)"
)
_WRITES = re.compile(r"insert|store|write")
_BUFFER = re.compile(r"!(?:stream\.resource|(?:hal|util|vm)\.(?:buffer|list))")
_COUNTED_LOOP = re.compile(r"(?:scf|affine)\.(?:for|forall|parallel)")
_TAKES_ONLY_OFFSETS = re.compile(r"vector\.(?:gather|scatter|\w*load|\w*store|transfer_\w+)")
_IDENTITY = re.compile(r"util\.(?:assume\.|optimization_barrier)|.*workload\.ordinal|.*tie_shape")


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
        bounds = enumerate(zip(*op.segments[2:4], strict=False))  # The starts, and the lengths.
        ranges = [Range(op.operands[a], op.operands[b], 1, axis, (a, b)) for axis, (a, b) in bounds]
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
    lists = [op.integers(key) for key in SLICE_LISTS]
    dynamic = [(at, axis) for at, each in enumerate(lists) for axis, n in enumerate(each) if n < 0]
    position = dict(zip(dynamic, count(len(op.operands) - len(dynamic))))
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


def index_operands(op: Op) -> list[Value]:
    """The operands that may be offsets, sizes or strides of the data that the op handles."""
    if op.is_terminator or (op.regions and op.dialect in ("scf", "affine", "linalg")):
        return []
    indices = [value for value in op.operands if value.type == "index"]
    if not indices or not any(_holds_data(value) for value in (*op.operands, *op.results)):
        return []
    if access := access_of(op):
        placed = [op.operands[position] for each in access.ranges for position in each.positions]
        # In these dialects any other is an element. Elsewhere it is a dynamic dimension.
        return placed if op.dialect in ("tensor", "memref", "affine", "vector") else indices
    return indices


def _holds_data(value: Value) -> bool:
    return bool(shape_of(value.type) or _BUFFER.match(value.type))


class Indices:
    """What is known about the indices of one module."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self.producers = module.root.producers()

    @cached_property
    def free(self) -> set[Value]:
        """The values that a caller may choose. Those of a recorded run are given."""
        entries = [] if self._module.data else entry_points(self._module)
        return {value for function in entries for value in function.arguments}

    @cached_property
    def owners(self) -> dict[Value, Op]:
        """The op behind each block argument."""
        blocks = ((op, block) for op in self._module.root.walk() for block in op.blocks)
        return {value: op for op, block in blocks for value in block.arguments}

    @cached_property
    def users(self) -> dict[Value, list[Op]]:
        found: dict[Value, list[Op]] = {}
        for op in self._module.root.walk():
            for value in op.operands:
                found.setdefault(value, []).append(op)
        return found

    @cached_property
    def all(self) -> set[Value]:
        """The indices and the loops' bounds, with every scalar that they are computed from."""
        ops = list(self._module.root.walk())
        given = [value for op in ops for value in index_operands(op)]
        loops = (op for op in ops if _COUNTED_LOOP.fullmatch(op.name))
        given += [value for op in loops for value in op.operands if value.type == "index"]
        return {value for value in reachable(given, self._sources) if not _holds_data(value)}

    @cached_property
    def _branches(self) -> dict[Op, Op]:
        """The scf.if that each yield belongs to."""
        branches = (op for op in self._module.root.walk() if op.name == "scf.if")
        return {block.ops[-1]: op for op in branches for block in op.blocks}

    def constant(self, value: int | Value) -> int | None:
        """The integer that a value is known to be."""
        if isinstance(value, int):
            return value
        op = self.producers.get(value)
        number = op and not op.operands and re.fullmatch(r"(-?\d+) : \w+", op.get("value") or "")
        return int(number[1]) if number else None

    def can_replace(self, old: Value, new: Value) -> bool:
        """Whether all accesses stay in bounds when the users of `old` take `new` instead."""
        producer = self.producers.get(old)
        passed_on = zip(producer.results, producer.operands, strict=False) if producer else ()
        if producer and _IDENTITY.match(producer.name) and (old, new) in passed_on:
            return True
        if old in self.all:
            can_be_zero = new in self.free and (new not in self.all or self._is_only_offset(new))
            return self._is_only_offset(old) and (can_be_zero or self.constant(new) == 0)
        return not self._has_size_that_users_repeat(old) or self._has_same_size(old, new)

    def can_merge(self, first: Value, second: Value) -> bool:
        """Whether a caller can pass one value for both of two arguments, and stay in bounds."""
        if first in self.all and second in self.all:
            return self._is_only_offset(first) and self._is_only_offset(second)
        return not all(map(self._has_size_that_users_repeat, (first, second)))

    def can_run_unconditionally(self, block: Block) -> bool:
        """False if a branch may be what keeps the block's accesses in bounds."""
        ops = [inner for op in block.ops for inner in op.walk()]
        if not any(map(index_operands, ops)):
            return True
        made = {value for op in block.ops for value in op.defined()}
        given = {value for op in ops for value in op.operands if value in self.all} - made
        return all(value in self.free or self.constant(value) is not None for value in given)

    def _sources(self, value: Value) -> Iterator[Value]:
        op = None if _holds_data(value) else self.producers.get(value) or self.owners.get(value)
        if op and not op.regions:
            yield from op.operands
        elif op:
            ends = (block.ops[-1] for block in op.blocks if block.ops)
            passing = (end for end in ends if end.successors or not op.symbol)
            passed = (each for source in (op, *passing) for each in source.operands)
            yield from (each for each in passed if each.type == value.type)

    def _is_only_offset(self, value: Value) -> bool:
        """Zero is in bounds wherever any offset is."""

        def is_offset_in(op: Op) -> bool:
            if (branch := self._branches.get(op)) is not None:
                passed = zip(op.operands, branch.results, strict=True)
                return all(self._is_only_offset(new) for old, new in passed if old == value)
            if _TAKES_ONLY_OFFSETS.fullmatch(op.name):
                return True
            offsets = [each.offset for each in access.ranges] if (access := access_of(op)) else []
            return offsets.count(value) == op.operands.count(value)

        return all(map(is_offset_in, self.users.get(value, ())))

    def _has_size_that_users_repeat(self, value: Value) -> bool:
        if None not in dims_of(value.type) and not _BUFFER.match(value.type):
            return False
        return any(set(index_operands(op)) - self.free for op in self.users.get(value, ()))

    def _has_same_size(self, old: Value, new: Value) -> bool:
        if not (producer := self.producers.get(old)):
            return False
        if access := access_of(producer):
            return new == access.whole and access.part != old
        return new in producer.operands and not index_operands(producer)
