"""Gives values new dimensions, and brings the attributes that repeat them in line."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from reducers.mlir.attributes import elements, integers, is_splat, with_integers
from reducers.mlir.functions import with_current_types
from reducers.mlir.ir import Op, Value
from reducers.mlir.module import Module
from reducers.mlir.types import dims_of, shaped

Dims = tuple[int | None, ...]
Changes = Mapping[str, str | None]
Refit = Callable[[Op, Op], Changes]
"""Given an op before and after its values changed, the settings that must change too."""

_SHAPE_SETTINGS = (
    "static_sizes",
    "static_output_shape",
    "new_shape",
    "size",
    "slice_sizes",
    "window_dimensions",
    "fft_length",
)


def reshaped(module: Module, new_dims: Mapping[Value, Dims], refit: Refit) -> Module:
    """`module` with new dimensions for these values, and the settings that `refit` gives."""
    retyped = {
        value: Value(value.id, str(shape.with_dims(dims)))
        for value, dims in new_dims.items()
        if (shape := shaped(value.type)) and shape.dims != dims
    }
    root = module.root.mapping_values(lambda value: retyped.get(value, value))
    old = dict(zip(root.walk(), module.root.walk(), strict=True))
    shape_operands = _shape_operands(old)

    def update(op: Op) -> list[Op] | None:
        if op is old[op] and op not in shape_operands:
            return None
        changes = {**_constant(op), **refit(old[op], op), **shape_operands.get(op, {})}
        return [op.rewriting(update).changing(changes)]

    return module.with_root(with_current_types(root.rewriting(update)))


def _constant(op: Op) -> Changes:
    changes = {}
    for key, attribute in op.settings.items():
        constant = elements(attribute) if key.endswith("value") and op.results else None
        if constant and is_splat(constant[0]) and shaped(op.results[0].type):
            shape = constant[1].with_dims(dims_of(op.results[0].type))
            changes[key] = f"dense<{constant[0]}> : {shape}"
    return changes


def _shape_operands(old: Mapping[Op, Op]) -> dict[Op, Changes]:
    """TOSA's reshape takes its result's shape from a constant."""
    producer = {value: op for op in old for value in op.results}
    found: dict[Op, Changes] = {}
    for op, before in old.items():
        for maker in filter(None, map(producer.get, op.operands if op.results else ())):
            listed = maker.get("values")
            if listed and integers(listed) == list(dims_of(before.results[0].type)):
                dims = [dim or 0 for dim in dims_of(op.results[0].type)]
                found[maker] = {"values": with_integers(listed, dims)}
    return found


def refit_sizes(old: Op, new: Op) -> Changes:
    """The settings that repeat an op's sizes, changed to follow the dimensions that shrank."""
    shapes = [
        (dims_of(before.type), dims_of(after.type))
        for before, after in zip(
            (*old.results, *old.operands), (*new.results, *new.operands), strict=True
        )
    ]
    lists = {key: found for key, value in old.settings.items() if (found := integers(value))}
    changed = {
        key: _follow(numbers, shapes) for key, numbers in lists.items() if key in _SHAPE_SETTINGS
    }
    changed |= _slice_bounds(new, lists, changed.get("static_sizes"))
    return {key: with_integers(old.settings[key], changed[key]) for key in changed.keys() & lists}


def _slice_bounds(
    op: Op, lists: Mapping[str, list[int]], sizes: list[int] | None
) -> dict[str, list[int]]:
    """Moves a slice towards the start until it fits, in tensor's terms and in StableHLO's."""
    offsets = lists.get("static_offsets", lists.get("start_indices"))
    if not (op.operands and offsets):
        return {}
    whole = dims_of(op.operands[1 if "insert" in op.name else 0].type)
    part = sizes or dims_of(op.results[0].type if op.results else "")
    strides = lists.get("static_strides", lists.get("strides", [1] * len(offsets)))
    starts, limits = [], []
    for offset, available, size, stride in zip(offsets, whole, part, strides, strict=False):
        span = ((size or 1) - 1) * stride + 1
        # MLIR marks a dynamic size with a negative number.
        start = offset if available is None or span < 1 else min(offset, max(available - span, 0))
        starts.append(start)
        limits.append(start + span if size else start)
    return {"static_offsets": starts, "start_indices": starts, "limit_indices": limits}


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
