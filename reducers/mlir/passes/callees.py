"""Drops an argument or a result from a callee and all its calls, or from a declaration."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from reducers.brackets import end_of_group, split_list
from reducers.mlir.attributes import without_entries
from reducers.mlir.functions import (
    arguments,
    callee,
    entry_points,
    only_returned,
    pruned,
    returns,
    with_current_types,
)
from reducers.mlir.ir import Op, Value
from reducers.mlir.module import Module
from reducers.mlir.operands import without_operands, without_positions
from reducers.mlir.printer import function_type
from reducers.model import Pass


class Parameter(NamedTuple):
    """One argument or result of a function."""

    function: Op
    is_result: bool
    position: int


def _signature(function: Op) -> tuple[list[Value], list[Value]]:
    """Values that have the types of a function's arguments, and of its results."""
    text = function.settings["function_type"]
    end = end_of_group(text, 0)
    results = text[end:].removeprefix(" -> ")
    outputs = split_list(results[1:-1]) if results.startswith("(") else [results]
    inputs = split_list(text[1 : end - 1])
    return [Value(0, type_) for type_ in inputs], [Value(0, type_) for type_ in outputs]


def _parameters(module: Module) -> list[Parameter]:
    ops, used, entries = list(module.root.walk()), module.root.used(), set(entry_points(module))
    exported = {op.symbol for op in ops if op.name.endswith(".export")}
    mentions: dict[str | None, list[Op]] = {}
    for op in ops:
        for name in replace(op, regions=()).references:
            mentions.setdefault(name, []).append(op)
    needed, found = used - only_returned(module), []
    for function in ops:
        is_signature = (function.get("function_type") or "").startswith("(")
        if not is_signature or function in entries or function.symbol in exported:
            continue
        inputs, outputs = _signature(function)
        calls = mentions.get(function.symbol, [])
        if not all(_is_plain_call(op, function, len(inputs)) for op in calls):
            continue
        given = arguments(function) if function.blocks else ()
        found += [
            Parameter(function, is_result=False, position=at)
            for at in range(len(inputs))
            if not used.intersection(given[at : at + 1])
        ]
        found += [
            Parameter(function, is_result=True, position=at)
            for at in range(len(outputs))
            if not any(call.results[at] in (needed if len(outputs) > 1 else used) for call in calls)
        ]
    return found


def _is_plain_call(op: Op, function: Op, inputs: int) -> bool:
    """Whether its operands and results are the function's, with no sizes or ties beside them."""
    is_tied = any(n.isdigit() for n in (op.get("tied_operands") or "").replace("-1", ""))
    has_same_results = len(op.results) == len(_signature(function)[1])
    return (
        callee(op) == function.symbol
        and len(op.operands) == inputs
        and has_same_results
        and not is_tied
    )


def _without_attributes(op: Op, inputs: Sequence[int], outputs: Sequence[int]) -> Op:
    lists = {"arg_attrs": inputs, "res_attrs": outputs}
    changes = {key: without_entries(op.get(key) or "[]", lists[key]) for key in lists}
    return op.changing({**changes, "tied_operands": None})


def _shortened(function: Op, inputs: Sequence[int], outputs: Sequence[int]) -> Op:
    takes, gives = _signature(function)
    type_ = function_type(without_positions(takes, inputs), without_positions(gives, outputs))
    function = _without_attributes(function, inputs, outputs).changing({"function_type": type_})
    if not function.blocks:
        return function
    ends = {end: [without_operands(end, outputs)] for end in returns(function)}
    entry, *rest = function.replacing(ends).blocks
    entry = replace(entry, arguments=without_positions(entry.arguments, inputs))
    return replace(function, regions=((entry, *rest),))


def _drop(module: Module, parameters: Sequence[Parameter]) -> Module | None:
    dropped: dict[Op, tuple[list[int], list[int]]] = {}
    for function, is_result, position in parameters:
        dropped.setdefault(function, ([], []))[is_result].append(position)
    by_name = {function.symbol: lists for function, lists in dropped.items()}
    substitutes: dict[Value, Value] = {}

    def update(op: Op) -> list[Op] | None:
        if op in dropped:
            return [_shortened(op.rewriting(update), *dropped[op])]
        if not (lists := by_name.get(callee(op))):
            return None
        call = without_operands(_without_attributes(op, *lists), lists[0])
        results = without_positions(op.results, lists[1])
        substitutes.update((op.results[at], results[0]) for at in lists[1] if results)
        return [replace(call, results=results)]

    root = module.root.rewriting(update).substituting(substitutes)
    return None if root.inputs else pruned(module, with_current_types(root))


CALLEES = Pass("callees", _parameters, _drop)
