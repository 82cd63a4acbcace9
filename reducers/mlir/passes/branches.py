"""Simplifies control flow: takes one side of a branch, rewires edges, and drops block arguments."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from reducers.mlir.attributes import with_integers
from reducers.mlir.functions import Argument, passed, pruned, without_arguments
from reducers.mlir.indices import Indices
from reducers.mlir.ir import Block, Module, Op, Region, Value, reachable
from reducers.model import Pass, one_by_one

Site = tuple[Op, Region, Block, int]
Blocks = dict[str, Block]
"""The blocks of a region, by label."""


def _edges(module: Module) -> list[Site]:
    """Each edge of control flow: its op, region and source block, and the successor's index."""
    return [
        (op, region, block, index)
        for op in module.root.walk()
        for region in op.regions
        for block in region
        if len(region) > 1
        for index in range(len(block.ops[-1].successors))
    ]


def _edge_as_br(branch: Op, index: int, blocks: Blocks) -> Op:
    """An unconditional branch along one edge of `branch`, with the operands of that edge."""
    counts = [len(blocks[label].arguments) for label in branch.successors]
    start = len(branch.operands) - sum(counts[index:])
    operands = branch.operands[start : start + counts[index]]
    return Op(f"{branch.dialect}.br", operands, successors=(branch.successors[index],))


def _is_safe_to_take(branch: Op, target: Block, indices: Indices) -> bool:
    """Whether `branch` can always go to `target`, and no access there leaves its bounds."""
    return len(set(branch.successors)) == 1 or indices.can_run_unconditionally(target)


def _reachable(blocks: Blocks) -> Blocks:
    """The blocks, by label, that control can reach from the first."""
    seen = set(reachable([next(iter(blocks))], lambda label: blocks[label].ops[-1].successors))
    return {label: block for label, block in blocks.items() if label in seen}


def _join(blocks: Blocks) -> dict[Value, Value]:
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
    jump = _edge_as_br(source.ops[-1], index, blocks)
    if not _is_safe_to_take(source.ops[-1], blocks[jump.successors[0]], Indices(module)):
        return None
    return _rewire(module, [Rewire(owner, region, source.ops[-1], jump)], joins=True)


BRANCHES = Pass("branches", _edges, _take, one_by_one)


class Rewire(NamedTuple):
    """A branch, and the one that is to replace it, in a region of `owner`."""

    owner: Op
    region: Region
    old: Op
    new: Op


def _with_jumps(branch: Op, jumps: Sequence[Op]) -> Op:
    """A conditional branch or a switch, with an edge for each of `jumps`."""
    counts = [len(jump.operands) for jump in jumps]
    operands: list[Value] = [branch.operands[0], *(v for jump in jumps for v in jump.operands)]
    sizes = [1, counts[0], sum(counts[1:])]
    new = branch.with_integers({"operandSegmentSizes": sizes, "case_operand_segments": counts[1:]})
    return replace(new, operands=tuple(operands), successors=tuple(j.successors[0] for j in jumps))


def _with_another_edge(branch: Op, index: int, blocks: Blocks, indices: Indices) -> Iterator[Op]:
    """The branch without one case, with it joined to its neighbour, or led past an empty block."""
    jumps = [_edge_as_br(branch, each, blocks) for each in range(len(branch.successors))]
    before, after = jumps[:index], jumps[index + 1 :]
    if index and (cases := branch.integers("case_values")):
        del cases[index - 1]
        left = with_integers(branch.settings["case_values"], cases) if cases else None
        yield _with_jumps(branch, before + after).changing({"case_values": left})
    target, other = blocks[branch.successors[index]], blocks[branch.successors[index - 1]]
    if other is not target and _is_safe_to_take(branch, other, indices):
        yield _with_jumps(branch, [*before, jumps[index - 1], *after])
    if [op.name for op in target.ops] == ["cf.br"]:
        given = dict(zip(target.arguments, jumps[index].operands, strict=True))
        onward = target.ops[0].mapping_values(lambda value: given.get(value, value))
        yield _with_jumps(branch, [*before, onward, *after])


def _rewirings(module: Module) -> list[Rewire]:
    indices, found = Indices(module), []
    for owner, region, source, index in _edges(module):
        branch, blocks = source.ops[-1], {block.label: block for block in region}
        if branch.name in ("cf.cond_br", "cf.switch"):
            others = _with_another_edge(branch, index, blocks, indices)
            found += [Rewire(owner, region, branch, new) for new in others]
    return found


def _rewire(module: Module, sites: Sequence[Rewire], *, joins: bool = False) -> Module | None:
    owner, region, old, new = sites[0]
    changed = owner.replacing({old: [new]})
    index = owner.regions.index(region)
    blocks = _reachable({block.label: block for block in changed.regions[index]})
    if all(block.ops[-1].successors for block in blocks.values()):
        return None  # It would never return.
    substitutes = _join(blocks) if joins else {}
    regions = (*owner.regions[:index], tuple(blocks.values()), *owner.regions[index + 1 :])
    root = module.root.replacing({owner: [replace(owner, regions=regions)]})
    return pruned(module, root.substituting(substitutes))


EDGES = Pass("edges", _rewirings, _rewire, one_by_one)


def _block_arguments(module: Module) -> list[Argument]:
    indices, found = Indices(module), []
    for region in (each for op in module.root.walk() for each in op.regions if len(each) > 1):
        # What the entry block defines is in scope in all others.
        entry = {*region[0].arguments, *(value for op in region[0].ops for value in op.results)}
        sources = defaultdict(list)
        for branch, position, value in passed(region):
            sources[value].append(branch.operands[position])
        for value, given in sources.items():
            # The only value that is ever passed is in scope too, and changes nothing.
            if len(choices := list(set(given) - {value})) != 1:
                choices = [v for v in given if v in entry and indices.can_replace(value, v)]
            if choices or value not in indices.users:
                found.append((value, next(iter(choices), None)))
    return found


BLOCK_ARGUMENTS = Pass("block-arguments", _block_arguments, without_arguments)
