"""A function of ONNX or torch ops as plain data, which a worker can make a model of."""

import math
import re
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reducers.brackets import split_list
from reducers.mlir.attributes import elements
from reducers.mlir.ir import Block, Module, Op, Value, op_name
from reducers.mlir.passes.inline import without_calls
from reducers.mlir.types import unescaped
from reducers.mlir.weights import hex_bytes
from triage.execution.frameworks.worker import RefusedError
from triage.execution.runtime.entry import find_entry
from triage.execution.runtime.seeded_parameters import parameter_value
from triage.execution.runtime.values import Array, ValueType

_NUMBER = re.compile(r"-?(?:0x[0-9A-Fa-f]+|[\d.]+(?:[eE][-+]?\d+)?)(?: : \w+)?")
_ALIGNMENT_BYTES = 4
_MOST_ELEMENTS, _MOST_ELEMENTS_OF_A_SETTING = 1 << 31, 64

Graph = dict[str, Any]


@dataclass(frozen=True)
class Constant:
    """A tensor constant. It is read only when it is made an array, since it may be a weight."""

    module: Module
    attribute: str
    literal: str
    type_: ValueType

    @property
    def dims(self) -> list[int]:
        return [dim or 0 for dim in self.type_.dims or ()]

    @property
    def is_left_out(self) -> bool:
        """Whether the module lacks its values, as an outline does."""
        return self.attribute.startswith("dense_resource") and self._blob is None

    def __array__(self, *_: object, **__: object) -> Array:
        if self.is_left_out or math.prod(self.dims) > _MOST_ELEMENTS:
            raise ValueError("a constant's values are left out, or too many")
        flat = self._unpacked() if self.literal.startswith('"') else self._listed()
        return np.broadcast_to(flat[0], self.dims) if flat.size == 1 else flat.reshape(self.dims)

    @property
    def _blob(self) -> str | None:
        is_resource = self.attribute.startswith("dense_resource")
        blobs = self.module.resources.get("builtin", {}) if is_resource else {}
        return blobs.get(self.literal[1:-1])

    def _unpacked(self) -> Array:
        data = hex_bytes(self._blob or self.literal, self.module.weights_file)
        raw = np.frombuffer(data, np.uint8)[bool(self._blob) * _ALIGNMENT_BYTES :]
        count = math.prod(self.dims)
        if self.type_.element == "i1" and raw.size < count:
            raw = np.unpackbits(raw, count=count, bitorder="little")
        elif self.type_.element.endswith("i4") and raw.size < count:
            raw = np.stack([raw & 15, raw >> 4], axis=-1).ravel()[:count]
        return raw.view(self.type_.dtype)

    def _listed(self) -> Array:
        dtype, words = self.type_.dtype, re.findall(r"[^\s,\[\]()]+", self.literal)
        if self.type_.is_integer:
            numbers = [int({"true": "1", "false": "0"}.get(word, word), 0) for word in words]
            return np.array([number % 2**64 for number in numbers], np.uint64).astype(dtype)
        part = np.zeros((), dtype).real.dtype
        bits = f"u{part.itemsize}"
        floats = (np.array(int(w, 16), bits).view(part) if "x" in w else float(w) for w in words)
        return np.array(list(floats), part).view(dtype)


def value_of(attribute: str, module: Module) -> object:
    """A number, a string, a list, a dictionary or a `Constant`. Anything else is None."""
    if (tensor := elements(attribute)) and (type_ := ValueType.of(str(tensor[1]))):
        return Constant(module, attribute, tensor[0], type_)
    if _NUMBER.fullmatch(attribute):
        return number_of(attribute)
    if attribute.startswith('"'):
        return unescaped(attribute[1 : attribute.rindex('"')])
    if attribute.startswith("["):
        return [value_of(each, module) for each in split_list(attribute[1:-1])]
    if attribute.startswith("{"):
        entries = (each.partition(" = ") for each in split_list(attribute[1:-1]))
        return {key.strip('"'): value_of(value, module) for key, _, value in entries}
    return {"true": True, "false": False}.get(attribute)


def number_of(attribute: str) -> int | float:
    """The value of an attribute such as `1.5 : f32`."""
    text, _, type_ = attribute.partition(" : ")
    if not text.startswith("0x") or "f" not in type_:
        return float(text) if "." in text else int(text, 0)
    data = bytes.fromhex(text[2:])  # As infinities and NaNs are printed.
    return float(struct.unpack({2: ">e", 4: ">f"}.get(len(data), ">d"), data)[0])


def graph_of(
    module: Module,
    function: str | None,
    results: Sequence[Value] | None = None,
    *,
    with_weights: bool = True,
    run_flags: Sequence[str] = (),
) -> Graph:
    """The function with its calls inlined. It returns these `results`, by default its own.

    Without its weights, ones stand in for each large constant of floats, and for each parameter.
    `run_flags` name the archives of its parameters.
    """
    entry = find_entry(inlined := without_calls(module), function)
    if not entry or len(entry.function.blocks) > 1:
        raise RefusedError("the program has no such function of straight-line code")
    initial = {f"@{op.symbol}": op.get("initial_value") for op in inlined.root.children()}

    def attribute(text: str) -> object:
        if (stored := parameter_value(text, run_flags if with_weights else None)) is not None:
            return stored
        value = value_of(text, module)
        if isinstance(value, Constant) and not with_weights and _is_weight(value):
            return np.broadcast_to(np.ones((), value.type_.dtype), value.dims)
        return value

    def described(op: Op) -> Graph:
        settings = op.settings
        if op.name.endswith(".load") and (value := initial.get(op.get("global") or "")):
            settings = {"value": value}
        return {
            "name": op_name(op),
            "operands": list(map(_value, op.operands)),
            "results": list(map(_value, op.results)),
            "attributes": {key: attribute(text) for key, text in settings.items()},
            "regions": [body(block, block.ops[-1].operands) for block in op.blocks if block.ops],
        }

    def body(block: Block, returned: Sequence[Value]) -> Graph:
        return {
            "arguments": list(map(_value, block.arguments)),
            "ops": list(map(described, block.ops[:-1])),
            "results": list(map(_value, returned)),
        }

    (block,) = entry.function.blocks
    whole = body(block, block.ops[-1].operands if results is None else results)
    return whole | {"attributes": {k: attribute(v) for k, v in entry.function.settings.items()}}


def _is_weight(constant: Constant) -> bool:
    is_large = math.prod(constant.dims) > _MOST_ELEMENTS_OF_A_SETTING
    return constant.is_left_out or (is_large and not constant.type_.is_integer)


def _value(value: Value) -> Graph:
    type_ = ValueType.of(value.type)
    dtype, dims = (type_.dtype.name, type_.dims or ()) if type_ else (None, ())
    return {"id": value.id, "type": value.type, "dtype": dtype, "dims": dims}
