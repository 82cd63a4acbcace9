"""Functions and symbols: what may be cut, what follows an edit, and how ops become a function.

Values that enter become arguments, and values that leave become results.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from reducers.brackets import split_list
from reducers.mlir.ir import Block, Module, Op, Region, Value, function_type, reachable
from reducers.mlir.types import can_be_argument, can_be_result

_LINALG_OPS_WITH_A_WRITTEN_BODY = ("linalg.generic", "linalg.map", "linalg.reduce")
Argument = tuple[Value, Value | None]
"""A block's argument, and what its users are to take instead, if it has any."""


def functions(module: Module) -> list[Op]:
    """The top-level functions that have a body."""
    return [op for op in module.root.children() if op.is_function]


def all_functions(op: Op) -> Iterator[Op]:
    """The functions within `op` that have a body, also those in nested modules and executables."""
    for child in op.children():
        if child.is_function:
            yield child
        elif child.symbol or child.name == "builtin.module":
            yield from all_functions(child)


def exports(op: Op) -> Iterator[Op]:
    """The exports within `op`. Each stands for the function of its name in its executable."""
    for child in op.children():
        if child.name.endswith(".export"):
            yield child
        elif child.symbol and not child.is_function:
            yield from exports(child)


def entry_points(module: Module) -> list[Op]:
    """The functions that nothing calls or exports, whose signatures are ours to change."""
    found = []
    for top in module.root.children():
        exported = {op.symbol for op in exports(top)} if not top.is_function else set()
        inside = [top] if top.is_function else all_functions(top)
        found += [op for op in inside if op.symbol not in exported]
    return [op for op in found if op.symbol not in module.root.references]


def cuttable_functions(module: Module) -> list[Op]:
    """The functions of which a part can be made the whole program."""
    return list(dict.fromkeys([*functions(module), *entry_points(module)]))


def straight_entry_points(module: Module) -> list[Op]:
    """The entry points whose code is straight-line: they have one block."""
    return [function for function in entry_points(module) if len(function.blocks) == 1]


def _has_written_body(op: Op) -> bool:
    return op.dialect != "linalg" or op.name in _LINALG_OPS_WITH_A_WRITTEN_BODY


def editable(op: Op) -> Iterator[Op]:
    """The op and all ops within it, less the bodies that named linalg ops imply and never print."""
    yield op
    if _has_written_body(op):
        for child in op.children():
            yield from editable(child)


def editable_blocks(root: Op) -> Iterator[tuple[Op, Block]]:
    """Each block within `root` that passes may edit, with the op that owns it."""
    for op in editable(root):
        if _has_written_body(op):
            yield from ((op, block) for block in op.blocks)


def only_returned(module: Module) -> set[Value]:
    """The values that nothing uses but an entry point's return, which may as well give another."""
    if module.data:  # A run compares what is returned.
        return set()
    ends = {end for entry in straight_entry_points(module) for end in entry.returns}
    used = {value for op in module.root.walk() if op not in ends for value in op.operands}
    return {value for end in ends for value in end.operands} - used


def with_body(function: Op, body: Region) -> Op:
    """`function` with a new body, and with a type and argument and result attributes to match."""
    new = replace(function, regions=(body,))
    changes = {"function_type": function_type(new.arguments, new.returned), "tied_operands": None}
    changes["arg_attrs"] = _moved(function.get("arg_attrs"), function.arguments, new.arguments)
    changes["res_attrs"] = _moved(function.get("res_attrs"), function.returned, new.returned)
    return new.changing(changes)


def _moved(listed: str | None, old: Sequence[Value], new: Sequence[Value]) -> str | None:
    """The attributes that are listed for the old values, for the new ones. None if empty."""
    by_id = dict(zip((value.id for value in old), split_list((listed or "[]")[1:-1]), strict=False))
    kept = [by_id.get(value.id, "{}") for value in new]
    return f"[{', '.join(kept)}]" if set(kept) - {"{}"} else None


def with_arguments(function: Op, values: Sequence[Value]) -> Op:
    """`function` with these values as its arguments, and a type to match."""
    entry, *rest = function.blocks
    return with_body(function, (replace(entry, arguments=tuple(values)), *rest))


def passed(region: Region) -> Iterator[tuple[Op, int, Value]]:
    """Each branch of a region, with the position of an operand and the argument that it feeds."""
    blocks = {block.label: block for block in region}
    for branch in (block.ops[-1] for block in region if block.ops):
        fed = [value for label in branch.successors for value in blocks[label].arguments]
        for position, value in enumerate(fed, len(branch.operands) - len(fed)):
            yield branch, position, value


