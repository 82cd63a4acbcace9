"""Changes functions' signatures: drops results and arguments, and makes one function of two."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from reducers.mlir import functions
from reducers.mlir.attributes import without_entries
from reducers.mlir.indices import Indices
from reducers.mlir.ir import Module, Op, Value, function_type, without_positions
from reducers.mlir.types import can_be_result, signature_of
from reducers.model import Pass, one_by_one


class Parameter(NamedTuple):
    """One argument or result of a function."""

    function: Op
    is_result: bool
    position: int


def _results(module: Module) -> list[Parameter]:
    entries = functions.entry_points(module)
    return [Parameter(each, True, at) for each in entries for at in range(len(each.returned))]


def _drop_results(module: Module, sites: Sequence[Parameter]) -> Module | None:
    for function, count in Counter(site.function for site in sites).items():
        if count == len(function.returned) and not _outlasts_its_results(module, function):
            return None  # The window tries the empty function.
    return _drop_parameters(module, sites)


def _outlasts_its_results(module: Module, function: Op) -> bool:
    """Whether it has branches or stores, which stay if nothing is returned. A run needs results."""
    return not module.data and any(not op.results for op in list(function.children())[:-1])


def _earlier_results(module: Module) -> list[tuple[Op, Value, Value]]:
    """In functions of several blocks, whose last ops the window cannot cut off."""
    producers = module.root.producers()
    return [
        (entry, value, operand)
        for entry in functions.entry_points(module)
        if len(entry.blocks) > 1 and len(entry.returns) == 1 and not module.data
        for value in entry.returned
        if value in producers
        for operand in producers[value].operands[:1]
        if can_be_result(operand.type)
    ]


def _return_instead(module: Module, sites: Sequence[tuple[Op, Value, Value]]) -> Module:
    function, old, new = sites[0]
    (end,) = function.returns
    body = function.replacing({end: [end.substituting({old: new})]}).regions[0]
    changed = functions.with_body(function, body)
    return functions.pruned(module, module.root.replacing({function: [changed]}))


def _unused_arguments(module: Module) -> list[functions.Argument]:
    used, entries = module.root.used(), functions.entry_points(module)
    return [(value, None) for each in entries for value in each.arguments if value not in used]


def _alike_arguments(module: Module) -> Sequence[functions.Argument]:
    indices, pairs = Indices(module), []
    for function in functions.entry_points(module):
        kept: list[Value] = []
        for old in function.arguments:
            alike = (new for new in kept if new.type == old.type and indices.can_merge(old, new))
            if first := next(alike, None):
                pairs.append((old, first))
            else:
                kept.append(old)
    return pairs


RESULTS = Pass("results", _results, _drop_results)
EARLIER_RESULTS = Pass("earlier-results", _earlier_results, _return_instead, one_by_one)
UNUSED_ARGUMENTS = Pass("unused-arguments", _unused_arguments, functions.without_arguments)
ALIKE_ARGUMENTS = Pass("alike-arguments", _alike_arguments, functions.without_arguments)


def _adjacent_functions(module: Module) -> list[tuple[Op, Op]]:
    """In both orders, since a load that follows its store is folded away."""
    if module.data:  # A run calls one function only.
        return []
    pairs = pairwise(each for each in functions.straight_entry_points(module) if each.returns)
    return [site for first, second in pairs for site in ((first, second), (second, first))]


def _join(module: Module, sites: Sequence[tuple[Op, Op]]) -> Module:
    first, second = sites[0]
    end = replace(first.returns[0], operands=(*first.returned, *second.returned))
    ops = (*first.blocks[0].ops[:-1], *second.blocks[0].ops[:-1], end)
    body = replace(first.blocks[0], arguments=(*first.arguments, *second.arguments), ops=ops)
    return module.replacing({first: [functions.with_body(first, (body,))], second: []})


FUNCTIONS = Pass("functions", _adjacent_functions, _join, one_by_one)


def _parameters(module: Module) -> list[Parameter]:
    ops, used = list(module.root.walk()), module.root.used()
    entries = set(functions.entry_points(module))
    exported = {op.symbol for op in ops if op.name.endswith(".export")}
    mentions = defaultdict[str | None, list[Op]](list)
    for op in ops:
        for name in replace(op, regions=()).references:
            mentions[name].append(op)
    needed, found = used - functions.only_returned(module), []
    for function in ops:
        is_signature = (function.get("function_type") or "").startswith("(")
        if not is_signature or function in entries or function.symbol in exported:
            continue
        inputs, outputs = map(len, signature_of(function.settings["function_type"]))
        calls = mentions[function.symbol]
        if not all(_is_plain_call(op, function, (inputs, outputs)) for op in calls):
            continue
        for at in range(inputs):
            if used.isdisjoint(function.arguments[at : at + 1]):
                found.append(Parameter(function, is_result=False, position=at))
        for at in range(outputs):
            if (needed if outputs > 1 else used).isdisjoint(call.results[at] for call in calls):
                found.append(Parameter(function, is_result=True, position=at))
    return found


def _is_plain_call(op: Op, function: Op, counts: tuple[int, int]) -> bool:
    """Whether its operands and results are the function's, with no sizes or ties beside them."""
    is_tied = any(n.isdigit() for n in (op.get("tied_operands") or "").replace("-1", ""))
    has_those = (len(op.operands), len(op.results)) == counts
    return op.callee == function.symbol and has_those and not is_tied


def _without_attributes(op: Op, inputs: Sequence[int], outputs: Sequence[int]) -> Op:
    lists = {"arg_attrs": inputs, "res_attrs": outputs}
    changes = {key: without_entries(op.get(key) or "[]", lists[key]) for key in lists}
    return op.changing({**changes, "tied_operands": None})


def _shortened(function: Op, inputs: Sequence[int], outputs: Sequence[int]) -> Op:
    if not function.blocks:
        types = signature_of(function.settings["function_type"])
        takes, gives = ([Value(0, type_) for type_ in each] for each in types)
        type_ = function_type(without_positions(takes, inputs), without_positions(gives, outputs))
        return _without_attributes(function, inputs, outputs).changing({"function_type": type_})
    ends = {end: [end.without_operands(outputs)] for end in function.returns}
    shorter = functions.with_body(function, function.replacing(ends).regions[0])
    return functions.with_arguments(shorter, without_positions(function.arguments, inputs))


def _drop_parameters(module: Module, parameters: Sequence[Parameter]) -> Module | None:
    dropped: dict[Op, tuple[list[int], list[int]]] = {}
    for function, is_result, position in parameters:
        dropped.setdefault(function, ([], []))[is_result].append(position)
    by_name = {function.symbol: lists for function, lists in dropped.items()}
    substitutes: dict[Value, Value] = {}

    def update(op: Op) -> list[Op] | None:
        if op in dropped:
            return [_shortened(op.rewriting(update), *dropped[op])]
        if not (lists := by_name.get(op.callee)):
            return None
        call = _without_attributes(op, *lists).without_operands(lists[0])
        results = without_positions(op.results, lists[1])
        substitutes.update((op.results[at], results[0]) for at in lists[1] if results)
        return [replace(call, results=results)]

    root = module.root.rewriting(update).substituting(substitutes)
    return None if root.inputs else functions.pruned(module, functions.with_current_types(root))


CALLEES = Pass("callees", _parameters, _drop_parameters)
