"""Empties a region, so that it yields what it was given."""

from collections.abc import Sequence
from dataclasses import replace

from reducers.mlir.functions import editable_blocks, entry_points, pruned
from reducers.mlir.ir import Block, Op
from reducers.mlir.module import Module
from reducers.model import Pass

Site = tuple[Block, Op]


def _bodies(module: Module) -> list[Site]:
    entries, found = entry_points(module), []
    for owner, block in editable_blocks(module.root):
        if owner in entries or len(block.ops) < 2 or not (end := block.ops[-1]).is_terminator:
            continue
        if any(len(region) > 1 for region in owner.regions):
            continue
        given = {value.type: value for value in reversed((*block.arguments, *owner.inputs))}
        made = {value for op in block.ops for value in op.results}
        if not end.regions and all(v.type in given for v in made.intersection(end.operands)):
            operands = tuple(given[v.type] if v in made else v for v in end.operands)
            found.append((block, replace(end, operands=operands)))
    return found


def _empty(module: Module, sites: Sequence[Site]) -> Module:
    changes: dict[Op, list[Op]] = {}
    for block, end in sites:
        changes |= {op: [] for op in block.ops} | {block.ops[-1]: [end]}
    return pruned(module, module.root.replacing(changes))


BODIES = Pass("bodies", _bodies, _empty)
