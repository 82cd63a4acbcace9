"""The function that a run calls, and seeded values to call it with."""

import itertools
import math
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from reducers.mlir import functions
from reducers.mlir.ir import Module, Op, Value, op_name
from reducers.mlir.types import dims_of
from triage.core.case import Tensor
from triage.execution.runtime.values import Array, ValueType

DYNAMIC_SIZES = (4, 7, 67, 1)
"""A plain size, an odd one, one past the usual tiles, and the least."""
_MOST_DYNAMIC_ELEMENTS = 1 << 20
_MOST_INTEGER = 10
_SEEDS = 8
_MOST_NEARBY = 5
_ENOUGH_ELEMENTS = 256
_LOOKS_UP = re.compile(r"onnx\.Gather$|aten\.embedding$")
_KEEPS_VALUES = re.compile(
    r"onnx\.(?:Cast|Reshape|Flatten|Identity|(?:Uns|S)queeze)$|aten\.(?:view|reshape|to\.dtype)$"
)
_INDEXING = re.compile(
    r"tensor\.(?:extract|insert|gather|scatter)$|linalg_ext\.(?:gather|scatter|map_)|tosa\.(?:gather|scatter)"
    r"|aten\.(?:index|embedding|gather|scatter)|onnx\.(?:Gather|Scatter)|memref\.(?:load|store)"
)


Types = tuple[ValueType | None, ...]


@dataclass(frozen=True)
class EntryPoint:
    """A public function with its types. A type is None if a command line cannot pass it."""

    function: Op
    arguments: Types
    results: Types

    @property
    def seeds(self) -> int:
        """How many sets of seeded inputs to try: a few values can agree by chance."""
        elements = sum(math.prod(n or 1 for n in t.dims or ()) for t in self.types)
        if elements < _ENOUGH_ELEMENTS:
            return _SEEDS
        return len(DYNAMIC_SIZES) if self.is_dynamic else 1

    @property
    def types(self) -> list[ValueType]:
        """Those of the arguments that a command line can pass."""
        return [type_ for type_ in self.arguments if type_]

    def seeded_sets(self, module: Module) -> Iterator[tuple[Tensor, ...]]:
        """Inputs of the usual sizes, and then of those that the program itself suggests."""
        nearby = ((0, shapes_at(self.types, sizes)) for sizes in nearby_sizes(self.function))
        for seed, shapes in itertools.chain(((seed, ()) for seed in range(self.seeds)), nearby):
            arrays = seeded_inputs(module, self.types, seed, shapes=shapes)
            yield tuple(map(ValueType.holding, self.types, arrays))

    @property
    def is_dynamic(self) -> bool:
        return any(None in (type_.dims or ()) for type_ in self.types)


def public_functions(module: Module) -> list[Op]:
    return [op for op in functions.functions(module) if op.get("sym_visibility") != '"private"']


def public_arguments(module: Module) -> list[Value]:
    return [value for op in public_functions(module) for value in op.arguments]


def find_entry(module: Module, name: str | None) -> EntryPoint | None:
    """The function so named, else `main`, else the first public one."""
    public = public_functions(module)
    named = [op for op in public if op.symbol == (name or "main")]
    if not (function := next(iter(named if name else named + public), None)):
        return None
    sides = function.arguments, function.returned
    return EntryPoint(function, *(tuple(ValueType.of(v.type) for v in side) for side in sides))


def unchecked_indexing(module: Module) -> list[Op]:
    """The ops that use computed indices without clamping them."""

    def indexes(op: Op) -> bool:
        is_slice = op.name in ("tensor.extract_slice", "tensor.insert_slice")
        computed = is_slice and any(value.type == "index" for value in op.operands)
        return computed or bool(_INDEXING.search(op_name(op)))

    return [op for op in module.root.walk() if indexes(op)]


