"""Drops a block's argument together with the operands that branches pass for it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from reducers.mlir.functions import pruned
from reducers.mlir.indices import Indices
from reducers.mlir.ir import Block, Op, Region, Value
from reducers.mlir.module import Module
from reducers.mlir.operands import without_operands
from reducers.model import Pass


class Argument(NamedTuple):
    """A block's argument, and what its users are to take instead, if it has any."""

    value: Value
    substitute: Value | None


def _passed(region: Region) -> Iterator[tuple[Op, int, Value]]:
    """Each branch of a region, with the position of an operand and the argument that it feeds."""
    blocks = {block.label: block for block in region}
    for branch in (block.ops[-1] for block in region if block.ops):
        fed = [value for label in branch.successors for value in blocks[label].arguments]
        for position, value in enumerate(fed, len(branch.operands) - len(fed)):
            yield branch, position, value


def _arguments(module: Module) -> list[Argument]:
    indices, found = Indices(module), []
    for region in (each for op in module.root.walk() for each in op.regions if len(each) > 1):
        # What the entry block defines is in scope in all others.
        entry = {*region[0].arguments, *(value for op in region[0].ops for value in op.results)}
        sources: dict[Value, list[Value]] = {}
        for branch, position, value in _passed(region):
            sources.setdefault(value, []).append(branch.operands[position])
        for value, passed in sources.items():
            # The only value that is ever passed is in scope too, and changes nothing.
            if len(only := set(passed) - {value}) == 1:
                choices = list(only)
            else:
                choices = [v for v in passed if v in entry and indices.can_replace(value, v)]
            if choices or value not in indices.users:
                found.append(Argument(value, next(iter(choices), None)))
    return found


def _drop(module: Module, sites: Sequence[Argument]) -> Module:
    gone = {value for value, _ in sites}
    positions: dict[Op, list[int]] = {}
    for region in (region for op in module.root.walk() for region in op.regions):
        for branch, position, value in _passed(region):
            if value in gone:
                positions.setdefault(branch, []).append(position)

    def shorten(block: Block) -> Block:
        return replace(block, arguments=tuple(v for v in block.arguments if v not in gone))

    def update(op: Op) -> list[Op]:
        if op in positions:
            return [without_operands(op, positions[op])]
        return [op.rewriting(update).mapping_blocks(shorten)]

    substitutes = {value: substitute for value, substitute in sites if substitute}
    return pruned(module, module.root.rewriting(update).substituting(substitutes))


BLOCK_ARGUMENTS = Pass("block-arguments", _arguments, _drop)
