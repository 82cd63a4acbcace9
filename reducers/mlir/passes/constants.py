"""Replaces weights by splats, and writes small resources out in place."""

import re
from collections.abc import Sequence

from reducers.mlir.attributes import elements, is_splat, splat
from reducers.mlir.ir import Module, Op
from reducers.mlir.types import Shaped, shaped
from reducers.model import Pass, all_at_once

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


_RESOURCE = re.compile(r"dense_resource<(.*)> : (tensor<.*>)")
# A blob starts with its alignment. A long one is a marker by now, and does not match.
_SHORT_BLOB = re.compile(r'"0x[0-9A-Fa-f]{8}((?:[0-9A-Fa-f]{2})+)"')
_INTEGER = re.compile(r"[su]?i(?:1|8|16|32|64)")


def _literal(data: bytes, shape: Shaped) -> str:
    """Lists of integers are in decimal, which is what other passes can read and change."""
    if len(shape.dims) > 1 or not _INTEGER.fullmatch(shape.element):
        return f'"0x{data.hex()}"'
    width, signed = max(len(data) // max(shape.elements, 1), 1), not shape.element.startswith("u")
    chunks = (data[start : start + width] for start in range(0, len(data), width))
    listed = ", ".join(str(int.from_bytes(chunk, "little", signed=signed)) for chunk in chunks)
    return f"[{listed}]" if shape.dims else listed


def _written_out(module: Module, op: Op) -> dict[str, str]:
    blobs, found = module.resources.get("builtin", {}), {}
    for key, attribute in op.settings.items():
        resource = _RESOURCE.fullmatch(attribute)
        blob = resource and _SHORT_BLOB.fullmatch(blobs.get(resource[1], ""))
        if resource and blob and (shape := shaped(resource[2])):
            found[key] = f"dense<{_literal(bytes.fromhex(blob[1]), shape)}> : {resource[2]}"
    return found


def _small_resources(module: Module) -> list[Op]:
    return [op for op in module.root.walk() if _written_out(module, op)]


def _write_out(module: Module, ops: Sequence[Op]) -> Module:
    changed = {op: [op.changing(_written_out(module, op))] for op in ops}
    return module.with_root(module.root.replacing(changed))


RESOURCES = Pass("resources", _small_resources, _write_out)
