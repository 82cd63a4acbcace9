"""Shrinks dimensions: all at once, then each group of tied ones.

Failing is not monotone in size, so a few fixed sizes are tried, the smallest first. Where a
framework can work out a program's shapes, only its inputs are shrunk, and the rest follows.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import starmap
from typing import NamedTuple

from reducers.mlir.attributes import integers, splat, with_integers
from reducers.mlir.functions import straight_entry_points, working_ops
from reducers.mlir.ir import Module, Op, Value
from reducers.mlir.shapes.bounds import with_loop_bounds
from reducers.mlir.shapes.dimensions import Dim, Dimensions, Sizes, sizes_by_dim
from reducers.mlir.shapes.inference import infer, lists_its_elements
from reducers.mlir.shapes.reshaping import Dims, cropped, refit_sizes, reshaped
from reducers.mlir.types import dims_of, shape_of
from reducers.model import Pass, first_that_works, one_by_one

_TRIAL_SIZES = (1, 2, 4, 16, 64)
NewSizes = Mapping[int | None, int]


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


def _smaller_sizes(size: int) -> list[int]:
    """The sizes to try in place of one, up to its half."""
    half = (size + 1) // 2
    return [*(each for each in _TRIAL_SIZES if each < half), half]


def _each_group(module: Module) -> list[Shrink]:
    dimensions, found = infer(module), []
    for dim in dimensions.shrinkable():
        trials = _smaller_sizes(dimensions.sizes[dim])
        found += [Shrink(dimensions, {dim: size}) for size in trials]
        found += [Shrink(dimensions, {dim: trials[-1]}, from_end=True)] if module.data else []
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


def resized(module: Module, replacements: NewSizes, computed: NewSizes | None = None) -> Module:
    """The module with these sizes replaced wherever they stand, whatever the ops make of that.

    With `computed`, the results of ops take those replacements instead.
    """

    def refit(before: Op, op: Op) -> Op:
        if None in replacements and op.name.endswith((".empty", ".alloc", ".alloca", ".generate")):
            return op.without_operands(range(len(op.operands)))
        if (op.get("value") or "").startswith("dense<>") and (s := shape_of(op.results[0].type)):
            return op.changing({"value": splat(s)})
        return refit_sizes(before, op)

    chosen = dict.fromkeys(module.root.defined(), replacements)
    chosen |= dict.fromkeys(module.root.producers(), computed or replacements)
    dims = {v: tuple(new.get(size, size) for size in dims_of(v.type)) for v, new in chosen.items()}
    return reshaped(module, dims, refit)


def _beside_empty(module: Module) -> list[int]:
    """The rules keep accesses in bounds, and a program on empty tensors makes none."""
    shapes = [dims for value in module.root.defined() if (dims := dims_of(value.type))]
    ops = (op for op in module.root.walk() if not op.is_terminator)
    given = ({size for value in op.operands for size in dims_of(value.type)} for op in ops)
    is_idle = all(0 in sizes for sizes in given if sizes)
    sizes = {size for dims in shapes for size in dims if size and size > 1}
    return sorted(sizes) if is_idle and any(0 in dims for dims in shapes) else []


def _make_one(module: Module, sizes: Sequence[int]) -> Module:
    return resized(module, dict.fromkeys(sizes, 1))


SIZES_BESIDE_EMPTY = Pass("sizes-beside-empty", _beside_empty, _make_one)
ALL_SIZES = Pass("all-sizes", _all_together, _shrink, first_that_works)
SIZES = Pass("sizes", _each_group, _shrink, one_by_one)


ShapesOf = Callable[[Module], Mapping[int, Sequence[int]] | None]
"""The true shape of each computed value by its id, whatever its type says. None if it has none."""

_MOST_OPS = 16


class InputShrink(NamedTuple):
    """These axes of inputs go from one size to another."""

    axes: Sequence[Dim]
    old: int
    new: int
    in_settings: bool = False
    """Whether each integer constant and attribute that repeats the size changes too."""
    from_end: bool = False


def checked_sizes(shapes_of: ShapesOf) -> Pass[Module, InputShrink]:
    """A pass that shrinks inputs, and takes the shapes of all other values from `shapes_of`."""

    def apply(module: Module, sites: Sequence[InputShrink]) -> Module | None:
        smaller = _with_smaller_inputs(module, sites[0])
        if not smaller or (shapes := shapes_of(smaller)) is None:
            return None
        computed = (value for value in smaller.root.defined() if value.id in shapes)
        new_dims = {value: _as_dynamic_as(value, shapes[value.id]) for value in computed}
        if any(0 in dims and 0 not in dims_of(value.type) for value, dims in new_dims.items()):
            return None  # An empty tensor is another case.
        return cropped(reshaped(smaller, new_dims), new_dims, from_end=sites[0].from_end)

    return Pass("checked-sizes", _input_shrinks, apply, one_by_one)


def _input_shrinks(module: Module) -> list[InputShrink]:
    """All axes of one size together, then the same axis of all inputs, then each by itself."""
    entries = straight_entry_points(module)
    if len(entries) != 1 or len(working_ops(entries[0].blocks[0])) > _MOST_OPS:
        return []
    constants = (op for op in entries[0].children() if not op.operands and not op.regions)
    splats = (op for op in constants if not lists_its_elements(op) and not _is_setting(op))
    inputs = [*entries[0].arguments, *(value for op in splats for value in op.results)]
    sizes, found = sizes_by_dim(inputs), []
    for size in sorted({size for size in sizes.values() if size and size > 1}, reverse=True):
        dims = tuple(dim for dim in sizes if sizes[dim] == size)
        alike = (tuple(each for each in dims if each.axis == dim.axis) for dim in dims)
        for group in dict.fromkeys([dims, *alike, *((dim,) for dim in dims)]):
            trials = _smaller_sizes(size)
            found += [InputShrink(group, size, new, too) for new in trials for too in (False, True)]
            found += [InputShrink(group, size, trials[-1], from_end=True)] if module.data else []
    return found


def _is_setting(op: Op) -> bool:
    return any(integers(text) for key, text in op.settings.items() if key.endswith("value"))


def _with_smaller_inputs(module: Module, shrink: InputShrink) -> Module | None:
    def size(dim: Dim, old: int | None) -> int | None:
        return shrink.new if dim in shrink.axes else old

    def following(text: str) -> str:
        if shrink.old in (numbers := integers(text) or ()):
            return with_integers(text, [shrink.new if n == shrink.old else n for n in numbers])
        return re.sub(rf"^{shrink.old}(?= : s?i64$)", str(shrink.new), text)

    def changes(op: Op) -> dict[str, str]:
        return {} if op.regions else {key: following(text) for key, text in op.settings.items()}

    new_dims = {v: tuple(starmap(size, sizes_by_dim([v]).items())) for v in module.root.defined()}
    smaller = cropped(reshaped(module, new_dims), new_dims, from_end=shrink.from_end)
    if not shrink.in_settings:
        return smaller
    changed = smaller.with_root(smaller.root.with_settings(changes))
    return None if changed.text == smaller.text else changed


def _as_dynamic_as(value: Value, shape: Sequence[int]) -> Dims:
    old = dims_of(value.type)
    dynamic = {axis for axis, size in enumerate(old) if size is None and len(old) == len(shape)}
    return tuple(None if axis in dynamic else size for axis, size in enumerate(shape))
