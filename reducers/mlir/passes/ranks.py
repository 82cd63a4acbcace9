"""Drops an axis from all the values that share it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from reducers.mlir import attributes
from reducers.mlir.attributes import SLICE_LISTS
from reducers.mlir.functions import pruned, with_current_types
from reducers.mlir.indices import Access, Indices, access_of, index_operands, same_shapes
from reducers.mlir.ir import Module, Op, Value, without_positions
from reducers.mlir.shapes import inference
from reducers.mlir.shapes.bounds import with_unverified_shapes
from reducers.mlir.shapes.dimensions import Dim, Groups, all_dims, sizes_by_dim
from reducers.mlir.shapes.inference import lists_its_elements, passed_together, tensors_of
from reducers.mlir.shapes.reshaping import reshaped
from reducers.mlir.types import dims_of, shape_of
from reducers.model import Pass, one_by_one

Dropped = Mapping[Value, Sequence[int]]
"""The axes that each value loses."""
_ONE_PER_AXIS = re.compile(
    r"static_(low|high)|(start|limit)_indices|strides|offsets|sizes|slice_sizes"
    r"|window_(dimensions|strides|dilations)|base_dilations|edge_padding_.*|interior_padding"
)
_ONE_PER_RESULT_AXIS = ("new_shape", "static_output_shape")
_NAMES_AXES = re.compile(r"dimensions?|axis|dim|iota_dimension|permutation|perms|reduction_dims")
_TILING = re.compile(r"lowering_config|compilation_info")
"""The settings whose lists have an entry for each loop."""
_NOT_PER_LOOP = ("promote_operands = ", "workgroup_size = ")
_FLAT_LIST = re.compile(r"(\w+ = )?\[(\d+(?:, (?:\d+|\[\d+\]))*)\]")
_DOT_AXES = re.compile(r"(lhs|rhs)(_\w+ = )(\[[\d, ]*\])")
# These are tied to a rank by their name or by attributes that are not rewritten.
_FIXED_RANK = re.compile(
    r"conv(?!ert)|pool|linalg\.(batch_)?(mat|mmt|vec|dot)|gather|scatter|pack|\.dim$|shape_of"
    r"|^tensor\.reshape|winograd|im2col"
)
_KEEPS_AXES = re.compile(r"concat|\.pad$|\.cast$|hlo\.slice")


def _without_axes(old: Op, new: Op, dropped: Dropped) -> Op:
    """`new`, which is `old` with the new types, with all else about it in line."""
    if access := access_of(old):
        return _without_ranges(new, access, dropped)
    if old.get("indexing_maps"):
        return _without_loops(old, new, dropped)
    if old.name.endswith("tensor.empty"):
        dynamic = [axis for axis, n in enumerate(dims_of(old.results[0].type)) if n is None]
        lost = dropped.get(old.results[0], ())
        return new.without_operands([at for at, axis in enumerate(dynamic) if axis in lost])
    if old.name in ("tensor.pad", "tensor.generate"):  # The body is given an index for each axis.
        lost = dropped.get(old.results[0], ())
        body = replace(new.blocks[0], arguments=without_positions(new.arguments, lost))
        new = replace(new, regions=((body,),))
    return new.changing(_axis_settings(old, dropped))


def _without_strides(value: Value, axes: Sequence[int]) -> Value:
    """`value`, whose memref layout no longer lists the strides of these axes."""

    def shorten(strides: re.Match[str]) -> str:
        return f"strided<[{', '.join(without_positions(strides[1].split(', '), axes))}]"

    return Value(value.id, re.sub(r"strided<\[(.*?)\]", shorten, value.type))


def _renumbered(axes: Sequence[int], dropped: Sequence[int]) -> list[int]:
    return [axis - sum(gone < axis for gone in dropped) for axis in axes if axis not in dropped]


def _without_ranges(op: Op, access: Access, dropped: Dropped) -> Op:
    axes, lanes = dropped.get(access.whole, ()), dropped.get(access.part, ())
    op = op.with_integers({key: without_positions(op.integers(key), axes) for key in SLICE_LISTS})
    changes = {}
    if bounds := op.get("in_bounds"):
        changes["in_bounds"] = attributes.without_entries(bounds, lanes)
    for key, lost in (("permutation_map", lanes), ("map", axes)):
        for results in attributes.indexing_maps(op.get(key)):
            kept = without_positions(range(len(access.ranges)), axes)
            changes[key] = attributes.affine_map(kept, without_positions(results, lost))
    positions = [position for axis in axes for position in access.ranges[axis].positions]
    return op.changing(changes).without_operands(positions)


def _indexed_loops(op: Op) -> list[int]:
    """The loop whose counter the op gives, if it is such an op."""
    return [int(op.settings["dim"].split()[0])] if op.name == "linalg.index" else []


def _without_loops(old: Op, new: Op, dropped: Dropped) -> Op:
    listed = old.settings["indexing_maps"]
    maps = attributes.indexing_maps(listed)
    # A map that has no operand is that of a result.
    lost = [dropped.get(value, ()) for value in (*old.operands, *old.results)]
    names = {results[axis] for results, axes in zip(maps, lost, strict=False) for axis in axes}
    loops = range(len(re.findall(r"d\d+", listed.partition("->")[0])))
    gone = [loop for loop in loops if f"d{loop}" in names]
    written = (
        attributes.affine_map(without_positions(loops, gone), without_positions(results, axes))
        for results, axes in zip(maps, lost, strict=False)
    )

    def renumber_index(op: Op) -> dict[str, str]:
        left = _renumbered(_indexed_loops(op), gone)
        return {"dim": f"{left[0]} : i64"} if left else {}

    def shorten(found: re.Match[str]) -> str:
        kept = ", ".join(without_positions(found[2].split(", "), gone))
        return found[0] if found[1] in _NOT_PER_LOOP else f"{found[1] or ''}[{kept}]"

    tilings = filter(_TILING.fullmatch, old.settings)
    changes = {key: _FLAT_LIST.sub(shorten, old.settings[key]) for key in tilings}
    changes["indexing_maps"] = f"[{', '.join(written)}]"
    changes["iterator_types"] = attributes.without_entries(old.get("iterator_types") or "[]", gone)
    return new.with_settings(renumber_index).changing(changes)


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
        return f"{side}{name}{_renumbered(attributes.integers(axes) or [], dropped[side])}"

    return _DOT_AXES.sub(renumber, attribute)


def _axis_settings(op: Op, dropped: Dropped) -> dict[str, str]:
    lost = [dropped.get(value, ()) for value in (*op.operands, *op.results)] or [()]
    # A broadcast's dimensions are those that it adds to its result.
    named = lost[1] if op.name == "linalg.broadcast" else lost[0]
    changes = {}
    for key, attribute in op.settings.items():
        numbers = attributes.integers(attribute)
        if key == "reassociation":
            changes[key] = str(_regrouped(attributes.reassociation(attribute) or [], op, dropped))
        elif key == "dot_dimension_numbers":
            changes[key] = _renumbered_dot(attribute, {"lhs": lost[0], "rhs": lost[1]})
        elif numbers is None:
            if _NAMES_AXES.fullmatch(key) and (axis := re.match(r"\d+", attribute)):
                left = _renumbered([int(axis[0])], named) or [0]
                changes[key] = f"{left[0]}{attribute[axis.end() :]}"
        elif key == "broadcast_dimensions":
            kept = without_positions(numbers, lost[0])
            changes[key] = attributes.with_integers(attribute, _renumbered(kept, lost[-1]))
        elif _ONE_PER_AXIS.fullmatch(key) or key in _ONE_PER_RESULT_AXIS:
            axes = lost[-1] if key in _ONE_PER_RESULT_AXIS else lost[0]
            changes[key] = attributes.with_integers(attribute, without_positions(numbers, axes))
        elif _NAMES_AXES.fullmatch(key):
            changes[key] = attributes.with_integers(attribute, _renumbered(numbers, named))
    return changes


class Axes(Groups):
    """Groups of axes that go together. A fixed group stays.

    `guessed` are the axes of ops that no rule explains, whose groups may be incomplete.
    """

    def __init__(self, module: Module) -> None:
        super().__init__()
        root, indices = module.root, Indices(module)
        self.sizes = sizes_by_dim(root.defined())
        self.guessed: set[Dim] = set()
        self._indexed: set[Dim] = set()
        self.fix(all_dims(*filter(_has_encoding, root.defined())))
        self.fix(all_dims(*with_unverified_shapes(root, indices)))
        for values in passed_together(root):
            self.tie_same_axes(all_dims(*values))
        for op in root.walk():
            if not (op.is_function or op.is_terminator or op.get("callee")):
                self._constrain(op, tensors_of(op, indices.producers))

    def droppable(self) -> list[set[Dim]]:
        """The groups that can go. Their sizes are one or dynamic, or indices keep them large."""
        groups = defaultdict(set)
        for dim in self.sizes:
            groups[self.group(dim)].add(dim)
        fixed = self.fixed_groups()
        free = (dims for group, dims in groups.items() if group not in fixed)
        small = {dim for dim, size in self.sizes.items() if size in (1, None)}
        return [dims for dims in free if dims & self._indexed or dims <= small]

    def _constrain(self, op: Op, tensors: Sequence[Value]) -> None:
        dims, access = all_dims(*tensors), access_of(op)
        if _has_fixed_rank(op):
            self.fix(dims)
        if index_operands(op) and not op.name.endswith("tensor.empty"):
            is_plain_access = access and op.dialect in ("tensor", "memref", "affine", "vector")
            self.fix(dim for dim in dims if self.sizes[dim] is None and not is_plain_access)
        if access:
            self._constrain_access(op, access)
        elif loops := inference.dims_by_loop(op):
            self._constrain_loops(op, loops)
        elif (groups := attributes.reassociation(op.get("reassociation"))) is not None:
            self._constrain_reshape(tensors, groups)
        elif inference.is_reshape(op):
            self.fix(dim for dim in dims if self.sizes[dim] != 1)
        elif inference.is_elementwise(op, tensors) or op.dialect == "scf":
            shapes = {value.id: dims_of(value.type) for value in tensors}
            self.tie(dims, lambda dim: (shapes[dim.value_id], dim.axis))
        elif _KEEPS_AXES.search(op.name) and len({len(dims_of(v.type)) for v in tensors}) == 1:
            self.tie_same_axes(dims)
        elif pairs := inference.corresponding_axes(op, tensors):
            for pair in pairs:
                self.tie(pair)
        else:
            self.guessed.update(dims)

    def _constrain_access(self, op: Op, access: Access) -> None:
        if any(each.positions for each in access.ranges):
            self._indexed.update(all_dims(access.whole))
        for values in same_shapes(op, access):
            self.tie_same_axes(all_dims(*values))
        for axis, each in enumerate(access.ranges):
            if each.part_axis is not None:
                self.tie([Dim(access.whole.id, axis), Dim(access.part.id, each.part_axis)])

    def _constrain_loops(self, op: Op, loops: dict[str, list[Dim]]) -> None:
        for expression, dims in loops.items():
            self.tie(dims)
            if not re.fullmatch(r"d?\d+", expression):
                named = (dim for n in re.findall(r"d\d+", expression) for dim in loops.get(n, ()))
                self.fix(dim for dim in (*dims, *named) if self.sizes[dim] != 1)
        for loop in (loop for inner in op.walk() for loop in _indexed_loops(inner)):
            self.fix(loops.get(f"d{loop}", ()))
        if op.name != "linalg.generic":
            # A contraction or an attention needs one loop in each role, but no batch loop.
            roles = {frozenset(dim.value_id for dim in dims): dims for dims in loops.values()}
            everything = frozenset().union(*roles)
            self.fix(dim for role, dims in roles.items() if role != everything for dim in dims)

    def _constrain_reshape(self, tensors: Sequence[Value], groups: list[list[int]]) -> None:
        if not tensors or not groups:
            return
        low, high = sorted((tensors[0], tensors[-1]), key=lambda value: len(dims_of(value.type)))
        for axis, group in enumerate(groups):
            members = [Dim(high.id, member) for member in group]
            # The other members of the group can go by themselves.
            largest = max(members, key=lambda dim: self.sizes[dim] != 1)
            self.tie([Dim(low.id, axis), largest])
            self.fix(dim for dim in members if self.sizes[dim] != 1 and len(members) > 1)


def _has_encoding(value: Value) -> bool:
    """An encoding describes a tensor's axes."""
    shape = shape_of(value.type)
    return bool(shape and shape.extras and shape.container.endswith("tensor"))


