"""Drops the results and the unused arguments of entry points, or returns an earlier value."""

from collections.abc import Sequence
from dataclasses import replace

from reducers.mlir.functions import (
    arguments,
    entry_points,
    pruned,
    returned,
    returns,
    with_body,
    without_arguments,
)
from reducers.mlir.ir import Op, Value
from reducers.mlir.module import Module
from reducers.mlir.types import can_be_result
from reducers.model import Pass
from reducers.search import one_by_one


def _results(module: Module) -> list[tuple[Op, int]]:
    return [
        (entry, index) for entry in entry_points(module) for index in range(len(returned(entry)))
    ]


def _drop_results(module: Module, sites: Sequence[tuple[Op, int]]) -> Module | None:
    dropped, changed = set(sites), {}
    for function in {function for function, _ in sites}:
        kept = [i for i in range(len(returned(function))) if (function, i) not in dropped]
        if not kept and not _outlasts_its_results(module, function):
            return None  # The window tries the empty function.
        ends = {
            end: [replace(end, operands=tuple(end.operands[index] for index in kept))]
            for end in returns(function)
        }
        changed[function] = [with_body(function, function.replacing(ends).regions[0])]
    return pruned(module, module.root.replacing(changed))


def _outlasts_its_results(module: Module, function: Op) -> bool:
    """Whether it has branches or stores, which stay if nothing is returned. A run needs results."""
    return not module.data and any(not op.results for op in list(function.children())[:-1])


def _earlier_results(module: Module) -> list[tuple[Op, Value, Value]]:
    """In functions of several blocks, whose last ops the window cannot cut off."""
    producers = module.root.producers()
    return [
        (entry, value, operand)
        for entry in entry_points(module)
        if len(entry.blocks) > 1 and len(returns(entry)) == 1 and not module.data
        for value in returned(entry)
        if value in producers
        for operand in producers[value].operands[:1]
        if can_be_result(operand.type)
    ]


def _return_instead(module: Module, sites: Sequence[tuple[Op, Value, Value]]) -> Module:
    function, old, new = sites[0]
    (end,) = returns(function)
    body = function.replacing({end: [end.substituting({old: new})]}).regions[0]
    return pruned(module, module.root.replacing({function: [with_body(function, body)]}))


def _unused_arguments(module: Module) -> list[Value]:
    used = module.root.used()
    return [v for function in entry_points(module) for v in arguments(function) if v not in used]


def _drop_arguments(module: Module, values: Sequence[Value]) -> Module:
    return module.with_root(without_arguments(module, set(values)))


RESULTS = Pass("results", _results, _drop_results)
EARLIER_RESULTS = Pass("earlier-results", _earlier_results, _return_instead, one_by_one)
UNUSED_ARGUMENTS = Pass("unused-arguments", _unused_arguments, _drop_arguments)
