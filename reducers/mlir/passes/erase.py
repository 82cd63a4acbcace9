"""Removes ops where they stand, at any depth, by giving their users something else."""

from collections.abc import Iterator, Sequence

from reducers.mlir.cut import is_support
from reducers.mlir.functions import (
    arguments,
    editable,
    editable_blocks,
    entry_points,
    pruned,
    with_arguments,
)
from reducers.mlir.indices import Indices
from reducers.mlir.ir import Block, Op, Value
from reducers.mlir.module import Module
from reducers.mlir.types import can_be_argument
from reducers.model import Pass
from reducers.search import one_by_one

Site = tuple[Op, dict[Value, Value]]


def _removable(module: Module) -> list[Op]:
    ops = list(editable(module.root))[1:]
    return [op for op in ops if not op.is_terminator and not op.symbol]


def _unused(module: Module) -> list[Site]:
    used = module.root.used()
    return [(op, {}) for op in _removable(module) if not used.intersection(op.results)]


def _forwardings(module: Module) -> list[list[Site]]:
    """For each op, the ways to stand an operand, or an argument of its block, in for it."""
    indices = Indices(module)
    nearby = {
        op: block.arguments
        for owner, block in editable_blocks(module.root)
        if not owner.symbol or len(owner.blocks) > 1
        for op in block.ops
    }
    found = []
    for op in _removable(module):
        results = [value for value in op.results if value in indices.users]
        offered = dict.fromkeys((*op.operands, *nearby.get(op, ())))
        choices = [
            [v for v in offered if v.type == r.type and indices.can_replace(r, v)] for r in results
        ]
        if results and all(choices) and all(can_be_argument(value.type) for value in results):
            picks = list(zip(*choices, strict=False))[:3]
            found.append([(op, dict(zip(results, pick, strict=True))) for pick in picks])
    return found


def _erase(module: Module, sites: Sequence[Site]) -> Module:
    substitutes = {old: new for _, chosen in sites for old, new in chosen.items()}
    root = module.root.replacing({op: () for op, _ in sites})
    return pruned(module, root.substituting(substitutes))


def _nested_ops(module: Module) -> list[Op]:
    """Ops in regions and in functions of several blocks, which the window cannot cut."""
    return [
        op
        for function in entry_points(module)
        for owner, block in editable_blocks(function)
        if owner is not function or len(function.blocks) > 1
        for op in (_apart_from_elements(block, module) if owner.dialect == "linalg" else block.ops)
        if op.results
        and all(can_be_argument(value.type) for value in op.results)
        and not (is_support(op) and op.dialect == "torch")
    ]


def _apart_from_elements(body: Block, module: Module) -> Iterator[Op]:
    """The ops of a linalg body that do not compute on its elements, such as its constants."""
    from_elements = set(body.arguments)
    for op in body.ops if not module.data else ():  # A run has recorded no values for them.
        if from_elements.intersection(op.inputs):
            from_elements.update(op.results)
        else:
            yield op


def _make_arguments(module: Module, ops: Sequence[Op]) -> Module:
    changed = {}
    for function in entry_points(module):
        emptied = function.replacing(dict.fromkeys(ops, ()))
        changed[function] = [with_arguments(emptied, (*arguments(function), *emptied.inputs))]
    return pruned(module, module.root.replacing(changed))


UNUSED = Pass("unused", _unused, _erase)
FORWARD = Pass("forward", lambda module: [ways[0] for ways in _forwardings(module)], _erase)
FORWARD_OTHERS = Pass(
    "forward-others",
    lambda module: [way for ways in _forwardings(module) for way in ways[1:]],
    _erase,
    one_by_one,
)
NESTED = Pass("nested", _nested_ops, _make_arguments)
