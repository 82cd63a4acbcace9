"""An MLIR file as a tree of ops, and its generic form."""

import hashlib
import re
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

from numpy.typing import NDArray

from reducers.brackets import STRING
from reducers.mlir import weights
from reducers.mlir.attributes import integers, with_integers
from reducers.mlir.types import SCALAR, plainest, shape_of

_SYMBOL = re.compile(rf"@({STRING}|[\w$.-]+)|{STRING}")  # Strings are matched to skip them.
_TERMINATOR = re.compile(r"(?:return|yield|condition|_end|in_parallel|terminator|unreachable)$")
T = TypeVar("T")
_SEGMENTS = ("operandSegmentSizes", "operand_segment_sizes")
# A switch divides its last segment once more, among its cases.
_CASE_SEGMENTS = "case_operand_segments"
ALIAS_OR_STRING = re.compile(rf"{STRING}|[#!][A-Za-z_][\w$]*+(?![.<])")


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

    def integers(self, key: str) -> list[int]:
        """The numbers of a setting that is a list of integers, and none for any other."""
        return integers(self.get(key)) or []

    def with_integers(self, lists: Mapping[str, Sequence[int]]) -> Self:
        """A copy with these numbers in those of these lists that it has."""
        keys = filter(self.get, lists)
        return self.changing({key: with_integers(self.settings[key], lists[key]) for key in keys})

    def changing(self, changes: Mapping[str, str | None]) -> Self:
        """A copy with new values for those of these settings that it has. None removes one."""
        if not changes:
            return self

        def changed(settings: Mapping[str, str]) -> dict[str, str]:
            pairs = ((key, changes.get(key, value)) for key, value in settings.items())
            return {key: value for key, value in pairs if value is not None}

        properties, attributes = changed(self.properties), changed(self.attributes)
        return replace(self, properties=properties, attributes=attributes)

    @property
    def segments(self) -> list[range]:
        """The positions of the operands in each segment. An op that declares none has one."""
        declared = filter(None, map(self.integers, _SEGMENTS))
        return _ranges(next(declared, [len(self.operands)]), len(self.operands))

    def without_operands(self, positions: Collection[int]) -> Self:
        """A copy less the operands at these positions, with the sizes of its segments to match."""
        gone, count = set(positions), len(self.operands)
        lists = {key: _ranges(self.integers(key), count) for key in (*_SEGMENTS, _CASE_SEGMENTS)}
        left = {key: [len({*each} - gone) for each in lists[key]] for key in lists if lists[key]}
        return replace(self.with_integers(left), operands=without_positions(self.operands, gone))

    @property
    def symbol(self) -> str | None:
        """The name of the symbol that it defines, without quotes."""
        name = self.get("sym_name")
        return name and name.strip('"')

    @property
    def callee(self) -> str | None:
        """The name of the function that it calls."""
        name = self.get("callee")
        return name and name[1:].strip('"')

    @property
    def is_function(self) -> bool:
        """Whether it is a function with a body and a builtin function type."""
        has_type = (self.get("function_type") or "").startswith("(")
        return has_type and bool(self.symbol and self.blocks)

    @property
    def arguments(self) -> tuple[Value, ...]:
        """The arguments of its first block, if it has one."""
        return next((block.arguments for block in self.blocks), ())

    @property
    def returns(self) -> list["Op"]:
        """The terminators by which a function returns."""
        last = (block.ops[-1] for block in self.blocks if block.ops)
        return [op for op in last if op.is_terminator and not op.successors]

    @property
    def returned(self) -> tuple[Value, ...]:
        """The values that a function's first return gives back."""
        return next((op.operands for op in self.returns), ())

    @cached_property
    def references(self) -> frozenset[str]:
        """The symbols that it, or anything within it, refers to."""
        texts = (text for text in self.settings.values() if "@" in text)
        own = (name.strip('"') for text in texts for name in _SYMBOL.findall(text) if name)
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

    def mapping(self, change: Callable[["Op"], "Op"]) -> "Op":
        """A copy with `change` applied to itself, and then to each op within the result."""
        return change(self).rewriting(lambda op: [op.mapping(change)])

    def with_settings(self, changes_of: Callable[["Op"], Mapping[str, str | None]]) -> "Op":
        """A copy in which it and each op within it have these changes to their settings."""
        return self.mapping(lambda op: op.changing(changes_of(op)))

    def mapping_values(self, change: Callable[[Value], Value]) -> "Op":
        """Changes every mention of a value, definitions included."""

        def in_block(block: Block) -> Block:
            ops = tuple(op.mapping_values(change) for op in block.ops)
            return Block(block.label, tuple(map(change, block.arguments)), ops)

        operands, results = tuple(map(change, self.operands)), tuple(map(change, self.results))
        is_same = (operands, results) == (self.operands, self.results)
        op = self if is_same else replace(self, operands=operands, results=results)
        return op.mapping_blocks(in_block)

    def substituting(self, substitutes: Mapping[Value, Value]) -> "Op":
        """Replaces values whose definitions are gone. A substitute may have a substitute."""

        def final(value: Value) -> Value:
            for _ in substitutes:  # Bounded, since graph regions can hold cycles.
                if value not in substitutes:
                    break
                value = substitutes[value]
            return value

        return self.mapping_values(final) if substitutes else self


