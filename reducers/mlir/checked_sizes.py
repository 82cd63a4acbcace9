"""Shrinks a program's inputs, and has its framework work out the shapes that follow from them."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from reducers.mlir.attributes import integers, with_integers
from reducers.mlir.functions import arguments, straight_entry_points, working_ops
from reducers.mlir.ir import Module, Op, Value
from reducers.mlir.shapes.inference import lists_its_elements
from reducers.mlir.shapes.reshaping import Dims, cropped, reshaped
from reducers.mlir.types import dims_of
from reducers.model import Pass, one_by_one

ShapesOf = Callable[[Module], Mapping[int, Sequence[int]] | None]
"""The true shape of each computed value by its id, whatever its type says. None if it has none."""

_MOST_OPS = 16
_TRIAL_SIZES = (1, 2, 4, 16)
_INTEGER = re.compile(r"(\d+) : s?i64")


class InputShrink(NamedTuple):
    """These axes of inputs go from one size to another."""

    axes: Sequence[tuple[Value, int]]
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

    return Pass("checked-sizes", _sites, apply, one_by_one)


def _sites(module: Module) -> list[InputShrink]:
    """All axes of one size together, then the same axis of all inputs, then each by itself."""
    entries = straight_entry_points(module)
    if len(entries) != 1 or len(working_ops(entries[0].blocks[0])) > _MOST_OPS:
        return []
    constants = (op for op in entries[0].children() if not op.operands and not op.regions)
    splats = (op for op in constants if not lists_its_elements(op) and not _is_setting(op))
    inputs = [*arguments(entries[0]), *(value for op in splats for value in op.results)]
    by_size: dict[int, list[tuple[Value, int]]] = {}
    for value in inputs:
        for axis, size in enumerate(dims_of(value.type)):
            if size and size > 1:
                by_size.setdefault(size, []).append((value, axis))
    found = []
    for size, axes in sorted(by_size.items(), reverse=True):
        alike = (tuple(each for each in axes if each[1] == axis) for _, axis in axes)
        for group in dict.fromkeys([tuple(axes), *alike, *((each,) for each in axes)]):
            half = (size + 1) // 2
            for new in (n for n in sorted({*_TRIAL_SIZES, half}) if n <= half):
                found += [
                    InputShrink(group, size, new),
                    InputShrink(group, size, new, in_settings=True),
                ]
            found += [InputShrink(group, size, half, from_end=True)] if module.data else []
    return found


def _is_setting(op: Op) -> bool:
    return any(integers(text) for key, text in op.settings.items() if key.endswith("value"))


def _with_smaller_inputs(module: Module, shrink: InputShrink) -> Module | None:
    new_dims = {
        value: tuple(
            shrink.new if (value, axis) in shrink.axes else size
            for axis, size in enumerate(dims_of(value.type))
        )
        for value, _ in shrink.axes
    }
    smaller = cropped(reshaped(module, new_dims), new_dims, from_end=shrink.from_end)
    if not shrink.in_settings:
        return smaller
    changed = {op: [new] for op in smaller.root.walk() if (new := _following(op, shrink))}
    return smaller.with_root(smaller.root.replacing(changed)) if changed else None


def _following(op: Op, shrink: InputShrink) -> Op | None:
    """The op with the new size in the settings that repeat the old one, if it has any."""
    changes = {}
    for key, text in op.settings.items() if not op.regions else ():
        if shrink.old in (numbers := integers(text) or ()):
            changes[key] = with_integers(
                text, [shrink.new if n == shrink.old else n for n in numbers]
            )
        elif (number := _INTEGER.fullmatch(text)) and int(number[1]) == shrink.old:
            changes[key] = f"{shrink.new}{text[number.end(1) :]}"
    return op.changing(changes) if changes else None


def _as_dynamic_as(value: Value, shape: Sequence[int]) -> Dims:
    old = dims_of(value.type)
    dynamic = {axis for axis, size in enumerate(old) if size is None and len(old) == len(shape)}
    return tuple(None if axis in dynamic else size for axis, size in enumerate(shape))
