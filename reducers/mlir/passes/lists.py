"""Shortens an op's parallel lists together.

An operand goes with its result, its block argument, the value yielded for it, and its entries in
the op's attributes. The generic form does not say which lists are variadic or parallel, so that is
told from their lengths and types.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from reducers.brackets import split_list
from reducers.mlir.attributes import integers, without_entries
from reducers.mlir.functions import editable, only_returned, pruned, with_current_types
from reducers.mlir.indices import Indices, access_of
from reducers.mlir.ir import Block, Module, Op, Value, without_positions
from reducers.mlir.types import dims_of
from reducers.model import Pass, one_by_one


def yielded_results(op: Op) -> Sequence[Value]:
    """The results that its regions yield: all but the timepoint of a stream op."""
    has_timepoint = op.regions and op.results and op.results[-1].type == "!stream.timepoint"
    return op.results[:-1] if has_timepoint and op.dialect == "stream" else op.results


def tied_operands(op: Op) -> list[int]:
    """For each result, the number of the captured operand whose storage it takes, or -1."""
    return [int(number) for number in re.findall(r"-?\d+", op.get("tied_operands") or "")]


@dataclass(frozen=True)
class Slot:
    """The operands, result, block arguments and attribute entries that belong together.

    `entries` has a position for each attribute that is a list. `substitutes` says what the users of
    the result and of the arguments take instead.
    """

    op: Op
    operands: Collection[int] = ()
    result: int | None = None
    arguments: Sequence[Value] = ()
    entries: Mapping[str, int] = field(default_factory=dict)
    substitutes: Mapping[Value, Value] = field(default_factory=dict)

    def removed(self) -> Op:
        """The op without the slot."""
        op = self.op
        listed = ((key, at) for key, at in self.entries.items() if op.get(key))
        changes = {key: without_entries(op.settings[key], [at]) for key, at in listed}
        if self.arguments and self.result is None and (tied := tied_operands(op)):
            gone = op.arguments.index(self.arguments[0])
            changes["tied_operands"] = f"[{', '.join(f'{n - (n > gone)} : index' for n in tied)}]"
        shorter = op.mapping_blocks(self._shortened).without_operands(self.operands)
        results = without_positions(op.results, [] if self.result is None else [self.result])
        return replace(shorter.changing(changes), results=results)

    def _shortened(self, block: Block) -> Block:
        *body, end = block.ops
        arguments = tuple(value for value in block.arguments if value not in self.arguments)
        return Block(block.label, arguments, (*body, end.without_operands(self._yielded(end))))

    def _yielded(self, end: Op) -> list[int]:
        """The positions at which a terminator yields the result."""
        if self.op.name == "scf.while" and self.result is None:
            return list(self.operands) if end.name == "scf.yield" else []
        count = len(yielded_results(self.op))
        is_condition = self.op.name == "stablehlo.while" and end in self.op.blocks[0].ops
        if self.result is None or len(end.operands) < count or is_condition:
            return []
        if end.dialect == "stream":  # It yields its resources, and then their sizes.
            return [self.result, self.result + count]
        return [len(end.operands) - count + self.result]  # A condition may come first.


_LOOPS = ("scf.for", "scf.forall", "scf.while", "affine.for", "stablehlo.while", "torch.prim.Loop")
_COUNTER_LISTS = ("staticLowerBound", "staticUpperBound", "staticStep")
_NOT_PER_VALUE = ("iterator_types", "mapping", "reassociation", "in_bounds", "tied_operands")
_CAPTURES = re.compile(r"linalg\.generic|flow\.|stream\.")
_SYNCHRONIZES = re.compile(r"!stream\.timepoint|!hal\.fence")


def _slots(module: Module) -> list[Slot]:
    indices = Indices(module)
    # The operands of an op that names a symbol must match what that symbol takes.
    ops = [op for op in editable(module.root) if not op.symbol and not _names_a_symbol(op)]
    returned = only_returned(module)
    slots = (_returning_another(slot, returned) for op in ops for slot in _slots_of(op, indices))
    return [slot for slot in slots if _leaves_no_use_behind(slot, indices)]


def _slots_of(op: Op, indices: Indices) -> list[Slot]:
    return [*_results(op), *_captures(op), *_counters(op), *_optional(op, indices)]


def _returning_another(slot: Slot, returned: Collection[Value]) -> Slot:
    """If an entry point returns the result that goes, it returns one that stays instead."""
    results = slot.op.results
    if slot.result is None or len(results) < 2 or results[slot.result] not in returned:
        return slot
    other = {results[slot.result]: results[slot.result - 1]}
    return replace(slot, substitutes={**slot.substitutes, **other})


def _names_a_symbol(op: Op) -> bool:
    return any(text.startswith(("@", "[@")) for text in op.settings.values())


def _leaves_no_use_behind(slot: Slot, indices: Indices) -> bool:
    if slot.result is not None:
        result = slot.op.results[slot.result]
        if result in indices.users and result not in slot.substitutes:
            return False
    # An argument's only use may be to be yielded for the result that goes.
    used = indices.users.keys() & set(slot.arguments) - slot.substitutes.keys()
    return not used or (slot.result is not None and used.isdisjoint(slot.removed().used()))


def _lists_of_length(op: Op, length: int) -> list[str]:
    lists = {k: v for k, v in op.settings.items() if v.startswith("[") and integers(v) is None}
    alike = (key for key, text in lists.items() if len(split_list(text[1:-1])) == length)
    return [key for key in alike if key not in _NOT_PER_VALUE]


def _types(values: Sequence[Value]) -> list[str]:
    return [value.type for value in values]


def _results(op: Op) -> Iterator[Slot]:
    """Each result, with the operand that it starts from if there is one."""
    results = yielded_results(op)
    count, types = len(results), _types(results)
    is_carried = count and _types(op.operands[-count:]) == types
    is_aligned = all(len(block.arguments) == len(op.operands) for block in op.blocks)
    if op.name in _LOOPS:
        if is_carried and all(_types(block.arguments[-count:]) == types for block in op.blocks):
            slots = (_carried(op, index) for index in range(count))
            yield from (slot for slot in slots if _inserted_into(op).isdisjoint(slot.arguments))
        elif op.name == "scf.while":  # What it carries need not be what it returns.
            for at, argument in enumerate(op.arguments):
                yield Slot(op, [at], None, [argument], substitutes={argument: op.operands[at]})
    elif op.regions and (op.dialect == "stream" or not any(block.arguments for block in op.blocks)):
        yield from (_yielded(op, index) for index in range(count) if _is_static(results[index]))
    elif not op.regions and len(op.operands) > 1 and (keys := _lists_of_length(op, count - 1)):
        # A list of constants, each with its size and its result, and one timepoint for them all.
        entries = (dict.fromkeys(keys, index) for index in range(count - 1))
        yield from (Slot(op, [at], at, entries=each) for at, each in enumerate(entries))
    elif count > 1 and is_aligned and op.dialect != "arith":
        is_reduction = op.regions and len(op.operands) == 2 * count
        if is_reduction or (is_carried and (op.regions or len(op.operands) == count)):
            yield from (_computed(op, index) for index in range(count))


def _inserted_into(loop: Op) -> set[Value]:
    """The outputs that the terminator of an scf.forall writes to, which they must stay for."""
    insertions = loop.blocks[0].ops[-1].children()
    return {value for insertion in insertions for value in insertion.operands[1:2]}


def _is_static(result: Value) -> bool:
    return None not in dims_of(result.type)


def _carried(loop: Op, index: int) -> Slot:
    # Counted from the end, because bounds, counters and conditions come first.
    last = index - len(loop.results)
    arguments = [block.arguments[last] for block in loop.blocks]
    substitutes = dict.fromkeys([loop.results[last], *arguments], loop.operands[last])
    return Slot(loop, [len(loop.operands) + last], index, arguments, substitutes=substitutes)


def _yielded(op: Op, index: int) -> Slot:
    """The result of a branch, or of a region that a stream op executes, which has a size."""
    sizes = op.segments[2:3] if op.dialect == "stream" else []
    entries = {"tied_operands": index} if op.get("tied_operands") else {}
    return Slot(op, [each[index] for each in sizes if index < len(each)], index, entries=entries)


def _computed(op: Op, index: int) -> Slot:
    """The result of a linalg.generic, of a variadic reduction, or of an assumption."""
    count, total = len(op.results), len(op.operands)
    position = total - count + index
    has_two_lists = total == 2 * count and op.name != "linalg.generic"
    positions = [index, position] if has_two_lists else [position]
    aligned = (block.arguments for block in op.blocks if len(block.arguments) == total)
    arguments = [values[at] for values in aligned for at in positions]
    entries = dict.fromkeys(_lists_of_length(op, total), position)
    substitutes = {op.results[index]: op.operands[position]} if not op.regions else {}
    return Slot(op, positions, index, arguments, entries, substitutes)


def _captures(op: Op) -> Iterator[Slot]:
    """Each operand that only feeds a block argument, with its size if a list of those follows."""
    lists = op.segments
    if len(op.blocks) != 1 or len(lists) < 2 or not _CAPTURES.match(op.name):
        return
    arguments = op.arguments
    for captured, following in pairwise(lists):
        given = [op.operands[position] for position in captured]
        if not given or not (len(arguments) == len(op.operands) or _feed(given, arguments)):
            continue
        tied = tied_operands(op)
        for index, position in enumerate(captured):
            has_size = op.dialect == "stream" and len(following) == len(captured)
            if index not in tied and (op.dialect == "linalg" or _is_static(given[index])):
                entries = dict.fromkeys(_lists_of_length(op, len(op.operands)), position)
                positions = [position, following[index]] if has_size else [position]
                yield Slot(op, positions, None, [arguments[index]], entries)
        return


def _feed(operands: Sequence[Value], arguments: Sequence[Value]) -> bool:
    """Whether the first arguments have these operands' types, or are bindings of those."""
    pairs = zip(operands, arguments, strict=False)
    return len(operands) <= len(arguments) and all(a.type in b.type for a, b in pairs)


