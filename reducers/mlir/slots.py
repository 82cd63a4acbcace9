"""One position of an op's parallel lists, and the op without it."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from reducers.mlir.attributes import without_entries
from reducers.mlir.ir import Block, Op, Value
from reducers.mlir.operands import without_operands, without_positions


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
            gone = op.blocks[0].arguments.index(self.arguments[0])
            changes["tied_operands"] = f"[{', '.join(f'{n - (n > gone)} : index' for n in tied)}]"
        shorter = without_operands(op.mapping_blocks(self._shortened), self.operands)
        results = without_positions(op.results, [] if self.result is None else [self.result])
        return replace(shorter.changing(changes), results=results)

    def _shortened(self, block: Block) -> Block:
        *body, end = block.ops
        arguments = tuple(value for value in block.arguments if value not in self.arguments)
        return Block(block.label, arguments, (*body, without_operands(end, self._yielded(end))))

    def _yielded(self, end: Op) -> list[int]:
        """The positions at which a terminator yields the result."""
        count = len(yielded_results(self.op))
        is_condition = self.op.name == "stablehlo.while" and end in self.op.blocks[0].ops
        if self.result is None or len(end.operands) < count or is_condition:
            return []
        if end.dialect == "stream":  # It yields its resources, and then their sizes.
            return [self.result, self.result + count]
        return [len(end.operands) - count + self.result]  # A condition may come first.
