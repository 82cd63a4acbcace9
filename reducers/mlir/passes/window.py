"""Narrows the program to a window of an entry point's ops, or to the body of a region or callee."""

from collections.abc import Callable, Sequence

from reducers.mlir.cut import cut, is_support, isolate, with_cut_functions, working_ops
from reducers.mlir.functions import cuttable_functions, editable_blocks, straight_entry_points
from reducers.mlir.ir import Block, Op
from reducers.mlir.module import Module
from reducers.mlir.types import can_be_argument
from reducers.model import Pass
from reducers.search import Search, first_that_works, in_chunks, narrowing


def _cutting(
    name: str, ops_of: Callable[[Block], list[Op]], follows: Callable[[Op], bool], search: Search
) -> Pass[Module, Op]:
    def sites(module: Module) -> list[Op]:
        return [op for entry in straight_entry_points(module) for op in ops_of(entry.blocks[0])]

    def apply(module: Module, removed: Sequence[Op]) -> Module:
        gone, cuts = set(removed), {}
        for function in straight_entry_points(module):
            ops = ops_of(function.blocks[0])
            if gone.intersection(ops):
                cuts[function] = cut(function, [op for op in ops if op not in gone], follows)
        return with_cut_functions(module, cuts)

    return Pass(name, sites, apply, search)


def _replaceable_ops(block: Block) -> list[Op]:
    def is_replaceable(op: Op) -> bool:
        return not is_support(op) or (
            all(can_be_argument(value.type) for value in op.results) and not _is_setting(op)
        )

    return [op for op in block.ops if not op.is_terminator and is_replaceable(op)]


def _is_setting(op: Op) -> bool:
    """ONNX passes axes, pads and shapes as si64 tensors, and fails alike if they are unknown."""
    return op.dialect == "torch" and op.results[0].type.endswith("si64>") and not op.operands


WINDOW = _cutting("window", working_ops, is_support, narrowing)
ARGUMENTS = _cutting(
    "arguments", _replaceable_ops, lambda op: bool(op.results) and _is_setting(op), in_chunks
)


_LONG_CHAIN = 16


def _blocks(module: Module) -> list[tuple[Op, Block]]:
    whole = {entry.blocks[0] for entry in straight_entry_points(module)}
    found = [
        (function, block)
        for function in cuttable_functions(module)
        for owner, block in editable_blocks(function)
        if block not in whole and owner.dialect != "linalg" and working_ops(block)
        if not owner.is_terminator
    ]
    sizes = {block: sum(1 for op in block.ops for _ in op.walk()) for _, block in found}
    found.sort(key=lambda site: -sizes[site[1]])
    # In a long chain of regions, the middle one takes half of it off in one call.
    if len(found) > _LONG_CHAIN and 4 * sizes[found[len(found) // 2][1]] > sizes[found[0][1]]:
        found.insert(0, found.pop(len(found) // 2))
    return found


def _lift(module: Module, sites: Sequence[tuple[Op, Block]]) -> Module:
    function, block = sites[0]
    return isolate(module, function, working_ops(block))


LIFT = Pass("lift", _blocks, _lift, first_that_works)
