"""Changes functions' signatures: drops results and arguments, and makes one function of two."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from reducers.brackets import end_of_group, split_list
from reducers.mlir.attributes import without_entries
from reducers.mlir.functions import (
    arguments,
    callee,
    entry_points,
    only_returned,
    pruned,
    returned,
    returns,
    straight_entry_points,
    with_body,
    with_current_types,
    without_arguments,
)
from reducers.mlir.ir import (
    Block,
    Module,
    Op,
    Value,
    function_type,
    without_operands,
    without_positions,
)
from reducers.mlir.types import can_be_result
from reducers.model import Pass, one_by_one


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


FunctionPair = tuple[Op, Op]


def _adjacent_functions(module: Module) -> list[FunctionPair]:
    """In both orders, since a load that follows its store is folded away."""
    if module.data:  # A run calls one function only.
        return []
    pairs = pairwise(function for function in straight_entry_points(module) if returns(function))
    return [site for first, second in pairs for site in ((first, second), (second, first))]


def _join(module: Module, sites: Sequence[FunctionPair]) -> Module:
    first, second = sites[0]
    end = replace(returns(first)[0], operands=(*returned(first), *returned(second)))
    ops = (*first.blocks[0].ops[:-1], *second.blocks[0].ops[:-1], end)
    body = Block(first.blocks[0].label, (*arguments(first), *arguments(second)), ops)
    return module.with_root(module.root.replacing({first: [with_body(first, (body,))], second: []}))


FUNCTIONS = Pass("functions", _adjacent_functions, _join, one_by_one)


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


def _drop_parameters(module: Module, parameters: Sequence[Parameter]) -> Module | None:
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


CALLEES = Pass("callees", _parameters, _drop_parameters)