def _counters(op: Op) -> Iterator[Slot]:
    """Each dimension of an scf.forall whose bounds are static."""
    bounds = list(zip(*(op.integers(key) for key in _COUNTER_LISTS), strict=True))
    for index, numbers in enumerate(bounds if len(bounds) > 1 else ()):
        if min(numbers) >= 0:
            # The mapping lists the outermost processor dimension first, and may have no gap.
            entries = dict.fromkeys(_COUNTER_LISTS, index) | {"mapping": 0}
            yield Slot(op, arguments=[op.arguments[index]], entries=entries)


def _optional(op: Op, indices: Indices) -> Iterator[Slot]:
    """A binding's offset if it can be zero, and what an op waits for if it can have happened."""
    is_variadic = len(op.segments) > 1 or (op.name.endswith(".join") and len(op.operands) > 1)
    for position, value in enumerate(op.operands if is_variadic and not access_of(op) else ()):
        is_offset = op.name.endswith(".subspan") and position in op.segments[0]
        is_optional = is_offset or _SYNCHRONIZES.match(value.type)
        if is_optional and (value in indices.free or indices.constant(value) == 0):
            yield Slot(op, [position])


def _drop(module: Module, slots: Sequence[Slot]) -> Module:
    slot = slots[0]
    root = module.root.replacing({slot.op: [slot.removed()]})
    return pruned(module, with_current_types(root.substituting(slot.substitutes)))


LISTS = Pass("lists", _slots, _drop, one_by_one)
