"""Replaces weights by splats, which takes their resources with them."""

from collections.abc import Sequence

from reducers.mlir.attributes import elements, is_splat, splat
from reducers.mlir.ir import Op
from reducers.mlir.module import Module
from reducers.model import Pass
from reducers.search import all_at_once

# A short list of integers is more likely a shape or some axes than a weight.
_LONGEST_SETTING = 16
_BYTES_WORTH_A_RUN = 1 << 20


def _splats(op: Op) -> dict[str, str]:
    found = {}
    for key, attribute in op.settings.items():
        if key.endswith("value") and (constant := elements(attribute)):
            literal, shape = constant
            if not is_splat(literal) and (
                "f" in shape.element or shape.elements > _LONGEST_SETTING
            ):
                found[key] = splat(shape)
    return found


def _weights(module: Module) -> list[Op]:
    return [op for op in module.root.walk() if _splats(op)]


def _make_splats(module: Module, ops: Sequence[Op]) -> Module:
    return module.with_root(module.root.replacing({op: [op.changing(_splats(op))] for op in ops}))


WEIGHTS = Pass("weights", _weights, _make_splats)
HEAVY_WEIGHTS = Pass(
    "all-weights",
    lambda module: _weights(module) if module.size[-1] > _BYTES_WORTH_A_RUN else [],
    _make_splats,
    all_at_once,
)
