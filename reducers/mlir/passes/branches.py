"""Takes one side of a branch, and joins the blocks that this leaves in a row."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from reducers.mlir.functions import pruned
from reducers.mlir.indices import Indices
from reducers.mlir.ir import Block, Op, Region, Value
from reducers.mlir.module import Module
from reducers.model import Pass
from reducers.search import one_by_one

Site = tuple[Op, Region, Block, int]


def edges(module: Module) -> list[Site]:
    """Each edge of control flow: its op, region and source block, and the successor's index."""
    return [
        (op, region, block, index)
        for op in module.root.walk()
        for region in op.regions
        for block in region
        if len(region) > 1
        for index in range(len(block.ops[-1].successors))
    ]


def edge_as_br(branch: Op, index: int, blocks: dict[str, Block]) -> Op:
    """An unconditional branch along one edge of `branch`, with the operands of that edge."""
    counts = [len(blocks[label].arguments) for label in branch.successors]
    start = len(branch.operands) - sum(counts[index:])
    operands = branch.operands[start : start + counts[index]]
    return Op(f"{branch.dialect}.br", operands, successors=(branch.successors[index],))


def is_safe_to_take(branch: Op, target: Block, indices: Indices) -> bool:
    """Whether `branch` can always go to `target`, and no access there leaves its bounds."""
    return len(set(branch.successors)) == 1 or indices.can_run_unconditionally(target)


def reachable(blocks: dict[str, Block]) -> dict[str, Block]:
    """The blocks, by label, that control can reach from the first."""
    seen, waiting = set(), [next(iter(blocks))]
    while waiting:
        if (label := waiting.pop()) not in seen:
            seen.add(label)
            waiting += blocks[label].ops[-1].successors
    return {label: block for label, block in blocks.items() if label in seen}


def _join(blocks: dict[str, Block]) -> dict[Value, Value]:
    """Joins in place; returns what stands for the arguments of the blocks that went."""
    entries = Counter(label for block in blocks.values() for label in block.ops[-1].successors)
    substitutes: dict[Value, Value] = {}
    for label in list(blocks):
        while label in blocks and len((jump := blocks[label].ops[-1]).successors) == 1:
            if entries[target := jump.successors[0]] > 1 or target == label:
                break
            block, joined = blocks[label], blocks.pop(target)
            substitutes |= zip(joined.arguments, jump.operands, strict=False)
            blocks[label] = replace(block, ops=block.ops[:-1] + joined.ops)
    return substitutes


def _take(module: Module, sites: Sequence[Site]) -> Module | None:
    owner, region, source, index = sites[0]
    blocks = {block.label: block for block in region}
    jump = edge_as_br(source.ops[-1], index, blocks)
    if not is_safe_to_take(source.ops[-1], blocks[jump.successors[0]], Indices(module)):
        return None
    blocks[source.label] = replace(source, ops=(*source.ops[:-1], jump))
    blocks = reachable(blocks)
    if all(block.ops[-1].successors for block in blocks.values()):
        return None  # It would never return.
    substitutes = _join(blocks)
    regions = tuple(tuple(blocks.values()) if old is region else old for old in owner.regions)
    root = module.root.replacing({owner: [replace(owner, regions=regions)]})
    return pruned(module, root.substituting(substitutes))


BRANCHES = Pass("branches", edges, _take, one_by_one)
