"""The tree of ops. Types and attributes stay text, so every dialect of every release fits."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

from reducers.brackets import STRING

_SYMBOL_OR_STRING = re.compile(rf"@({STRING}|[\w$.-]+)|{STRING}")
_TERMINATOR = re.compile(r"(?:return|yield|condition|_end|in_parallel|terminator|unreachable)$")


class Value(NamedTuple):
    """An SSA value: an op's result or a block's argument.

    `id` is unique in a module, and lasts through edits: a cut value keeps it as an argument.
    """

    id: int
    type: str


@dataclass(frozen=True, eq=False)
class Block:
    label: str
    arguments: tuple[Value, ...]
    ops: tuple["Op", ...]


Region = tuple[Block, ...]


@dataclass(frozen=True, eq=False)
class Op:
    """An operation, compared by identity. A unit attribute has the value ''."""

    name: str
    operands: tuple[Value, ...] = ()
    results: tuple[Value, ...] = ()
    successors: tuple[str, ...] = ()
    properties: Mapping[str, str] = field(default_factory=dict)
    attributes: Mapping[str, str] = field(default_factory=dict)
    regions: tuple[Region, ...] = ()
    location: str = ""

    @property
    def dialect(self) -> str:
        return self.name.partition(".")[0]

    @property
    def blocks(self) -> list[Block]:
        return [block for region in self.regions for block in region]

    @property
    def is_terminator(self) -> bool:
        return bool(self.successors or (not self.results and _TERMINATOR.search(self.name)))

    @property
    def settings(self) -> dict[str, str]:
        """Properties and attributes together: which is which differs between releases."""
        return {**self.attributes, **self.properties}

    def get(self, key: str) -> str | None:
        """The text of the property or the attribute with this name."""
        return self.properties.get(key, self.attributes.get(key))

    def changing(self, changes: Mapping[str, str | None]) -> Self:
        """A copy with new values for those of these settings that it has. None removes one."""

        def changed(settings: Mapping[str, str]) -> dict[str, str]:
            pairs = ((key, changes.get(key, value)) for key, value in settings.items())
            return {key: value for key, value in pairs if value is not None}

        return replace(
            self, properties=changed(self.properties), attributes=changed(self.attributes)
        )

    @property
    def symbol(self) -> str | None:
        """The name of the symbol that it defines, without quotes."""
        name = self.get("sym_name")
        return name and name.strip('"')

    @cached_property
    def references(self) -> frozenset[str]:
        """The symbols that it, or anything within it, refers to."""
        own = (
            name.strip('"')
            for value in self.settings.values()
            if "@" in value
            for name in _SYMBOL_OR_STRING.findall(value)
            if name
        )
        return frozenset(own).union(*(op.references for op in self.children()))

    @cached_property
    def inputs(self) -> tuple[Value, ...]:
        """Its operands, and the outer values that its regions use."""
        if not self.regions:
            return self.operands
        inner = {value for block in self.blocks for value in block.arguments}
        inner.update(value for op in self.children() for value in op.results)
        captured = (value for op in self.children() for value in op.inputs if value not in inner)
        return (*self.operands, *dict.fromkeys(captured))

    def children(self) -> Iterator["Op"]:
        """The ops directly inside its regions."""
        return (op for block in self.blocks for op in block.ops)

    def walk(self) -> Iterator["Op"]:
        """Itself and all ops within it, in the order of the text."""
        waiting = [self]  # Nested generators would pass each op up through every level.
        while waiting:
            yield (op := waiting.pop())
            for region in reversed(op.regions):
                for block in reversed(region):
                    waiting += reversed(block.ops)

    def defined(self) -> Iterator[Value]:
        """Every value that it, or anything within it, defines."""
        for op in self.walk():
            yield from op.results
            for block in op.blocks:
                yield from block.arguments

    def used(self) -> set[Value]:
        """Every value that it, or anything within it, has as an operand."""
        return {value for op in self.walk() for value in op.operands}

    def producers(self) -> dict[Value, "Op"]:
        """The op behind each result, of itself or of anything within it."""
        return {value: op for op in self.walk() for value in op.results}

    def mapping_blocks(self, change: Callable[[Block], Block]) -> "Op":
        """A copy with `change` applied to each block of its own regions."""
        if not self.regions:
            return self
        return replace(self, regions=tuple(tuple(map(change, region)) for region in self.regions))

    def rewriting(self, change: Callable[["Op"], Sequence["Op"] | None]) -> "Op":
        """Puts what `change` returns in place of each op within; None keeps it and looks inside."""

        def rewrite(block: Block) -> Block:
            ops: list[Op] = []
            for op in block.ops:
                replacement = change(op)
                ops.extend([op.rewriting(change)] if replacement is None else replacement)
            return Block(block.label, block.arguments, tuple(ops))

        return self.mapping_blocks(rewrite)

    def replacing(self, replacements: Mapping["Op", Sequence["Op"]]) -> "Op":
        """A copy in which each of these ops within it gives way to the ops listed for it."""
        return self.rewriting(replacements.get)

    def mapping_values(self, change: Callable[[Value], Value]) -> "Op":
        """Changes every mention of a value, definitions included."""
        op = self.mapping_blocks(
            lambda block: Block(
                block.label,
                tuple(map(change, block.arguments)),
                tuple(inner.mapping_values(change) for inner in block.ops),
            )
        )
        operands, results = tuple(map(change, op.operands)), tuple(map(change, op.results))
        if (operands, results) == (op.operands, op.results):
            return op
        return replace(op, operands=operands, results=results)

    def substituting(self, substitutes: Mapping[Value, Value]) -> "Op":
        """Replaces values whose definitions are gone. A substitute may have a substitute."""

        def final(value: Value) -> Value:
            for _ in substitutes:  # Bounded, since graph regions can hold cycles.
                if value not in substitutes:
                    break
                value = substitutes[value]
            return value

        return self.mapping_values(final) if substitutes else self
