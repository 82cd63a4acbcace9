"""Gives the users of a value an earlier one of its type, so that all in between can go."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice

from reducers.mlir.functions import editable_blocks, pruned, straight_entry_points
from reducers.mlir.indices import Indices
from reducers.mlir.ir import Op, Value
from reducers.mlir.module import Module
from reducers.mlir.types import can_be_argument
from reducers.model import Pass
from reducers.search import one_by_one

Site = tuple[Op, Value, Value]
_MOST_CHOICES = 3
_FURTHEST = 64
"""How many values back a substitute is looked for. All of them would take quadratic time."""
# The regions of these ops cannot use values from outside.
_ISOLATED = ("flow.dispatch.workgroups", "util.initializer", "builtin.module")


def _in_scope(owner: Op, outer: Sequence[Value]) -> Iterator[tuple[Op, Sequence[Value]]]:
    """Each op within `owner`, with the values that it may use, the nearest last."""
    is_isolated = owner.symbol or owner.name in _ISOLATED or owner.dialect.endswith("hlo")
    for region in owner.regions:
        dominating = [] if is_isolated else list(outer)
        for block in region:
            scope = [*dominating, *block.arguments]
            for op in block.ops:
                yield op, scope
                yield from _in_scope(op, scope)
                scope += op.results
            if block is region[0]:
                dominating = scope


def _ancestors(op: Op, indices: Indices) -> set[Value]:
    found, waiting = set[Value](), deque(op.inputs)
    while waiting and len(found) < _FURTHEST:
        if (value := waiting.popleft()) not in found:
            found.add(value)
            waiting += indices.producers[value].inputs if value in indices.producers else ()
    return found


def _substitutions(module: Module) -> list[Site]:
    indices, found = Indices(module), []
    allowed = {op for _, block in editable_blocks(module.root) for op in block.ops}
    # Other passes have tried a new argument here, which is no worse than an old one.
    windowed = {op for entry in straight_entry_points(module) for op in entry.children()}
    for op, scope in _in_scope(module.root, ()):
        used = [value for value in op.results if value in indices.users]
        if op not in allowed or len(used) != 1 or not can_be_argument(used[0].type):
            continue
        alike = [value for value in reversed(scope[-_FURTHEST:]) if value.type == used[0].type]
        choices = (
            value
            for value in sorted(alike, key=_ancestors(op, indices).__contains__, reverse=True)
            if value not in op.operands and not (op in windowed and value not in indices.producers)
            if _may_stand_in(value, used[0], indices)
        )
        found += [(op, used[0], value) for value in islice(choices, _MOST_CHOICES)]
    return found


def _may_stand_in(new: Value, old: Value, indices: Indices) -> bool:
    """Zero must not become a divisor, nor an empty tensor something that is read."""
    producer = indices.producers.get(new)
    if producer and re.search(r"\.(?:empty|alloca?)$", producer.name):
        return False
    divides = (re.search(r"div|rem|mod", op.name) for op in indices.users[old])
    return indices.can_replace(old, new) and not (indices.constant(new) == 0 and any(divides))


def _substitute(module: Module, sites: Sequence[Site]) -> Module:
    op, old, new = sites[0]
    return pruned(module, module.root.replacing({op: ()}).substituting({old: new}))


EARLIER_VALUES = Pass("earlier-values", _substitutions, _substitute, one_by_one)
