"""Drops axes of size one, and renumbers the attributes that count axes."""

import re
from collections.abc import Sequence
from dataclasses import replace

from reducers.brackets import split_list
from reducers.mlir.attributes import indexing_maps, integers, with_integers
from reducers.mlir.ir import Op, Value
from reducers.mlir.module import Module
from reducers.mlir.shapes.reshaping import Changes, reshaped
from reducers.mlir.types import dims_of
from reducers.model import Pass
from reducers.search import one_by_one

Axes = dict[Value, list[int]]
_ONE_PER_AXIS = re.compile(
    r"static_(offsets|sizes|strides|low|high)|(start|limit)_indices|strides|slice_sizes"
    r"|window_(dimensions|strides|dilations)|base_dilations|edge_padding_.*|interior_padding"
)
_NAMES_AXES = re.compile(r"dimensions?|axis|dim|iota_dimension|permutation|perms")
_DOT_AXES = re.compile(r"(lhs|rhs)(_\w+ = )(\[[\d, ]*\])")
# These are tied to a rank by their name or by attributes that are not rewritten here.
_FIXED_RANK = re.compile(
    r"conv(?!ert)|pool|linalg\.(batch_)?mat|gather|scatter|linalg\.index|_shape"
)


def _sites(module: Module) -> list[Axes]:
    ops = list(module.root.walk())
    if any(_FIXED_RANK.search(op.name) or _has_unverified_axes(op) for op in ops):
        return []
    shapes = {value: dims for value in module.root.defined() if (dims := dims_of(value.type))}
    sites = [{v: [axis for axis, n in enumerate(dims) if n == 1] for v, dims in shapes.items()}]
    highest = max(map(len, shapes.values()), default=0)
    for axis in range(highest):
        unit = {value: dims for value, dims in shapes.items() if dims[axis : axis + 1] == (1,)}
        sites.append({value: [axis] for value in unit})
        sites.append({value: [axis] for value, dims in unit.items() if len(dims) == highest})
    return sites


def _has_unverified_axes(op: Op) -> bool:
    shapes = {dims_of(value.type) for value in (*op.operands, *op.results)}
    return op.dialect == "torch" and (len(shapes) > 1 or len(op.settings) > 1 or "mm" in op.name)


def _renumbered(axes: Sequence[int], dropped: Sequence[int]) -> list[int]:
    return [axis - sum(gone < axis for gone in dropped) for axis in axes if axis not in dropped]


def _renumbered_dot(attribute: str, dropped: dict[str, list[int]]) -> str:
    def renumber(match: re.Match[str]) -> str:
        side, name, axes = match.groups()
        return f"{side}{name}{_renumbered(integers(axes) or [], dropped[side])}"

    return _DOT_AXES.sub(renumber, attribute)


def _loops(op: Op, dropped: Axes) -> Changes:
    maps = indexing_maps(op.get("indexing_maps"))
    pairs = list(zip(op.operands, maps, strict=False))
    gone = {
        results[axis]
        for value, results in pairs
        for axis in dropped.get(value, ())
        if axis < len(results)
    }
    iterators = split_list(op.settings["iterator_types"][1:-1])
    kept = [index for index in range(len(iterators)) if f"d{index}" not in gone]
    names = {f"d{old}": f"d{new}" for new, old in enumerate(kept)}
    written = []
    for value, results in pairs:
        left = ", ".join(r for axis, r in enumerate(results) if axis not in dropped.get(value, ()))
        left = re.sub(r"d\d+", lambda name: names.get(name[0], "0"), left)
        written.append(f"affine_map<({', '.join(names.values())}) -> ({left})>")
    return {
        "indexing_maps": f"[{', '.join(written)}]",
        "iterator_types": f"[{', '.join(iterators[index] for index in kept)}]",
    }


def _axis_settings(op: Op, dropped: Axes) -> Changes:
    if op.get("indexing_maps") and op.get("iterator_types"):
        return _loops(op, dropped)
    lost = [dropped.get(value, []) for value in (*op.operands, *op.results)] or [[]]
    changes = {}
    for key, attribute in op.settings.items():
        numbers = integers(attribute)
        if numbers is not None and (_ONE_PER_AXIS.fullmatch(key) or key == "broadcast_dimensions"):
            numbers = [number for axis, number in enumerate(numbers) if axis not in lost[0]]
            if key == "broadcast_dimensions":
                numbers = _renumbered(numbers, lost[-1])
            changes[key] = with_integers(attribute, numbers)
        elif numbers is not None and _NAMES_AXES.fullmatch(key):
            changes[key] = with_integers(attribute, _renumbered(numbers, lost[0]))
        elif _NAMES_AXES.fullmatch(key) and (axis := re.match(r"\d+", attribute)):
            left = _renumbered([int(axis[0])], lost[0]) or [0]
            changes[key] = f"{left[0]}{attribute[axis.end() :]}"
        elif key == "dot_dimension_numbers":
            changes[key] = _renumbered_dot(attribute, {"lhs": lost[0], "rhs": lost[1]})
    return changes


def _loses_all_its_axes(op: Op, dropped: Axes) -> bool:
    """A reverse or a reduction over no axis is another program."""
    axes = integers(op.get("dimensions"))
    return bool(axes and op.operands) and set(axes or ()) <= set(dropped.get(op.operands[0], ()))


def _drop(module: Module, sites: Sequence[Axes]) -> Module | None:
    dropped = sites[0]
    if any(_loses_all_its_axes(op, dropped) for op in module.root.walk()):
        return None
    new_dims = {
        value: tuple(dim for axis, dim in enumerate(dims_of(value.type)) if axis not in axes)
        for value, axes in dropped.items()
    }
    data = {
        value.id: module.data[value.id].squeeze(tuple(axes))
        for value, axes in dropped.items()
        if value.id in module.data
    }
    smaller = reshaped(module, new_dims, lambda old, _new: _axis_settings(old, dropped))
    return replace(smaller, data={**module.data, **data})


RANKS = Pass("ranks", _sites, _drop, one_by_one)
