"""Shrinks dimensions: all at once, then each group of tied ones.

Failing is not monotone in size, so a few fixed sizes are tried, the smallest first.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from reducers.mlir.attributes import splat
from reducers.mlir.ir import Module, Op, Value
from reducers.mlir.shapes.bounds import with_loop_bounds
from reducers.mlir.shapes.dimensions import Dim, Dimensions, Sizes
from reducers.mlir.shapes.inference import infer
from reducers.mlir.shapes.reshaping import Dims, cropped, refit_sizes, reshaped
from reducers.mlir.types import dims_of, shape_of
from reducers.model import Pass, first_that_works, one_by_one

_TRIAL_SIZES = (1, 2, 4, 16, 64)


class Shrink(NamedTuple):
    """A request for smaller sizes of some dimensions."""

    dimensions: Dimensions
    wanted: Mapping[Dim, int]
    from_end: bool = False
    """Which part of the recorded data stays."""


def _all_together(module: Module) -> list[Shrink]:
    dimensions = infer(module)
    groups = dimensions.shrinkable()
    return [
        Shrink(dimensions, {dim: size for dim in groups if dimensions.sizes[dim] > size})
        for size in _TRIAL_SIZES
    ]


def _each_group(module: Module) -> list[Shrink]:
    dimensions, found = infer(module), []
    for dim in dimensions.shrinkable():
        half = (dimensions.sizes[dim] + 1) // 2
        found += [Shrink(dimensions, {dim: n}) for n in sorted({*_TRIAL_SIZES, half}) if n <= half]
        if module.data:
            found.append(Shrink(dimensions, {dim: half}, from_end=True))
    return found


def _resized(value: Value, sizes: Sizes) -> Dims:
    dims = enumerate(dims_of(value.type))
    return tuple(size and sizes[Dim(value.id, axis)] for axis, size in dims)


def _shrink(module: Module, sites: Sequence[Shrink]) -> Module | None:
    dimensions, wanted, from_end = sites[0]
    if not (sizes := dimensions.solve(wanted)):
        return None
    new_dims = {value: _resized(value, sizes) for value in module.root.defined()}
    module = module.with_root(with_loop_bounds(module.root, sizes))
    return cropped(reshaped(module, new_dims, refit_sizes), new_dims, from_end=from_end)


def all_sizes(module: Module) -> set[int | None]:
    """The sizes of all dimensions, with None for a dynamic one."""
    return {size for value in module.root.defined() for size in dims_of(value.type)}


def resized(module: Module, replacements: Mapping[int | None, int]) -> Module:
    """The module with these sizes replaced wherever they stand, whatever the ops make of that."""

    def refit(before: Op, op: Op) -> Op:
        if None in replacements and op.name.endswith((".empty", ".alloc", ".alloca", ".generate")):
            return op.without_operands(range(len(op.operands)))
        if (op.get("value") or "").startswith("dense<>") and (s := shape_of(op.results[0].type)):
            return op.changing({"value": splat(s)})
        return refit_sizes(before, op)

    values = module.root.defined()
    dims = {v: tuple(replacements.get(size, size) for size in dims_of(v.type)) for v in values}
    return reshaped(module, dims, refit)


def _beside_empty(module: Module) -> list[int]:
    """The rules keep accesses in bounds, and a program on empty tensors makes none."""
    shapes = [dims for value in module.root.defined() if (dims := dims_of(value.type))]
    is_idle = all(
        any(0 in dims_of(value.type) for value in op.operands)
        for op in module.root.walk()
        if not op.is_terminator and any(dims_of(value.type) for value in op.operands)
    )
    sizes = {size for dims in shapes for size in dims if size and size > 1}
    return sorted(sizes) if is_idle and any(0 in dims for dims in shapes) else []


def _make_one(module: Module, sizes: Sequence[int]) -> Module:
    return resized(module, dict.fromkeys(sizes, 1))


SIZES_BESIDE_EMPTY = Pass("sizes-beside-empty", _beside_empty, _make_one)
ALL_SIZES = Pass("all-sizes", _all_together, _shrink, first_that_works)
SIZES = Pass("sizes", _each_group, _shrink, one_by_one)
