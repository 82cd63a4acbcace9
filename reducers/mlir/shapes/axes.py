"""Works out which axes of different values are the same axis, and so must be dropped together."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from reducers.mlir.accesses import Access, access_of, same_shapes
from reducers.mlir.attributes import reassociation
from reducers.mlir.functions import is_function
from reducers.mlir.indices import Indices, index_operands
from reducers.mlir.ir import Op, Value
from reducers.mlir.module import Module
from reducers.mlir.shapes import rules
from reducers.mlir.shapes.dimensions import Groups, all_dims
from reducers.mlir.shapes.dropping import TILING
from reducers.mlir.shapes.inference import lists_its_elements, passed_together, tensors_of
from reducers.mlir.shapes.relations import Dim
from reducers.mlir.shapes.unverified import with_unverified_shapes
from reducers.mlir.types import dims_of, shape_of

# These are tied to a rank by their name or by attributes that are not rewritten.
_FIXED_RANK = re.compile(
    r"conv(?!ert)|pool|linalg\.(batch_)?(mat|mmt|vec|dot)|gather|scatter|pack|\.dim$|shape_of"
    r"|^tensor\.reshape|winograd|im2col"
)
_KEEPS_AXES = re.compile(r"concat|\.pad$|\.cast$|hlo\.slice")


class Axes(Groups):
    """Groups of axes that go together. A fixed group stays.

    `guessed` are the axes of ops that no rule explains, whose groups may be incomplete.
    """

    def __init__(self, module: Module) -> None:
        super().__init__()
        root, indices = module.root, Indices(module)
        self.sizes = {dim: n for value in root.defined() for dim, n in _sized(value)}
        self.guessed: set[Dim] = set()
        self._indexed: set[Dim] = set()
        self.fix(all_dims(*filter(_has_encoding, root.defined())))
        self.fix(all_dims(*with_unverified_shapes(root, indices)))
        for values in passed_together(root):
            self.tie_same_axes(all_dims(*values))
        for op in root.walk():
            if not (is_function(op) or op.is_terminator or op.get("callee")):
                self._constrain(op, tensors_of(op, indices.producers))

    def droppable(self) -> list[set[Dim]]:
        """The groups that can go. Their sizes are one or dynamic, or indices keep them large."""
        groups = defaultdict(set)
        for dim in self.sizes:
            groups[self.group(dim)].add(dim)
        fixed = self.fixed_groups()
        return [
            dims
            for group, dims in groups.items()
            if group not in fixed
            and (dims & self._indexed or all(self.sizes[dim] in (1, None) for dim in dims))
        ]

    def _constrain(self, op: Op, tensors: Sequence[Value]) -> None:
        dims, access = all_dims(*tensors), access_of(op)
        if _has_fixed_rank(op):
            self.fix(dims)
        if index_operands(op) and not op.name.endswith("tensor.empty"):
            is_plain_access = access and op.dialect in ("tensor", "memref", "affine", "vector")
            self.fix(dim for dim in dims if self.sizes[dim] is None and not is_plain_access)
        if access:
            self._constrain_access(op, access)
        elif loops := rules.dims_by_loop(op):
            self._constrain_loops(op, loops)
        elif (groups := reassociation(op.get("reassociation"))) is not None:
            self._constrain_reshape(tensors, groups)
        elif rules.is_reshape(op):
            self.fix(dim for dim in dims if self.sizes[dim] != 1)
        elif rules.is_elementwise(op, tensors) or op.dialect == "scf":
            self.tie(dims, _by_shape_and_axis(tensors).get)
        elif _KEEPS_AXES.search(op.name) and len({len(dims_of(v.type)) for v in tensors}) == 1:
            self.tie_same_axes(dims)
        elif pairs := rules.corresponding_axes(op, tensors):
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
                named = (
                    dim for loop in re.findall(r"d\d+", expression) for dim in loops.get(loop, ())
                )
                self.fix(dim for dim in (*dims, *named) if self.sizes[dim] != 1)
        for inner in op.walk():
            if inner.name == "linalg.index":
                self.fix(loops.get(f"d{inner.settings['dim'].split()[0]}", ()))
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


def _sized(value: Value) -> Iterable[tuple[Dim, int | None]]:
    return zip(all_dims(value), dims_of(value.type), strict=True)


def _has_encoding(value: Value) -> bool:
    """An encoding describes a tensor's axes."""
    shape = shape_of(value.type)
    return bool(shape and shape.extras and shape.container.endswith("tensor"))


def _by_shape_and_axis(tensors: Sequence[Value]) -> dict[Dim, object]:
    return {dim: (dims_of(v.type), dim.axis) for v in tensors for dim in all_dims(v)}


def _has_fixed_rank(op: Op) -> bool:
    if op.dialect == "torch":  # Nothing verifies the axes that its operands and settings name.
        shapes = {dims_of(value.type) for value in (*op.operands, *op.results)}
        return len(shapes) > 1 or len(op.settings) > 1 or "mm" in op.name
    return bool(
        _FIXED_RANK.search(op.name)
        or lists_its_elements(op)
        or (any(map(TILING.fullmatch, op.settings)) and not op.get("indexing_maps"))
        or any(value.type.startswith("!tosa.shape") for value in op.operands)
    )