def without_arguments(module: Module, sites: Sequence[Argument]) -> Module:
    """`module` less these arguments of blocks or entry points, and the operands that feed them."""
    gone, positions = dict(sites), defaultdict[Op, list[int]](list)
    for region in (region for op in module.root.walk() for region in op.regions):
        for branch, position, value in passed(region):
            positions[branch] += [position] if value in gone else []

    def shorten(block: Block) -> Block:
        return replace(block, arguments=tuple(v for v in block.arguments if v not in gone))

    def update(op: Op) -> Op:
        if op.is_function and gone.keys() & op.arguments:
            return with_body(op, tuple(map(shorten, op.blocks)))
        return op.without_operands(positions[op]) if positions[op] else op.mapping_blocks(shorten)

    substitutes = {value: substitute for value, substitute in sites if substitute}
    return pruned(module, module.root.mapping(update).substituting(substitutes))


def fresh_ids(module: Module) -> Iterator[int]:
    """Ids that no value of the module, and none of its recorded data, has yet."""
    taken = itertools.chain((value.id for value in module.root.defined()), module.data)
    return itertools.count(max(taken, default=0) + 1)


def without_orphaned_symbols(before: Op, after: Op, spare: str | None = None) -> Op:
    """Drops the top-level symbols that an edit took the last reference from."""
    if not (orphans := before.references - after.references - {spare}):
        return after
    defined = {op.symbol: op for op in after.children() if op.symbol}
    uses = Counter(name for op in after.children() for name in op.references)

    def orphaned_by(name: str) -> list[str]:
        referred = defined[name].references if name in defined else frozenset()
        uses.subtract(referred)
        return [each for each in referred - {spare} if not uses[each] and each in before.references]

    gone = reachable(orphans, orphaned_by)
    return after.replacing({defined[name]: [] for name in gone if name in defined})


def pruned(module: Module, root: Op) -> Module:
    """`module` with the edited `root`, less the ops and symbols that the edit left unused."""
    was_used = {value.id for op in module.root.walk() for value in op.operands}
    ops = list(root.walk())
    uses = Counter(value.id for op in ops for value in op.operands)
    dead: dict[Op, list[Op]] = {}
    for op in reversed(ops):
        results = [value.id for value in op.results]
        if was_used.intersection(results) and not any(uses[result] for result in results):
            gone = (inner for inner in op.walk() if inner not in dead)
            uses.subtract(value.id for inner in gone for value in inner.operands)
            dead.update((inner, []) for inner in op.walk())
    root = root.replacing(dead) if dead else root
    return module.with_root(without_orphaned_symbols(module.root, root))


def with_current_types(root: Op) -> Op:
    """Brings the types of functions and globals in line with their retyped values."""
    accessed = {
        (op.get("global") or "")[1:].strip('"'): (op.results or op.operands)[0].type
        for op in root.walk()
        if op.get("global") and (op.results or op.operands)
    }

    def update(op: Op) -> list[Op] | None:
        if op.is_function:
            return [op.changing({"function_type": function_type(op.arguments, op.returned)})]
        if op.symbol in accessed and (old := op.get("type")):
            initial = op.get("initial_value")
            initial = initial and initial.replace(f": {old}", f": {accessed[op.symbol]}")
            return [op.changing({"type": accessed[op.symbol], "initial_value": initial})]
        return None

    return root.rewriting(update)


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
    everything, producer, kept = list(function.walk())[1:], function.producers(), set(kept)

    def followers(op: Op) -> Iterator[Op]:
        makers = ((producer[value], value) for value in op.inputs if value in producer)
        return (each for each, value in makers if follows(each) or not can_be_argument(value.type))

    def parts(value: Value) -> Iterator[Value]:
        """What cannot be returned, such as a list, is replaced by what it was made of."""
        operands = () if can_be_result(value.type) else producer[value].operands
        return (part for part in operands if producer.get(part) in kept)

    included = set(reachable(kept, followers))
    body = [op for op in everything if op in included]
    defined = {value for op in body for value in op.results}
    entering = {value for op in body for value in op.inputs} - defined
    within = {inner for op in body for inner in op.walk()}
    used_outside = {value for op in everything if op not in within for value in op.operands}
    leaving = used_outside & {value for op in kept for value in op.results}
    results = (value for value in reachable(leaving, parts) if can_be_result(value.type))

    old_return = next(iter(function.returns), Op(f"{function.dialect}.return"))
    new_return = Op(old_return.name, tuple(sorted(results)), location=old_return.location)
    return with_body(function, (Block("^bb0", tuple(sorted(entering)), (*body, new_return)),))


def isolate(module: Module, function: Op, kept: Collection[Op]) -> Module:
    """`module` with `function`, cut down to `kept`, as its only entry point."""
    entry = cut(function, kept).changing({"sym_visibility": None})
    others = module.root.references | entry.references
    unneeded: dict[Op, list[Op]] = {op: [] for op in functions(module) if op.symbol not in others}
    root = module.root.replacing(unneeded | {function: [entry]})
    return module.with_root(without_orphaned_symbols(module.root, root, function.symbol))
