"""Finds the values whose shapes something repeats or relies on, where no verifier compares them."""

import re
from collections.abc import Iterator

from reducers.mlir.accesses import access_of
from reducers.mlir.functions import all_functions, callee, is_function
from reducers.mlir.indices import Indices, index_operands
from reducers.mlir.ir import Op, Value
from reducers.mlir.types import dims_of, shape_of

# The verifiers of these dialects compare the shapes of an op's values. Torch has rules of its own.
_VERIFIED = re.compile(
    r"(?!.*(?:custom_call|reinterpret_cast|memref\.view|\.dynamic_(?!slice|update)))"
    r"(?:arith|math|complex|tensor|memref|bufferization|vector|linalg|scf|cf|func|affine|tosa"
    r"|\w*hlo|torch\w*|tm_tensor|iree_(?:linalg_ext|vector_ext|encoding)|util|ml_program)\."
)
# The index operands of these give the dynamic dimensions, and say nothing of the others.
_ALLOCATES = re.compile(r".*\.(?:empty|alloca?|alloc_tensor|splat|subspan|tie_shape)")
_LAUNCHES = re.compile(r"(?:dispatch|launch_func|call)$")
_GATHERS = re.compile(r"(?:tosa|tensor|vector|iree_linalg_ext|tm_tensor)\.(?:gather|scatter)")
_NUMBERS_IN_ENCODING = re.compile(r"^#.*(?:\[|array<i64: )[\d?]")
_OPAQUE = re.compile(r"!(?:hal|stream|util)\.")


def with_unverified_shapes(root: Op, indices: Indices) -> Iterator[Value]:
    """The values that must keep their sizes and their ranks."""
    defined = {function.symbol for function in all_functions(root)}
    for op in root.walk():
        values = [value for value in (*op.operands, *op.results) if dims_of(value.type)]
        leaves = op.references and _LAUNCHES.search(op.name) and callee(op) not in defined
        if values and not op.is_terminator and (leaves or _relies_on_shapes(op, values, indices)):
            yield from values
        if op.symbol in root.references and op.regions and not is_function(op):
            yield from _interface(op)
    for value in root.defined():
        if (shape := shape_of(value.type)) and any(map(_NUMBERS_IN_ENCODING.match, shape.extras)):
            yield value


def _relies_on_shapes(op: Op, values: list[Value], indices: Indices) -> bool:
    if any("mma" in text for key, text in op.settings.items() if key.endswith(("config", "info"))):
        return True  # The tiles of a matrix intrinsic must divide the sizes.
    if any("nested_layout" in text for text in op.settings.values()):
        return True
    if access_of(op) or _ALLOCATES.fullmatch(op.name):
        return False
    if op.regions:
        return False
    if set(index_operands(op)) - indices.free:
        return True
    if _GATHERS.match(op.name):
        return any(re.search(r"x(?:i\d+|index)>", v.type) for v in set(op.operands) - indices.free)
    if op.name.endswith(".cast") and op.operands[0] not in indices.free:
        return len({dims_of(value.type) for value in values}) > 1
    if _VERIFIED.match(op.name):
        return False
    is_opaque = any(_OPAQUE.match(value.type) for value in (*op.operands, *op.results))
    has_one_shape = len({dims_of(value.type) for value in values}) == 1
    return is_opaque or not (has_one_shape or op.name.endswith(".reshape"))


def _interface(executable: Op) -> Iterator[Value]:
    """What the functions of an executable are given by those who dispatch it."""
    for op in executable.walk():
        if is_function(op):
            yield from op.blocks[0].arguments
            yield from (value for block in op.blocks for value in block.ops[-1].operands)
        elif op.name.endswith(".subspan"):
            yield from op.results
