"""Keeps what an op accesses inside its tensor or memref, which no verifier checks."""

from reducers.mlir.accesses import Access, Range, same_shapes
from reducers.mlir.attributes import indexing_maps, integers, with_integers
from reducers.mlir.indices import Indices
from reducers.mlir.ir import Op, Value
from reducers.mlir.shapes.dimensions import Dimensions, static_dims
from reducers.mlir.shapes.relations import AtLeast, Dim, Sizes, Within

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
    holder, (lower, upper) = counter, _bounds(loop, indices).get(counter, (None, None))
    if loop.name == "scf.for":
        holder = loop.operands[1]
        if not all(_is_only_upper_bound(holder, user) for user in indices.users[holder]):
            return False
    if lower != 0 or not upper or upper < 0:
        return False
    found.sizes[Dim(holder.id, _BOUND)] = upper
    found.relate(Within(Dim(holder.id, _BOUND), whole))
    return True


def _bounds(loop: Op, indices: Indices) -> dict[Value, tuple[int | None, int | None]]:
    """The lower and the upper bound of each of a loop's counters, where they are constant."""
    if loop.name == "scf.for":
        lower, upper = ([indices.constant(value)] for value in loop.operands[:2])
    elif loop.name == "affine.for":
        lower, upper = ([_constant_map(loop.get(f"{end}BoundMap"))] for end in ("lower", "upper"))
    else:
        lower, upper = (
            [*(integers(loop.get(f"static{end}Bound")) or ())] for end in ("Lower", "Upper")
        )
    return dict(zip(loop.blocks[0].arguments, zip(lower, upper, strict=True), strict=False))


def _is_only_upper_bound(value: Value, user: Op) -> bool:
    return user.name == "scf.for" and user.operands[1] == value and user.operands.count(value) == 1


def _constant_map(attribute: str | None) -> int | None:
    match indexing_maps(attribute):
        case [[result]] if result.isdigit():
            return int(result)
    return None


def with_loop_bounds(root: Op, sizes: Sizes) -> Op:
    """`root` with the upper bounds that its loops have in `sizes`."""
    bounds = {dim.value_id: sizes[dim] for dim in sizes.old if dim.axis == _BOUND}

    def update(op: Op) -> list[Op] | None:
        holders = op.blocks[0].arguments if op.blocks else op.results
        if not any(value.id in bounds for value in holders):
            return None
        first = bounds.get(holders[0].id)
        changes = {
            "value": f"{first} : {holders[0].type}",
            "upperBoundMap": f"affine_map<() -> ({first})>",
        }
        if old := integers(op.get("staticUpperBound")):
            new = [bounds.get(value.id, n) for value, n in zip(holders, old, strict=False)]
            changes["staticUpperBound"] = with_integers("array<i64>", new)
        return [op.rewriting(update).changing(changes)]

    return root.rewriting(update) if bounds else root
