"""Makes the body of a loop, a branch or a callee the whole program."""

from collections.abc import Sequence

from reducers.mlir.cut import isolate, working_ops
from reducers.mlir.functions import cuttable_functions, editable_blocks, straight_entry_points
from reducers.mlir.ir import Block, Op
from reducers.mlir.module import Module
from reducers.model import Pass
from reducers.search import first_that_works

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