def _has_fixed_rank(op: Op) -> bool:
    if op.dialect == "torch":  # Nothing verifies the axes that its operands and settings name.
        shapes = {dims_of(value.type) for value in (*op.operands, *op.results)}
        return len(shapes) > 1 or len(op.settings) > 1 or "mm" in op.name
    return bool(
        _FIXED_RANK.search(op.name)
        or lists_its_elements(op)
        or (any(map(_TILING.fullmatch, op.settings)) and not op.get("indexing_maps"))
        or any(value.type.startswith("!tosa.shape") for value in op.operands)
    )


def _sites(module: Module) -> list[set[Dim]]:
    axes = Axes(module)
    groups = axes.droppable()
    # Where an op's axes are only guessed, or values were recorded, only a unit axis can go.
    units = [dims for dims in groups if all(axes.sizes[dim] == 1 for dim in dims)]
    known = [dims for dims in (units if module.data else groups) if not dims & axes.guessed]
    sites = [set[Dim]().union(*units, *known)]
    if guessed := [dims for dims in units if dims & axes.guessed]:
        for chosen in _same_positions(list(module.root.defined())):
            sites.append(set[Dim]().union(*(dims for dims in guessed if dims <= chosen)))
    return [dims for dims in sites + known if dims]


def _same_positions(values: Sequence[Value]) -> Iterator[set[Dim]]:
    """Guesses at axes that belong together: the nth of all values, and of those of top rank."""
    highest = max(len(dims_of(value.type)) for value in values)
    top = [value for value in values if len(dims_of(value.type)) == highest]
    for axis in range(highest):
        for some in (values, top):
            yield {dim for dim in all_dims(*some) if dim.axis == axis}


def _loses_all_its_axes(op: Op, dropped: Dropped) -> bool:
    """A reverse or a reduction over no axis is another program."""
    axes = op.integers("dimensions") or op.integers("reduction_dims")
    return bool(axes and op.operands) and set(axes) <= set(dropped.get(op.operands[0], ()))


def _drop(module: Module, sites: Sequence[set[Dim]]) -> Module | None:
    lost = ((v, [d.axis for d in all_dims(v) if d in sites[0]]) for v in module.root.defined())
    dropped = {value: axes for value, axes in lost if axes}
    if any(_loses_all_its_axes(op, dropped) for op in module.root.walk()):
        return None
    new_dims = {v: without_positions(dims_of(v.type), axes) for v, axes in dropped.items()}
    by_id = {value.id: tuple(axes) for value, axes in dropped.items()}
    data = {key: array.squeeze(by_id.get(key, ())) for key, array in module.data.items()}
    smaller = reshaped(module, new_dims, partial(_without_axes, dropped=dropped))
    root = smaller.root.mapping_values(lambda v: _without_strides(v, by_id.get(v.id, ())))
    return replace(pruned(module, with_current_types(root)), data=data)


RANKS = Pass("ranks", _sites, _drop, one_by_one)
