"""Rewrites an op whose values have lost axes: its indices, its maps, and the axes that it names."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from reducers.mlir.accesses import SLICE_LISTS, Access, access_of
from reducers.mlir.attributes import (
    affine_map,
    indexing_maps,
    integers,
    reassociation,
    with_integers,
    without_entries,
)
from reducers.mlir.ir import Op, Value
from reducers.mlir.operands import without_operands, without_positions
from reducers.mlir.types import dims_of

Dropped = Mapping[Value, Sequence[int]]
"""The axes that each value loses."""

_ONE_PER_AXIS = re.compile(
    r"static_(low|high)|(start|limit)_indices|strides|offsets|sizes|slice_sizes"
    r"|window_(dimensions|strides|dilations)|base_dilations|edge_padding_.*|interior_padding"
)
_ONE_PER_RESULT_AXIS = ("new_shape", "static_output_shape")
_NAMES_AXES = re.compile(r"dimensions?|axis|dim|iota_dimension|permutation|perms|reduction_dims")
TILING = re.compile(r"lowering_config|compilation_info")
"""The settings whose lists have an entry for each loop."""
_NOT_PER_LOOP = ("promote_operands = ", "workgroup_size = ")
_FLAT_LIST = re.compile(r"(\w+ = )?\[(\d+(?:, (?:\d+|\[\d+\]))*)\]")
_DOT_AXES = re.compile(r"(lhs|rhs)(_\w+ = )(\[[\d, ]*\])")


def without_axes(old: Op, new: Op, dropped: Dropped) -> Op:
    """`new`, which is `old` with the new types, with all else about it in line."""
    if access := access_of(old):
        return _without_ranges(new, access, dropped)
    if old.get("indexing_maps"):
        return _without_loops(old, new, dropped)
    if old.name.endswith("tensor.empty"):
        dynamic = [axis for axis, n in enumerate(dims_of(old.results[0].type)) if n is None]
        lost = dropped.get(old.results[0], ())
        return without_operands(new, [at for at, axis in enumerate(dynamic) if axis in lost])
    if old.name in ("tensor.pad", "tensor.generate"):  # The body is given an index for each axis.
        lost = dropped.get(old.results[0], ())
        new = new.mapping_blocks(
            lambda block: replace(block, arguments=without_positions(block.arguments, lost))
        )
    return new.changing(_axis_settings(old, dropped))


def without_strides(value: Value, axes: Sequence[int]) -> Value:
    """`value`, whose memref layout no longer lists the strides of these axes."""

    def shorten(strides: re.Match[str]) -> str:
        return f"strided<[{', '.join(without_positions(strides[1].split(', '), axes))}]"

    return Value(value.id, re.sub(r"strided<\[(.*?)\]", shorten, value.type))


def _renumbered(axes: Sequence[int], dropped: Sequence[int]) -> list[int]:
    return [axis - sum(gone < axis for gone in dropped) for axis in axes if axis not in dropped]


def _without_ranges(op: Op, access: Access, dropped: Dropped) -> Op:
    axes, lanes = dropped.get(access.whole, ()), dropped.get(access.part, ())
    changes = {key: without_entries(op.settings[key], axes) for key in SLICE_LISTS if op.get(key)}
    if bounds := op.get("in_bounds"):
        changes["in_bounds"] = without_entries(bounds, lanes)
    for key, lost in (("permutation_map", lanes), ("map", axes)):
        for results in indexing_maps(op.get(key)):
            kept = without_positions(range(len(access.ranges)), axes)
            changes[key] = affine_map(kept, without_positions(results, lost))
    positions = [position for axis in axes for position in access.ranges[axis].positions]
    return without_operands(op.changing(changes), positions)


def _without_loops(old: Op, new: Op, dropped: Dropped) -> Op:
    listed = old.settings["indexing_maps"]
    maps = indexing_maps(listed)
    # A map that has no operand is that of a result.
    lost = [dropped.get(value, ()) for value in (*old.operands, *old.results)]
    names = {results[axis] for results, axes in zip(maps, lost, strict=False) for axis in axes}
    loops = range(len(re.findall(r"d\d+", listed.partition("->")[0])))
    gone = [loop for loop in loops if f"d{loop}" in names]
    written = (
        affine_map(without_positions(loops, gone), without_positions(results, axes))
        for results, axes in zip(maps, lost, strict=False)
    )

    def renumber_index(op: Op) -> list[Op] | None:
        if op.name != "linalg.index":
            return None
        loop = int(op.settings["dim"].split()[0])
        return [op.changing({"dim": f"{_renumbered([loop], gone)[0]} : i64"})]

    def shorten(found: re.Match[str]) -> str:
        kept = ", ".join(without_positions(found[2].split(", "), gone))
        return found[0] if found[1] in _NOT_PER_LOOP else f"{found[1] or ''}[{kept}]"

    tilings = (key for key in old.settings if TILING.fullmatch(key))
    return new.rewriting(renumber_index).changing(
        {
            **{key: _FLAT_LIST.sub(shorten, old.settings[key]) for key in tilings},
            "indexing_maps": f"[{', '.join(written)}]",
            "iterator_types": without_entries(old.get("iterator_types") or "[]", gone),
        }
    )


def _regrouped(groups: list[list[int]], op: Op, dropped: Dropped) -> list[list[int]]:
    """What is left of a group whose collapsed axis is gone joins a neighbouring group."""
    ends = (op.operands[0], op.results[0])
    low, high = sorted(ends, key=lambda value: len(dims_of(value.type)))
    kept: list[list[int]] = []
    loose: list[int] = []
    for axis, group in enumerate(groups):
        loose += _renumbered(group, dropped.get(high, ()))
        if axis not in dropped.get(low, ()):
            kept.append(loose)
            loose = []
    return [*kept[:-1], kept[-1] + loose] if kept else []


def _renumbered_dot(attribute: str, dropped: Mapping[str, Sequence[int]]) -> str:
    def renumber(match: re.Match[str]) -> str:
        side, name, axes = match.groups()
        return f"{side}{name}{_renumbered(integers(axes) or [], dropped[side])}"

    return _DOT_AXES.sub(renumber, attribute)


def _axis_settings(op: Op, dropped: Dropped) -> dict[str, str]:
    lost = [dropped.get(value, ()) for value in (*op.operands, *op.results)] or [()]
    # A broadcast's dimensions are those that it adds to its result.
    named = lost[1] if op.name == "linalg.broadcast" else lost[0]
    changes = {}
    for key, attribute in op.settings.items():
        numbers = integers(attribute)
        if key == "reassociation":
            changes[key] = str(_regrouped(reassociation(attribute) or [], op, dropped))
        elif key == "dot_dimension_numbers":
            changes[key] = _renumbered_dot(attribute, {"lhs": lost[0], "rhs": lost[1]})
        elif numbers is None:
            if _NAMES_AXES.fullmatch(key) and (axis := re.match(r"\d+", attribute)):
                left = _renumbered([int(axis[0])], named) or [0]
                changes[key] = f"{left[0]}{attribute[axis.end() :]}"
        elif key == "broadcast_dimensions":
            kept = without_positions(numbers, lost[0])
            changes[key] = with_integers(attribute, _renumbered(kept, lost[-1]))
        elif _ONE_PER_AXIS.fullmatch(key) or key in _ONE_PER_RESULT_AXIS:
            axes = lost[-1] if key in _ONE_PER_RESULT_AXIS else lost[0]
            changes[key] = with_integers(attribute, without_positions(numbers, axes))
        elif _NAMES_AXES.fullmatch(key):
            changes[key] = with_integers(attribute, _renumbered(numbers, named))
    return changes
