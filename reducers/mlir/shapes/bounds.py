"""Keeps the shapes that no verifier checks: those that are indexed, repeated or relied on."""

import re
from collections.abc import Iterator

from reducers.mlir.attributes import integers, with_integers
from reducers.mlir.functions import all_functions
from reducers.mlir.indices import Access, Indices, Range, access_of, index_operands, same_shapes
from reducers.mlir.ir import Op, Value
from reducers.mlir.shapes.dimensions import AtLeast, Dim, Dimensions, Sizes, Within, static_dims
from reducers.mlir.types import dims_of, shape_of

# A loop's upper bound is treated as a dimension of the value that holds it, or of the counter.
_BOUND = -1


def constrain_access(found: Dimensions, op: Op, access: Access, indices: Indices) -> None:
    """An axis shrinks as far as the offsets into it are known to allow, and else stays."""
    for values in same_shapes(op, access):
        found.tie_same_axes(static_dims(*values))
    for axis, each in enumerate(access.ranges):
        whole = Dim(access.whole.id, axis)
        part = Dim(access.part.id, each.part_axis) if each.part_axis is not None else None
        part = part if part in found.sizes else None
        if part and not isinstance(each.size, int):
            found.fix([part])
        if whole in found.sizes and not _constrain_range(found, each, whole, part, indices):
            found.fix([whole])


def _constrain_range(
    found: Dimensions, each: Range, whole: Dim, part: Dim | None, indices: Indices
) -> bool:
    size = 1 if each.size in indices.free and not part else indices.constant(each.size)
    if size is None or indices.constant(each.stride) != 1:
        return False
    # An offset in an attribute is moved towards the start, and a caller can pass zero.
    is_movable = isinstance(each.offset, int) or each.offset in indices.free
    offset = 0 if is_movable else indices.constant(each.offset)
    if offset is None:
        return size == 1 and _relate_to_loop(found, each.offset, whole, indices)
    if not part:
        found.relate(AtLeast(whole, offset + size))
    elif found.sizes[part] == found.sizes[whole]:
        found.tie([part, whole])
    else:
        found.relate(Within(part, whole, offset))
    return True


def _relate_to_loop(found: Dimensions, counter: int | Value, whole: Dim, indices: Indices) -> bool:
    """Lets a loop from zero lose trips together with the axis that it indexes."""
    if isinstance(counter, int) or not (loop := indices.owners.get(counter)):
        return False
    holder = loop.operands[1] if loop.name == "scf.for" else counter
    users = indices.users[holder] if loop.name == "scf.for" else ()
    lower, upper = (_bounds(loop, end, indices).get(counter) for end in ("lower", "upper"))
    if lower != 0 or not upper or upper < 0 or not all(_is_bound(holder, op) for op in users):
        return False
    found.sizes[Dim(holder.id, _BOUND)] = upper
    found.relate(Within(Dim(holder.id, _BOUND), whole))
    return True


def _bounds(loop: Op, end: str, indices: Indices) -> dict[Value, int | None]:
    """The bound of each of a loop's counters at this end, where it is constant."""
    if loop.name == "scf.for":
        bounds = [indices.constant(loop.operands[end == "upper"])]
    elif constant := re.search(r"-> \((\d+)\)>$", loop.get(f"{end}BoundMap") or ""):
        bounds = [int(constant[1])]
    else:
        bounds = [*(integers(loop.get(f"static{end.title()}Bound")) or ())]
    return dict(zip(loop.arguments, bounds, strict=False))


def _is_bound(value: Value, user: Op) -> bool:
    """Whether the op uses the value as its upper bound, and as nothing else."""
    return user.name == "scf.for" and user.operands[1] == value and user.operands.count(value) == 1


def with_loop_bounds(root: Op, sizes: Sizes) -> Op:
    """`root` with the upper bounds that its loops have in `sizes`."""
    bounds = {dim.value_id: sizes[dim] for dim in sizes.old if dim.axis == _BOUND}

    def changes(op: Op) -> dict[str, str]:
        holders = op.arguments if op.blocks else op.results
        if not any(value.id in bounds for value in holders):
            return {}
        old = op.integers("staticUpperBound") or [0]
        new = [bounds.get(value.id, size) for value, size in zip(holders, old, strict=False)]
        return {
            "value": f"{new[0]} : {holders[0].type}",
            "upperBoundMap": f"affine_map<() -> ({new[0]})>",
            "staticUpperBound": with_integers("array<i64>", new),
        }

    return root.with_settings(changes) if bounds else root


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
        leaves = op.references and _LAUNCHES.search(op.name) and op.callee not in defined
        if values and not op.is_terminator and (leaves or _relies_on_shapes(op, values, indices)):
            yield from values
        if op.symbol in root.references and op.regions and not op.is_function:
            yield from _interface(op)
    for value in root.defined():
        if (shape := shape_of(value.type)) and any(map(_NUMBERS_IN_ENCODING.match, shape.extras)):
            yield value


def _relies_on_shapes(op: Op, values: list[Value], indices: Indices) -> bool:
    if any("mma" in text for key, text in op.settings.items() if key.endswith(("config", "info"))):
        return True  # The tiles of a matrix intrinsic must divide the sizes.
    if any("nested_layout" in text for text in op.settings.values()):
        return True
    if op.regions or access_of(op) or _ALLOCATES.fullmatch(op.name):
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
        if op.is_function:
            yield from op.arguments
            yield from (value for block in op.blocks for value in block.ops[-1].operands)
        elif op.name.endswith(".subspan"):
            yield from op.results
