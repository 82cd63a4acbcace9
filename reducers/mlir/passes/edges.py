"""Drops a case of a switch, merges two successors, or bypasses a block that only jumps on."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from reducers.mlir.attributes import integers, with_integers
from reducers.mlir.functions import pruned
from reducers.mlir.indices import Indices
from reducers.mlir.ir import Op, Region, Value
from reducers.mlir.module import Module
from reducers.mlir.passes.branches import edge_as_br, edges, is_safe_to_take, reachable
from reducers.model import Pass
from reducers.search import one_by_one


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
    sizes = {
        "operandSegmentSizes": [1, counts[0], sum(counts[1:])],
        "case_operand_segments": counts[1:],
    }
    changes = {key: with_integers("array<i32>", numbers) for key, numbers in sizes.items()}
    successors = tuple(jump.successors[0] for jump in jumps)
    return replace(branch.changing(changes), operands=tuple(operands), successors=successors)


def _rewirings(module: Module) -> list[Rewire]:
    indices, found = Indices(module), []
    for owner, region, source, index in edges(module):
        branch, blocks = source.ops[-1], {block.label: block for block in region}
        if branch.name not in ("cf.cond_br", "cf.switch"):
            continue
        jumps = [edge_as_br(branch, each, blocks) for each in range(len(branch.successors))]
        before, after = jumps[:index], jumps[index + 1 :]
        if index and (cases := integers(branch.get("case_values"))):
            del cases[index - 1]
            left = with_integers(branch.settings["case_values"], cases) if cases else None
            shorter = _with_jumps(branch, before + after).changing({"case_values": left})
            found.append(Rewire(owner, region, branch, shorter))
        target, sibling = blocks[branch.successors[index]], jumps[index - 1]
        other = blocks[sibling.successors[0]]
        if other is not target and is_safe_to_take(branch, other, indices):
            found.append(
                Rewire(owner, region, branch, _with_jumps(branch, [*before, sibling, *after]))
            )
        if [op.name for op in target.ops] == ["cf.br"]:
            given = dict(zip(target.arguments, jumps[index].operands, strict=True))
            passed = tuple(given.get(value, value) for value in target.ops[0].operands)
            onward = replace(target.ops[0], operands=passed)
            found.append(
                Rewire(owner, region, branch, _with_jumps(branch, [*before, onward, *after]))
            )
    return found


def _rewire(module: Module, sites: Sequence[Rewire]) -> Module | None:
    owner, region, old, new = sites[0]
    changed = owner.replacing({old: [new]})
    index = owner.regions.index(region)
    blocks = reachable({block.label: block for block in changed.regions[index]})
    if all(block.ops[-1].successors for block in blocks.values()):
        return None  # It would never return.
    regions = (*owner.regions[:index], tuple(blocks.values()), *owner.regions[index + 1 :])
    return pruned(module, module.root.replacing({owner: [replace(owner, regions=regions)]}))


EDGES = Pass("edges", _rewirings, _rewire, one_by_one)
