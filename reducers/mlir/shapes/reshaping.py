"""Gives values new dimensions, and brings the attributes that repeat them in line."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace

from reducers.mlir import attributes
from reducers.mlir.functions import with_current_types
from reducers.mlir.indices import Access, access_of
from reducers.mlir.ir import Module, Op, Value
from reducers.mlir.types import dims_of, shape_of

Dims = tuple[int | None, ...]
Changes = Mapping[str, str | None]
Refit = Callable[[Op, Op], Op]
"""Given an op before and after its values changed, the latter with all else about it in line."""

_OF_SIZES = re.compile(r"(slice_)?sizes?|(new|static_output)_shape|window_dimensions|fft_length")


def reshaped(module: Module, new_dims: Mapping[Value, Dims], refit: Refit | None = None) -> Module:
    """`module` with new dimensions for these values, and the ops that `refit` gives."""
    retyped = {
        value: Value(value.id, str(shape.with_dims(dims)))
        for value, dims in new_dims.items()
        if (shape := shape_of(value.type)) and shape.dims != dims
    }
    root = module.root.mapping_values(lambda value: retyped.get(value, value))
    old = dict(zip(root.walk(), module.root.walk(), strict=True))
    shape_operands = _shape_operands(old)

    def update(op: Op) -> list[Op] | None:
        if op is old[op] and op not in shape_operands:
            return None
        changes = {**_constant(op), **shape_operands.get(op, {})}
        new = op.rewriting(update)
        return [(refit(old[op], new) if refit else new).changing(changes)]

    return module.with_root(with_current_types(root.rewriting(update)))


def _constant(op: Op) -> Changes:
    changes, holder = {}, next(iter(op.results or op.operands), None)
    for key, attribute in op.settings.items():
        constant = attributes.elements(attribute) if key.endswith(("value", "values")) else None
        if constant and holder and attributes.fits_any_shape(constant[0]) and shape_of(holder.type):
            shape = constant[1].with_dims(dims_of(holder.type))
            changes[key] = f"{attribute.partition('> : ')[0]}> : {shape}"
    return changes


def _shape_operands(old: Mapping[Op, Op]) -> dict[Op, Changes]:
    """TOSA's reshape takes its result's shape from a constant."""
    producer = {value: op for op in old for value in op.results}
    found: dict[Op, Changes] = {}
    for op, before in old.items():
        for maker in filter(None, map(producer.get, op.operands if op.results else ())):
            listed = maker.get("values")
            if listed and attributes.integers(listed) == list(dims_of(before.results[0].type)):
                dims = [dim or 0 for dim in dims_of(op.results[0].type)]
                found[maker] = {"values": attributes.with_integers(listed, dims)}
    return found


def refit_sizes(old: Op, new: Op) -> Op:
    """`new`, with the settings that repeat its sizes following the dimensions that shrank."""
    if old.get("static_offsets") and (access := access_of(old)):
        return _refit_slice(new, access)
    if layouts := attributes.convolution_layouts(old.get("dimension_numbers")):
        image, kernel = (dims_of(value.type) for value in new.operands[:2])
        total, each = image[layouts[0].index("f")], kernel[layouts[1].index("i")]
        if total and each:
            new = new.changing({"feature_group_count": f"{total // each} : i64"})
    pairs = zip((*old.results, *old.operands), (*new.results, *new.operands), strict=True)
    shapes = [(dims_of(before.type), dims_of(after.type)) for before, after in pairs]
    keys = (key for key in old.settings if _OF_SIZES.fullmatch(key) and old.integers(key))
    followed = {key: _follow(old.integers(key), shapes) for key in keys}
    return new.with_integers(followed | _slice_bounds(new))


def _refit_slice(op: Op, old: Access) -> Op:
    """Gives a slice the sizes of its part, and moves it towards the start until it fits."""
    dims = {value.id: dims_of(value.type) for value in (*op.operands, *op.results)}
    offsets, sizes = op.integers("static_offsets"), op.integers("static_sizes")
    for axis, (each, available) in enumerate(zip(old.ranges, dims[old.whole.id], strict=True)):
        if each.part_axis is not None and isinstance(each.size, int):
            sizes[axis] = dims[old.part.id][each.part_axis] or each.size
        if available != dims_of(old.whole.type)[axis] and available and offsets[axis] > 0:
            offsets[axis] = min(offsets[axis], available - max(sizes[axis], 1))
    return op.with_integers({"static_offsets": offsets, "static_sizes": sizes})


def _slice_bounds(op: Op) -> dict[str, list[int]]:
    """Moves a slice of StableHLO's or of a vector towards the start until it fits."""
    offsets = op.integers("start_indices") or op.integers("offsets")
    if not (op.operands and op.results and offsets) or "insert" in op.name:
        return {}
    whole, part = dims_of(op.operands[0].type), dims_of(op.results[0].type)
    strides = op.integers("strides") or [1] * len(offsets)
    starts, limits = [], []
    for offset, available, size, stride in zip(offsets, whole, part, strides, strict=False):
        span = ((size or 1) - 1) * stride + 1
        start = offset if available is None else min(offset, max(available - span, 0))
        starts.append(start)
        limits.append(start + span if size else start)
    return {"offsets": starts, "start_indices": starts, "limit_indices": limits}


def _follow(numbers: list[int], shapes: list[tuple[Dims, Dims]]) -> list[int]:
    """`numbers` with each size replaced as it was in the shape that resembles them most."""

    def resemblance(pair: tuple[Dims, Dims]) -> int:
        return sum(number == dim for number, dim in zip(numbers, pair[0], strict=True))

    same_rank = [pair for pair in shapes if len(pair[0]) == len(pair[1]) == len(numbers)]
    if not same_rank:
        renamed = {a: b for pair in reversed(shapes) for a, b in zip(*pair, strict=True)}
        return [renamed.get(number) or number for number in numbers]
    before, after = max(same_rank, key=resemblance)
    return [b if b and n == a else n for n, a, b in zip(numbers, before, after, strict=True)]


def cropped(module: Module, new_dims: Mapping[Value, Dims], *, from_end: bool) -> Module:
    """`module` with its recorded data cut down to the new dimensions."""
    data = dict(module.data)
    for value, dims in new_dims.items():
        if value.id in data and data[value.id].ndim == len(dims) > 0:
            ranges = (slice(-dim, None) if from_end and dim else slice(dim) for dim in dims)
            data[value.id] = data[value.id][tuple(ranges)]
    return replace(module, data=data)
