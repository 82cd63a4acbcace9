"""Keeps the ops that no verifier checks as they were: their types, attributes and settings."""

import re
from collections.abc import Callable

from reducers.mlir.ir import Op, Value
from reducers.mlir.locations import op_name
from reducers.mlir.module import Module
from reducers.mlir.types import shaped

_MOST_ELEMENTS_OF_A_SETTING = 16
# The other ops take no float that decides a shape.
_SHAPED_BY_FLOATS = re.compile(r"onnx\.(?:Resize|Upsample|Range|OneHot)$")


def is_custom_call(op: Op) -> bool:
    return op.name.endswith("hlo.custom_call")


def unchanged(original: Module, is_unverified: Callable[[Op], bool]) -> Callable[[Module], bool]:
    """Tells whether each such op of a candidate is like one of the original's."""
    allowed = _forms(original, is_unverified)
    return lambda candidate: _forms(candidate, is_unverified) <= allowed


def _forms(module: Module, is_unverified: Callable[[Op], bool]) -> set[object]:
    producers = module.root.producers()

    def operand(user: Op, value: Value) -> object:
        maker, shape = producers.get(value), shaped(value.type)
        if maker and not shape:
            return form(maker)
        is_short = shape and len(shape.dims) < 2 and shape.elements <= _MOST_ELEMENTS_OF_A_SETTING
        if (
            maker
            and not maker.operands
            and shape
            and is_short
            and op_name(user).startswith("onnx.")
        ):
            is_setting = "f" not in shape.element or _SHAPED_BY_FLOATS.match(op_name(user))
            # By its id, since it may be written out in another way.
            return (value.type, value.id) if is_setting else value.type
        return value.type

    def form(op: Op) -> object:
        operands = tuple(operand(op, value) for value in op.operands)
        settings = op.settings.items() if op.operands or not op.results else _unless_tensor(op)
        return op.name, operands, tuple(v.type for v in op.results), frozenset(settings)

    return {
        form(op)
        for op in module.root.walk()
        if is_unverified(op) and op_name(op) != "onnx.Constant"
    }


def _unless_tensor(op: Op) -> list[tuple[str, str]]:
    return [(key, text) for key, text in op.settings.items() if not text.startswith("dense")]
