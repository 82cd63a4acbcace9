"""A function of ONNX or torch ops as plain data, which a worker can make a model of."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from reducers.mlir.ir import Block, Op, Value
from reducers.mlir.locations import op_name
from reducers.mlir.module import Module
from reducers.mlir.passes.inline import without_calls
from triage.references.frameworks.constants import Constant, value_of
from triage.references.frameworks.worker import RefusedError
from triage.runtime.entry import find_entry
from triage.runtime.values import ValueType

Graph = dict[str, Any]

_MOST_ELEMENTS_OF_A_SETTING = 64


def graph_of(
    module: Module,
    function: str | None,
    results: Sequence[Value] | None = None,
    *,
    with_weights: bool = True,
) -> Graph:
    """The function with its calls inlined. It returns these `results`, by default its own.

    Without its weights, ones stand in for each large constant of floats.
    """
    entry = find_entry(inlined := without_calls(module), function)
    if not entry or len(entry.function.blocks) > 1:
        raise RefusedError("the program has no such function of straight-line code")
    initial = {f"@{op.symbol}": op.get("initial_value") for op in inlined.root.children()}

    def attribute(text: str) -> object:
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
