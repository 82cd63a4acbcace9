"""Finds the values that decide where a program reads and writes, and what may stand in for them.

No verifier checks an index against a size, so an edit must not change what an index can be. Making
it an argument of an entry point is always allowed: the caller can pass a value that is in bounds.
"""

import re
from collections.abc import Iterator
from functools import cached_property

from reducers.mlir.accesses import access_of
from reducers.mlir.functions import arguments, entry_points
from reducers.mlir.ir import Block, Op, Value
from reducers.mlir.module import Module
from reducers.mlir.types import dims_of, shape_of

_BUFFER = re.compile(r"!(?:stream\.resource|(?:hal|util|vm)\.(?:buffer|list))")
_COUNTED_LOOP = re.compile(r"(?:scf|affine)\.(?:for|forall|parallel)")
_TAKES_ONLY_OFFSETS = re.compile(r"vector\.(?:gather|scatter|\w*load|\w*store|transfer_\w+)")
_IDENTITY = re.compile(r"util\.(?:assume\.|optimization_barrier)|.*workload\.ordinal|.*tie_shape")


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
        return {value for function in entries for value in arguments(function)}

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
        waiting = [value for op in ops for value in index_operands(op)]
        loops = (op for op in ops if _COUNTED_LOOP.fullmatch(op.name))
        waiting += [value for op in loops for value in op.operands if value.type == "index"]
        found = set()
        while waiting:
            if (value := waiting.pop()) not in found and not _holds_data(value):
                found.add(value)
                waiting += self._sources(value)
        return found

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
        return not (
            self._has_size_that_users_repeat(first) and self._has_size_that_users_repeat(second)
        )

    def can_run_unconditionally(self, block: Block) -> bool:
        """False if a branch may be what keeps the block's accesses in bounds."""
        ops = [inner for op in block.ops for inner in op.walk()]
        if not any(map(index_operands, ops)):
            return True
        made = {value for op in block.ops for value in op.defined()}
        given = {value for op in ops for value in op.operands if value in self.all} - made
        return all(value in self.free or self.constant(value) is not None for value in given)

    def _sources(self, value: Value) -> Iterator[Value]:
        op = self.producers.get(value) or self.owners.get(value)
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
