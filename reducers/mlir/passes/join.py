"""Makes one function of two, for bugs that need both: a global's store and its load, say."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from reducers.mlir.functions import arguments, returned, returns, straight_entry_points, with_body
from reducers.mlir.ir import Block, Op
from reducers.mlir.module import Module
from reducers.model import Pass
from reducers.search import one_by_one

Site = tuple[Op, Op]


def _neighbours(module: Module) -> list[Site]:
    """In both orders, since a load that follows its store is folded away."""
    if module.data:  # A run calls one function only.
        return []
    pairs = pairwise(function for function in straight_entry_points(module) if returns(function))
    return [site for first, second in pairs for site in ((first, second), (second, first))]


def _join(module: Module, sites: Sequence[Site]) -> Module:
    first, second = sites[0]
    end = replace(returns(first)[0], operands=(*returned(first), *returned(second)))
    ops = (*first.blocks[0].ops[:-1], *second.blocks[0].ops[:-1], end)
    body = Block(first.blocks[0].label, (*arguments(first), *arguments(second)), ops)
    return module.with_root(module.root.replacing({first: [with_body(first, (body,))], second: []}))


FUNCTIONS = Pass("functions", _neighbours, _join, one_by_one)
