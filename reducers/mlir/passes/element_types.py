"""Replaces an unusual element type by f32 or i32 throughout. One that stays is part of the bug."""

from collections.abc import Sequence

from reducers.mlir.attributes import elements, splat
from reducers.mlir.functions import with_current_types
from reducers.mlir.ir import Op, Value
from reducers.mlir.module import Module
from reducers.mlir.types import SCALAR, plainest, shaped
from reducers.model import Pass
from reducers.search import one_by_one


def _unusual(module: Module) -> list[str]:
    # Torch ops name their types in integer operands that nothing verifies.
    if any(op.dialect == "torch" for op in module.root.walk()):
        return []
    scalars = {name for value in module.root.defined() for name in SCALAR.findall(value.type)}
    return sorted(scalar for scalar in scalars if scalar != plainest(scalar))


def _replace(module: Module, scalars: Sequence[str]) -> Module:
    def plain(text: str) -> str:
        return SCALAR.sub(lambda m: plainest(m[0]) if m[0] in scalars else m[0], text)

    def retype_constant(op: Op) -> list[Op] | None:
        if (value := op.get("value")) is None or op.regions:
            return None
        literal, _, type_ = value.rpartition(" : ")
        if not literal or plain(type_) == type_:
            return None
        shape = shaped(plain(type_))
        is_encoded = elements(value) and any(mark in literal for mark in ("0x", "(", "resource"))
        new = splat(shape) if shape and is_encoded else f"{literal} : {plain(type_)}"
        return [op.changing({"value": new})]

    root = module.root.mapping_values(lambda value: Value(value.id, plain(value.type)))
    return module.with_root(with_current_types(root.rewriting(retype_constant)))


ELEMENT_TYPES = Pass("element-types", _unusual, _replace, one_by_one)
