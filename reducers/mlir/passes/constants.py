"""Replaces weights by splats, and writes small resources out in place."""

import re
from collections.abc import Callable, Sequence

from reducers.mlir.attributes import elements, is_splat, splat
from reducers.mlir.ir import Module, Op
from reducers.mlir.types import Shaped, shaped
from reducers.model import Pass, all_at_once

# A short list of integers is more likely a shape or some axes than a weight.
_LONGEST_SETTING = 16
_BYTES_WORTH_A_RUN = 1 << 20


def _rewriting(name: str, rewrite: Callable[[Module, str, str], str | None]) -> Pass[Module, Op]:
    """A pass over the ops for whose settings `rewrite`, given a key and its text, has another."""

    def changes(module: Module, op: Op) -> dict[str, str]:
        return {k: new for k, text in op.settings.items() if (new := rewrite(module, k, text))}

    def apply(module: Module, ops: Sequence[Op]) -> Module:
        return module.replacing({op: [op.changing(changes(module, op))] for op in ops})

    return Pass(name, lambda m: [op for op in m.root.walk() if changes(m, op)], apply)


def _as_a_splat(_module: Module, key: str, attribute: str) -> str | None:
    if not (key.endswith("value") and (constant := elements(attribute))):
        return None
    literal, shape = constant
    is_weight = "f" in shape.element or shape.elements > _LONGEST_SETTING
    return splat(shape) if is_weight and not is_splat(literal) else None


def _heavy_weights(module: Module) -> Sequence[Op]:
    return WEIGHTS.sites(module) if module.size[-1] > _BYTES_WORTH_A_RUN else []


WEIGHTS = _rewriting("weights", _as_a_splat)
HEAVY_WEIGHTS = Pass("all-weights", _heavy_weights, WEIGHTS.apply, all_at_once)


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


def _written_out(module: Module, _key: str, attribute: str) -> str | None:
    resource, blobs = _RESOURCE.fullmatch(attribute), module.resources.get("builtin", {})
    blob = resource and _SHORT_BLOB.fullmatch(blobs.get(resource[1], ""))
    if resource and blob and (shape := shaped(resource[2])):
        return f"dense<{_literal(bytes.fromhex(blob[1]), shape)}> : {resource[2]}"
    return None


RESOURCES = _rewriting("resources", _written_out)
