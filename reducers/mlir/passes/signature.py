"""Drops the results and the unused arguments of entry points."""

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
from reducers.model import Pass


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


def _unused_arguments(module: Module) -> list[Value]:
    used = module.root.used()
    return [v for function in entry_points(module) for v in arguments(function) if v not in used]


def _drop_arguments(module: Module, values: Sequence[Value]) -> Module:
    return module.with_root(without_arguments(module, set(values)))


RESULTS = Pass("results", _results, _drop_results)
UNUSED_ARGUMENTS = Pass("unused-arguments", _unused_arguments, _drop_arguments)
