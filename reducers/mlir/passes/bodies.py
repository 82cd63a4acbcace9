"""Empties a region, so that it yields what it was given, or removes it if it is optional."""

from collections.abc import Sequence
from dataclasses import replace

from reducers.mlir.functions import editable, editable_blocks, entry_points, pruned
from reducers.mlir.indices import Indices
from reducers.mlir.ir import Block, Op, Region, Value
from reducers.mlir.module import Module
from reducers.model import Pass

Site = tuple[Block, Op]


def _bodies(module: Module) -> list[Site]:
    entries, indices, found = set(entry_points(module)), Indices(module), []
    for owner, block in editable_blocks(module.root):
        if owner in entries or len(block.ops) < 2 or not (end := block.ops[-1]).is_terminator:
            continue
        if any(len(region) > 1 for region in owner.regions) or any(op.symbol for op in block.ops):
            continue
        given = {value.type: value for value in reversed((*block.arguments, *owner.inputs))}
        made = {value for op in block.ops for value in op.results}
        lost = made.intersection(end.operands)
        if not end.regions and all(
            v.type in given and _can_yield(given[v.type], v, owner, indices) for v in lost
        ):
            operands = tuple(given[v.type] if v in made else v for v in end.operands)
            found.append((block, replace(end, operands=operands)))
    return found


def _can_yield(new: Value, old: Value, owner: Op, indices: Indices) -> bool:
    """Those who use what is yielded are the users of the owner's results."""
    results = [value for value in owner.results if value.type == old.type]
    is_carried = new in owner.blocks[0].arguments[-len(owner.results) :] and len(results) == 1
    return is_carried or all(indices.can_replace(value, new) for value in (old, *results))


def _empty(module: Module, sites: Sequence[Site]) -> Module:
    changes: dict[Op, list[Op]] = {}
    for block, end in sites:
        changes |= {op: [] for op in block.ops} | {block.ops[-1]: [end]}
    return pruned(module, module.root.replacing(changes))


def _optional_regions(module: Module) -> list[Region]:
    """An `else` that yields nothing, and the regions of an export that nothing dispatches."""
    found: list[Region] = []
    for op in editable(module.root):
        if op.name in ("scf.if", "affine.if") and not op.results:
            found += op.regions[1:]
        elif op.name.endswith(".export") and op.symbol not in module.root.references:
            found += op.regions
    return [region for region in found if region]


def _remove_regions(module: Module, gone: Sequence[Region]) -> Module:
    def update(op: Op) -> list[Op]:
        regions = tuple(() if region in gone else region for region in op.regions)
        return [replace(op, regions=regions).rewriting(update) if regions else op]

    return pruned(module, module.root.rewriting(update))


BODIES = Pass("bodies", _bodies, _empty)
OPTIONAL_REGIONS = Pass("optional-regions", _optional_regions, _remove_regions)