def nearby_sizes(function: Op) -> list[tuple[int, ...]]:
    """Sizes that the open dimensions may have to have, each time one for each argument.

    They are the static sizes that the argument meets first, such as the rows of a weight.
    """

    def met_by(argument: Value) -> list[int]:
        reached, sizes = {argument}, dict[int, None]()
        for op in function.children() if None in dims_of(argument.type) else ():
            if len(sizes) < _MOST_NEARBY and reached.intersection(op.inputs):
                reached.update(op.results)
                types = (value.type for value in (*op.inputs, *op.results) if value != argument)
                sizes |= {size: None for t in types for size in dims_of(t) if size and size > 1}
        return list(sizes)[:_MOST_NEARBY]

    met = list(map(met_by, function.arguments))
    most = max(map(len, met), default=0)
    return [tuple(s[at % len(s)] if s else DYNAMIC_SIZES[0] for s in met) for at in range(most)]


def shapes_at(types: Sequence[ValueType], sizes: Sequence[int]) -> list[tuple[int, ...]]:
    """Each type's shape with its size in the open dimensions, or less if that is too large."""
    pairs = list(zip(types, sizes, strict=True))
    if any(size ** (t.dims or ()).count(None) > _MOST_DYNAMIC_ELEMENTS for t, size in pairs):
        return shapes_at(types, [max(size // 2, 1) for size in sizes])
    return [tuple(size if dim is None else dim for dim in t.dims or ()) for t, size in pairs]


def seeded_inputs(
    module: Module,
    types: Sequence[ValueType],
    seed: int = 0,
    entry: EntryPoint | None = None,
    shapes: Sequence[Sequence[int]] = (),
) -> list[Array]:
    """Made-up inputs, the same for the same seed. Integers are valid indices into the program.

    Given the `entry` that takes them, token ids range over the whole of their own table.
    """
    size = DYNAMIC_SIZES[seed % len(DYNAMIC_SIZES)]
    typed = list(zip(types, shapes or shapes_at(types, [size] * len(types)), strict=True))
    dims = (pair for t, shape in typed for pair in zip(t.dims or (), shape, strict=True))
    size = min((chosen for dim, chosen in dims if dim is None), default=size)
    indexed = (value for op in unchecked_indexing(module) for value in op.operands[:2])
    bound = min((dim or size for value in indexed for dim in dims_of(value.type)), default=None)
    arrays = [_seeded(type_, at, seed, shape, bound) for at, (type_, shape) in enumerate(typed)]
    for position, value in enumerate(entry.function.arguments if entry else ()):
        if entry and (rows := _rows_looked_up(entry.function, value)):
            random, given = np.random.default_rng([position, seed]), arrays[position]
            most = min(rows - 1, np.iinfo(given.dtype).max)
            arrays[position] = np.asarray(random.integers(0, most + 1, given.shape), given.dtype)
    return arrays


def _rows_looked_up(function: Op, ids: Value) -> int | None:
    """The rows of the smallest embedding table that these integers index."""
    same, rows = {ids}, list[int | None]()
    for op in function.children() if re.search(r"i(?:8|16|32|64)>$", ids.type) else ():
        if _KEEPS_VALUES.search(op_name(op)) and op.operands[0] in same:
            same.update(op.results)
        elif _LOOKS_UP.search(op_name(op)) and op.operands[1] in same:
            is_by_row = op.get("torch.onnx.axis") in (None, "0 : si64")
            rows += dims_of(op.operands[0].type)[: 1 if is_by_row else None]
    return min(filter(None, rows), default=None)


def _seeded(
    type_: ValueType, position: int, seed: int, dims: Sequence[int], bound: int | None
) -> Array:
    random = np.random.default_rng([position, zlib.crc32(type_.element.encode()), seed])
    spread = 4 if seed % 2 else 0.5
    values: Array
    if type_.element == "i1":
        values = random.integers(0, 2, dims)
    elif type_.is_integer:
        # Not zero unless it is an index, because it may be a divisor.
        limit = 8 if type_.element.endswith("i4") else _MOST_INTEGER
        values = random.integers(0 if bound else 1, min(bound or limit, limit), dims)
    elif type_.element.startswith("complex"):
        values = spread * (random.normal(size=dims) + 1j * random.normal(size=dims))
    else:
        values = random.normal(0, spread, dims)
    return np.asarray(np.abs(values) if type_.element.endswith("U") else values).astype(type_.dtype)
