"""Drops one of the values that a loop carries, a branch yields or a linalg.generic reads."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from reducers.brackets import split_list
from reducers.mlir.attributes import integers, with_integers
from reducers.mlir.functions import pruned
from reducers.mlir.ir import Block, Op, Value
from reducers.mlir.module import Module
from reducers.model import Pass
from reducers.search import one_by_one

T = TypeVar("T")
_LOOPS = ("scf.for", "scf.while", "affine.for", "stablehlo.while", "torch.prim.Loop")
_BRANCHES = ("scf.if", "scf.index_switch", "stablehlo.if", "stablehlo.case", "torch.prim.If")


def _sites(module: Module) -> list[tuple[Op, int]]:
    used = module.root.used()
    found = []
    for op in module.root.walk():
        if op.name == "linalg.generic" and (counts := integers(op.get("operandSegmentSizes"))):
            read = op.blocks[0].arguments[: counts[0]]
            found += [(op, index) for index, value in enumerate(read) if value not in used]
        elif op.name in _BRANCHES:
            found += [(op, index) for index, value in enumerate(op.results) if value not in used]
        elif op.name in _LOOPS and _carries_its_results(op):
            found += [(op, index) for index in range(len(op.results))]
    return found


def _carries_its_results(loop: Op) -> bool:
    types = [value.type for value in loop.results]
    lists = [loop.operands, *(block.arguments for block in loop.blocks)]
    return all([value.type for value in values[-len(types) :]] == types for values in lists)


def _without(items: Sequence[T], index: int) -> tuple[T, ...]:
    return tuple(item for position, item in enumerate(items) if position != index % len(items))


def _without_input(op: Op, index: int) -> Op:
    inputs, outputs = integers(op.get("operandSegmentSizes")) or [0, 0]
    maps = _without(split_list(op.settings["indexing_maps"][1:-1]), index)
    sizes = with_integers(op.settings["operandSegmentSizes"], [inputs - 1, outputs])
    op = op.changing({"operandSegmentSizes": sizes, "indexing_maps": f"[{', '.join(maps)}]"})
    op = op.mapping_blocks(lambda block: replace(block, arguments=_without(block.arguments, index)))
    return replace(op, operands=_without(op.operands, index))


def _without_result(op: Op, index: int) -> tuple[Op, dict[Value, Value]]:
    # Counted from the end, because bounds, counters and conditions come first.
    last, is_loop = index - len(op.results), op.name in _LOOPS

    def shorten(block: Block) -> Block:
        end = block.ops[-1]
        is_condition = op.name == "stablehlo.while" and block is op.blocks[0]
        if not is_condition:
            end = replace(end, operands=_without(end.operands, last))
        values = _without(block.arguments, last) if is_loop else block.arguments
        return Block(block.label, values, (*block.ops[:-1], end))

    new = replace(op.mapping_blocks(shorten), results=_without(op.results, last))
    if not is_loop:
        return new, {}
    carried = [op.results[last], *(block.arguments[last] for block in op.blocks)]
    substitutes = dict.fromkeys(carried, op.operands[last])
    return replace(new, operands=_without(op.operands, last)), substitutes


def _drop(module: Module, sites: Sequence[tuple[Op, int]]) -> Module:
    op, index = sites[0]
    if op.name == "linalg.generic":
        return pruned(module, module.root.replacing({op: [_without_input(op, index)]}))
    new, substitutes = _without_result(op, index)
    return pruned(module, module.root.replacing({op: [new]}).substituting(substitutes))


CARRIED = Pass("carried", _sites, _drop, one_by_one)
