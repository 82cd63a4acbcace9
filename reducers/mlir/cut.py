"""Keeps some ops of a block, and makes a function of them.

Values that enter become arguments, and values that leave become results.
"""

from collections.abc import Callable, Collection

from reducers.mlir.functions import functions, returns, with_body, without_orphaned_symbols
from reducers.mlir.ir import Block, Op, Value
from reducers.mlir.module import Module
from reducers.mlir.types import can_be_argument, can_be_result


def is_support(op: Op) -> bool:
    """Whether the op only supports others, and so goes wherever its users go.

    Constants, empty tensors and torch's lists are such ops.
    """
    if not op.results or op.regions or op.get("callee"):
        return False
    return not op.operands or not any(can_be_argument(value.type) for value in op.results)


def working_ops(block: Block) -> list[Op]:
    """The ops of a block that compute: all but its terminator and those that support others."""
    return [op for op in block.ops if not op.is_terminator and not is_support(op)]


def cut(function: Op, kept: Collection[Op], follows: Callable[[Op], bool] = is_support) -> Op:
    """`function` with only `kept`, ops of any one of its blocks, and the ops that follow them."""
    everything = list(function.walk())[1:]
    producer = function.producers()
    included, waiting = set(kept), list(kept)
    while waiting:
        for value in waiting.pop().inputs:
            op = producer.get(value)
            if op and op not in included and (follows(op) or not can_be_argument(value.type)):
                included.add(op)
                waiting.append(op)

    body = [op for op in everything if op in included]
    defined = {value for op in body for value in op.results}
    entering = {value for op in body for value in op.inputs} - defined
    within = {inner for op in body for inner in op.walk()}
    used_outside = {value for op in everything if op not in within for value in op.operands}
    leaving = used_outside & {value for op in kept for value in op.results}
    results = _tensors_behind(leaving, producer, set(kept))

    old_return = next(iter(returns(function)), Op(f"{function.dialect}.return"))
    new_return = Op(old_return.name, tuple(sorted(results)), location=old_return.location)
    return with_body(function, (Block("^bb0", tuple(sorted(entering)), (*body, new_return)),))


def _tensors_behind(leaving: set[Value], producer: dict[Value, Op], kept: set[Op]) -> set[Value]:
    """What cannot be returned, such as a list, is replaced by what it was made of."""
    results, seen, waiting = set(), set(leaving), list(leaving)
    while waiting:
        value = waiting.pop()
        if can_be_result(value.type):
            results.add(value)
            continue
        parts = {part for part in producer[value].operands if producer.get(part) in kept} - seen
        seen |= parts
        waiting += parts
    return results


def with_cut_functions(module: Module, cuts: dict[Op, Op]) -> Module:
    """`module` with each function replaced by its cut form, less the symbols that this orphans."""
    root = module.root.replacing({old: [new] for old, new in cuts.items()})
    return module.with_root(without_orphaned_symbols(module.root, root))


def isolate(module: Module, function: Op, kept: Collection[Op]) -> Module:
    """`module` with `function`, cut down to `kept`, as its only entry point."""
    entry = cut(function, kept).changing({"sym_visibility": None})
    others = module.root.references | entry.references
    unneeded: dict[Op, list[Op]] = {op: [] for op in functions(module) if op.symbol not in others}
    root = module.root.replacing(unneeded | {function: [entry]})
    return module.with_root(without_orphaned_symbols(module.root, root, function.symbol))