def reachable(start: Iterable[T], successors: Callable[[T], Iterable[T]]) -> Iterator[T]:
    """The items of `start` and all that they lead to, each once, the nearest first."""
    seen, waiting = set(), deque(start)
    while waiting:
        if (item := waiting.popleft()) not in seen:
            seen.add(item)
            yield item
            waiting += successors(item)


def op_name(op: Op) -> str:
    """The op's name. Each ONNX op is a `torch.operator`, and has its own in an attribute."""
    return (op.get("name") or op.name).strip('"') if op.name == "torch.operator" else op.name


def without_positions(items: Sequence[T], positions: Collection[int]) -> tuple[T, ...]:
    return tuple(item for position, item in enumerate(items) if position not in positions)


def _ranges(sizes: Sequence[int], end: int) -> list[range]:
    return [range(*pair) for pair in pairwise(accumulate(sizes, initial=end - sum(sizes)))]


def function_type(inputs: Iterable[Value], outputs: Iterable[Value]) -> str:
    """The text of the function type from the types of `inputs` to those of `outputs`."""
    results = [value.type for value in outputs]
    bare = len(results) == 1 and not results[0].startswith("(")
    returned = results[0] if bare else f"({', '.join(results)})"
    return f"({', '.join(value.type for value in inputs)}) -> {returned}"


def lines_of(root: Op, *, locations: bool = False) -> Iterator[tuple[str, Op]]:
    """Each line, with the op that it belongs to."""
    numbers: dict[int, int] = {}

    def name(value: Value) -> str:
        return f"%{numbers.setdefault(value.id, len(numbers))}"

    def lines(op: Op, indent: str) -> Iterator[tuple[str, Op]]:
        line = indent + (f"{', '.join(map(name, op.results))} = " if op.results else "")
        line += f'"{op.name}"({", ".join(map(name, op.operands))})'
        line += f"[{', '.join(op.successors)}]" if op.successors else ""
        line += f" <{_dictionary(op.properties)}>" if op.properties else ""
        for index, region in enumerate(op.regions):
            yield f"{indent}}}, {{" if index else f"{line} ({{", op
            for block in region:
                if block.arguments:
                    arguments = (f"{name(value)}: {value.type}" for value in block.arguments)
                    yield f"{indent}{block.label}({', '.join(arguments)}):", op
                elif block is not region[0] or not block.ops:
                    yield f"{indent}{block.label}:", op
                for inner in block.ops:
                    yield from lines(inner, indent + "  ")
            line = f"{indent}}})"
        line += f" {_dictionary(op.attributes)}" if op.attributes else ""
        line += f" : {function_type(op.operands, op.results)}"
        yield f"{line} {op.location}" if locations and op.location else line, op

    return lines(root, "")


