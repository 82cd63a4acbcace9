"""The dimensions of a program, with what ties them together, and new sizes that respect it."""

import math
from collections.abc import Callable, Iterable, Mapping

from reducers.mlir.ir import Value
from reducers.mlir.shapes.relations import Dim, Relation, Sizes
from reducers.mlir.types import dims_of


def static_dims(*values: Value) -> list[Dim]:
    """The dimensions of these values that can change, which `0` and `?` never do."""
    return [
        Dim(value.id, axis)
        for value in values
        for axis, size in enumerate(dims_of(value.type))
        if size
    ]


def all_dims(*values: Value) -> list[Dim]:
    """Every dimension of these values, static or not."""
    return [Dim(value.id, axis) for value in values for axis in range(len(dims_of(value.type)))]


class Groups:
    """Dimensions that are tied into groups. A group with a fixed dimension cannot change."""

    def __init__(self) -> None:
        self._parent: dict[Dim, Dim] = {}
        self._fixed: set[Dim] = set()

    def fix(self, dims: Iterable[Dim]) -> None:
        """Keeps these dimensions as they are."""
        self._fixed.update(dims)

    def fixed_groups(self) -> set[Dim]:
        return set(map(self.group, self._fixed))

    def tie(self, dims: Iterable[Dim], key: Callable[[Dim], object] = lambda _dim: None) -> None:
        """Puts dimensions with the same key into one group. By default all have the same key."""
        first: dict[object, Dim] = {}
        for dim in dims:
            self._parent[self.group(dim)] = self.group(first.setdefault(key(dim), dim))

    def tie_same_axes(self, dims: Iterable[Dim]) -> None:
        self.tie(dims, lambda dim: dim.axis)

    def group(self, dim: Dim) -> Dim:
        """The dimension that stands for its group: a union-find that shortens its paths."""
        while (parent := self._parent.get(dim, dim)) != dim:
            self._parent[dim] = self._parent.get(parent, parent)
            dim = parent
        return dim


class Dimensions(Groups):
    """A program's static dimensions and their constraints. Each group has one size."""

    def __init__(self, values: Iterable[Value]) -> None:
        super().__init__()
        self.sizes = {
            Dim(value.id, axis): size
            for value in values
            for axis, size in enumerate(dims_of(value.type))
            if size
        }
        self._relations: list[Relation] = []

    def sizes_of(self, *values: Value) -> set[int]:
        """The distinct sizes of these values' static dimensions."""
        return {self.sizes[dim] for dim in static_dims(*values)}

    def elements(self, dims: Iterable[Dim]) -> int:
        """The product of these dimensions' sizes."""
        return math.prod(self.sizes[dim] for dim in dims)

    def relate(self, relation: Relation) -> None:
        """Adds a relation that any new sizes must satisfy."""
        self._relations.append(relation)

    def tie_same_sizes(self, dims: Iterable[Dim]) -> None:
        """Ties the dimensions of equal size, but not of size one, which are equal by chance."""
        self.tie((dim for dim in dims if self.sizes[dim] > 1), lambda dim: self.sizes[dim])

    def shrinkable(self) -> list[Dim]:
        """One dimension of each group that can change, the largest first."""
        groups = {self.group(dim) for dim, size in self.sizes.items() if size > 1 and dim.axis >= 0}
        groups -= self.fixed_groups()
        return sorted(groups, key=lambda dim: (-self.sizes[dim], dim))

    def solve(self, wanted: Mapping[Dim, int]) -> Sizes | None:
        """New sizes with as many of `wanted` as fit together, or None if none does."""
        sizes = Sizes(self.sizes, self.group)
        sizes.settled = {self.group(dim): self.sizes[dim] for dim in self._fixed}
        granted = False
        for dim, size in wanted.items():
            before = dict(sizes.settled)
            if sizes.settle(dim, size) and self._repair(sizes):
                granted = True
            else:
                sizes.settled = before
        return sizes if granted else None

    def _repair(self, sizes: Sizes) -> bool:
        while broken := next((r for r in self._relations if not r.holds(sizes)), None):
            if not broken.repair(sizes):
                return False
        return True
