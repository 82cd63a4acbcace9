"""Removes ops where they stand, and the symbols that nothing refers to."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from reducers.mlir import functions
from reducers.mlir.indices import Indices
from reducers.mlir.ir import Block, Module, Op, Value, reachable
from reducers.mlir.types import can_be_argument
from reducers.model import Pass, one_by_one

Site = tuple[Op, dict[Value, Value]]
"""An op to remove, and what the users of its results take instead."""
_MOST_CHOICES = 3
_OTHERS = slice(1, _MOST_CHOICES)
_FURTHEST = 64
"""How many values back a substitute is looked for. All of them would take quadratic time."""
# The regions of these ops cannot use values from outside.
_ISOLATED = ("flow.dispatch.workgroups", "util.initializer", "builtin.module")


def _unreferenced(module: Module) -> list[list[Op]]:
    """Each with its exports, which would be left with no function."""
    top_level = set(module.root.children())
    owners = {inner: top for top in top_level for inner in functions.all_functions(top)}
    exported = {inner: list(functions.exports(top)) for inner, top in owners.items()}
    return [
        [op, *(export for export in exported.get(op, ()) if export.symbol == op.symbol)]
        for op in module.root.walk()
        if op is not module.root
        and (op.symbol or (op in top_level and not op.results))
        and op.symbol not in module.root.references
    ]


def _remove(module: Module, sites: Sequence[list[Op]], *, with_orphans: bool) -> Module | None:
    root = module.root.replacing({op: () for ops in sites for op in ops})
    root = functions.without_orphaned_symbols(module.root, root) if with_orphans else root
    # That an empty module does not fail this way was checked before the search began.
    return module.with_root(root) if any(root.children()) else None


SYMBOLS = Pass("symbols", _unreferenced, partial(_remove, with_orphans=True))
CALLERS = Pass("callers", _unreferenced, partial(_remove, with_orphans=False))
"""Keeps what only the removed symbols referred to, since a tool may work on that all the same."""


def _removable(module: Module) -> list[Op]:
    ops = list(functions.editable(module.root))[1:]
    return [op for op in ops if not op.is_terminator and not op.symbol]


def _unused(module: Module) -> list[Site]:
    used = module.root.used()
    return [(op, {}) for op in _removable(module) if not used.intersection(op.results)]


def _forwardings(module: Module, which: slice) -> list[Site]:
    """For each op, these of the ways to replace it by an operand or an argument of its block."""
    indices = Indices(module)
    nearby = {
        op: block.arguments
        for owner, block in functions.editable_blocks(module.root)
        if not owner.symbol or len(owner.blocks) > 1
        for op in block.ops
    }
    found: list[Site] = []
    for op in _removable(module):
        results = [value for value in op.results if value in indices.users]
        offered = dict.fromkeys((*op.operands, *nearby.get(op, ())))
        choices = [
            [v for v in offered if v.type == r.type and indices.can_replace(r, v)] for r in results
        ]
        if results and all(choices) and all(can_be_argument(value.type) for value in results):
            picks = list(zip(*choices, strict=False))[which]
            found += [(op, dict(zip(results, pick, strict=True))) for pick in picks]
    return found


def _erase(module: Module, sites: Sequence[Site]) -> Module:
    substitutes = {old: new for _, chosen in sites for old, new in chosen.items()}
    root = module.root.replacing({op: () for op, _ in sites})
    return functions.pruned(module, root.substituting(substitutes))


def _nested_ops(module: Module) -> list[Op]:
    """Ops in regions and in functions of several blocks, which the window cannot cut."""
    return [
        op
        for function in functions.entry_points(module)
        for owner, block in functions.editable_blocks(function)
        if owner is not function or len(function.blocks) > 1
        for op in (_apart_from_elements(block, module) if owner.dialect == "linalg" else block.ops)
        if op.results
        and all(can_be_argument(value.type) for value in op.results)
        and not (functions.is_support(op) and op.dialect == "torch")
    ]


def _apart_from_elements(body: Block, module: Module) -> Iterator[Op]:
    """The ops of a linalg body that do not compute on its elements, such as its constants."""
    from_elements = set(body.arguments)
    for op in body.ops if not module.data else ():  # A run has recorded no values for them.
        if from_elements.intersection(op.inputs):
            from_elements.update(op.results)
        else:
            yield op


def _make_arguments(module: Module, ops: Sequence[Op]) -> Module:
    changed = {}
    for function in functions.entry_points(module):
        emptied = function.replacing(dict.fromkeys(ops, ()))
        arguments = (*function.arguments, *emptied.inputs)
        changed[function] = [functions.with_arguments(emptied, arguments)]
    return functions.pruned(module, module.root.replacing(changed))


UNUSED = Pass("unused", _unused, _erase)
FORWARD = Pass("forward", partial(_forwardings, which=slice(1)), _erase)
FORWARD_OTHERS = Pass("forward-others", partial(_forwardings, which=_OTHERS), _erase, one_by_one)
NESTED = Pass("nested", _nested_ops, _make_arguments)


def _in_scope(owner: Op, outer: Sequence[Value]) -> Iterator[tuple[Op, Sequence[Value]]]:
    """Each op within `owner`, with the values that it may use, the nearest last."""
    is_isolated = owner.symbol or owner.name in _ISOLATED or owner.dialect.endswith("hlo")
    for region in owner.regions:
        dominating = [] if is_isolated else list(outer)
        for block in region:
            scope = [*dominating, *block.arguments]
            for op in block.ops:
                yield op, scope
                yield from _in_scope(op, scope)
                scope += op.results
            if block is region[0]:
                dominating = scope


def _ancestors(op: Op, indices: Indices) -> set[Value]:
    def inputs(value: Value) -> Sequence[Value]:
        return indices.producers[value].inputs if value in indices.producers else ()

    return set(islice(reachable(op.inputs, inputs), _FURTHEST))


def _substitutions(module: Module) -> list[Site]:
    indices, found = Indices(module), []
    allowed = {op for _, block in functions.editable_blocks(module.root) for op in block.ops}
    # Other passes have tried a new argument here, which is no worse than an old one.
    windowed = {op for entry in functions.straight_entry_points(module) for op in entry.children()}
    for op, scope in _in_scope(module.root, ()):
        used = [value for value in op.results if value in indices.users]
        if op not in allowed or len(used) != 1 or not can_be_argument(used[0].type):
            continue
        alike = [value for value in reversed(scope[-_FURTHEST:]) if value.type == used[0].type]
        choices = (
            value
            for value in sorted(alike, key=_ancestors(op, indices).__contains__, reverse=True)
            if value not in op.operands and not (op in windowed and value not in indices.producers)
            if _may_stand_in(value, used[0], indices)
        )
        found += [(op, {used[0]: value}) for value in islice(choices, _MOST_CHOICES)]
    return found


def _may_stand_in(new: Value, old: Value, indices: Indices) -> bool:
    """Zero must not become a divisor, nor an empty tensor something that is read."""
    producer = indices.producers.get(new)
    if producer and re.search(r"\.(?:empty|alloca?)$", producer.name):
        return False
    divides = (re.search(r"div|rem|mod", op.name) for op in indices.users[old])
    return indices.can_replace(old, new) and not (indices.constant(new) == 0 and any(divides))


EARLIER_VALUES = Pass("earlier-values", _substitutions, _erase, one_by_one)


def _duplicates(module: Module) -> list[Site]:
    allowed = set(functions.editable(module.root))

    def within(owner: Op, outer: dict[object, Op]) -> Iterator[Site]:
        for block in owner.blocks:
            seen = dict(outer) if not owner.symbol else {}
            for op in filter(allowed.__contains__, block.ops):
                if op.regions:
                    yield from within(op, seen)
                elif op.results:
                    types = (value.type for value in op.results)
                    key = (op.name, op.operands, *op.settings.items(), *types)
                    if (first := seen.setdefault(key, op)) is not op:
                        yield op, dict(zip(op.results, first.results, strict=True))

    return list(within(module.root, {}))


DUPLICATES = Pass("duplicates", _duplicates, _erase)