def _dictionary(settings: Mapping[str, str]) -> str:
    entries = (f"{key} = {value}" if value else key for key, value in settings.items())
    return f"{{{', '.join(entries)}}}"


@dataclass(frozen=True, eq=False)
class Module:
    """A tree of ops, with the aliases, resources and recorded values that it refers to."""

    root: Op
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Locations, and whatever was too long to inline. Only those in use are printed."""
    resources: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """Blobs by dialect and key. Only those in use are printed."""
    weights_file: Path | None = None
    prints_locations: bool = False
    data: Mapping[int, NDArray[Any]] = field(default_factory=dict)
    """What values held in a run, by id: the inputs, once they are cut into arguments."""

    def with_root(self, root: Op) -> Self:
        return replace(self, root=root)

    def replacing(self, replacements: Mapping[Op, Sequence[Op]]) -> Self:
        return self.with_root(self.root.replacing(replacements))

    def write(self, path: Path) -> None:
        """Writes the generic form to `path`, with the weights put back."""
        weights.write_with_weights(self.text, self.weights_file, path)

    @cached_property
    def text(self) -> str:
        """The generic form, with markers in place of the weights."""
        lines = lines_of(self.root, locations=self.prints_locations)
        body = "".join(f"{line}\n" for line, _ in lines)
        used = set(reachable(self._aliases_in(body), lambda n: self._aliases_in(self.aliases[n])))
        header = [f"{name} = {value}\n" for name, value in self.aliases.items() if name in used]
        text = "".join(header) + body
        return text + self._trailer(text)

    @cached_property
    def op_count(self) -> int:
        return sum(1 for _ in self.root.walk())

    @cached_property
    def size(self) -> tuple[int, ...]:
        """The key that a gain lowers: ops, values, elements, unusual element types, bytes."""
        types = [value.type for value in self.root.defined()]
        elements = sum(shape.elements for type_ in types if (shape := shape_of(type_)))
        scalars = {scalar for type_ in set(types) for scalar in SCALAR.findall(type_)}
        unusual = sum(scalar != plainest(scalar) for scalar in scalars)
        return self.op_count, len(types), elements, unusual, weights.full_length(self.text)

    @cached_property
    def digest(self) -> str:
        """A hash of the text, and of the recorded values of the functions' arguments."""
        digest = hashlib.sha256(self.text.encode())
        if self.data:
            for block in (block for op in self.root.children() for block in op.blocks):
                for value in block.arguments:
                    digest.update(self.data[value.id].tobytes() if value.id in self.data else b"-")
        return digest.hexdigest()

    def ops_at(self, line_numbers: Collection[int]) -> list[Op]:
        """The ops on these lines of `text`."""
        first = self.text[: self.text.index(f'"{self.root.name}"(')].count("\n") + 1
        lines = enumerate(lines_of(self.root), first) if line_numbers else ()
        return [op for number, (_, op) in lines if number in line_numbers]

    def _aliases_in(self, text: str) -> set[str]:
        return self.aliases.keys() & ALIAS_OR_STRING.findall(text) if self.aliases else set()

    def _trailer(self, text: str) -> str:
        if not self.resources:
            return ""
        used = set(re.findall(rf"resource<({STRING}|[^<>]+)>", text))
        sections = []
        for dialect, blobs in self.resources.items():
            if entries := [f"      {key}: {blob}" for key, blob in blobs.items() if key in used]:
                sections.append(f"    {dialect}: {{\n" + ",\n".join(entries) + "\n    }")
        listed = ",\n".join(sections)
        return f"{{-#\n  dialect_resources: {{\n{listed}\n  }}\n#-}}\n" if sections else ""
