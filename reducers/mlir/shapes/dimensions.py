"""The dimensions of a program, the relations between them, and new sizes that respect those."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from reducers.mlir.ir import Value
from reducers.mlir.types import dims_of


class Dim(NamedTuple):
    """One axis of one value. A negative axis is no part of its type, but a loop's bound."""

    value_id: int
    axis: int


class Sizes:
    """Sizes under repair. Tied dimensions are one group, and a group changes at most once."""

    def __init__(self, old: Mapping[Dim, int], group: Callable[[Dim], Dim]) -> None:
        self.old = old
        self._group = group
        self.settled: dict[Dim, int] = {}

    def __getitem__(self, dim: Dim) -> int:
        return self.settled.get(self._group(dim), self.old[dim])

    def loss(self, dim: Dim) -> int:
        """How much smaller the dimension has become."""
        return self.old[dim] - self[dim]

    def is_free(self, dim: Dim) -> bool:
        """Whether the dimension's group has no new size yet."""
        return self._group(dim) not in self.settled

    def settle(self, dim: Dim, size: int) -> bool:
        """Gives the dimension's group a size no larger than its old one, if it is still free."""
        if not (self.is_free(dim) and 1 <= size <= self.old[dim]):
            return False
        self.settled[self._group(dim)] = size
        return True


class Relation(Protocol):
    """A constraint between the sizes of dimensions."""

    def holds(self, sizes: Sizes) -> bool: ...

    def repair(self, sizes: Sizes) -> bool:
        """Settles at least one more group, or gives False."""


@dataclass(frozen=True)
class Linear:
    """A dimension that loses a weighted sum of what others lose.

    Examples are one that `d0 * 2 + d1` indexes, the total of a concatenation, and the input of a
    convolution, which loses its stride for each element that the output loses.
    """

    dim: Dim
    terms: Sequence[tuple[Dim, int]]
    """Each of the other dimensions, with its factor."""

    def holds(self, sizes: Sizes) -> bool:
        return sizes.loss(self.dim) == self._loss(sizes)

    def repair(self, sizes: Sizes) -> bool:
        if sizes.is_free(self.dim) or len(self.terms) != 1:
            return sizes.settle(self.dim, sizes.old[self.dim] - self._loss(sizes))
        other, factor = self.terms[0]
        return sizes.settle(other, sizes.old[other] - sizes.loss(self.dim) // factor)

    def _loss(self, sizes: Sizes) -> int:
        return sum(sizes.loss(other) * factor for other, factor in self.terms)


@dataclass(frozen=True)
class Within:
    """A slice that starts at `offset` ends inside its source."""

    part: Dim
    whole: Dim
    offset: int = 0

    def holds(self, sizes: Sizes) -> bool:
        # A masked access may reach past the end from the start.
        return not sizes.loss(self.whole) or self.offset + sizes[self.part] <= sizes[self.whole]

    def repair(self, sizes: Sizes) -> bool:
        return sizes.settle(self.part, sizes[self.whole] - self.offset)


@dataclass(frozen=True)
class AtLeast:
    """A dimension that is indexed up to a known position."""

    dim: Dim
    least: int

    def holds(self, sizes: Sizes) -> bool:
        return not sizes.loss(self.dim) or sizes[self.dim] >= self.least

    def repair(self, sizes: Sizes) -> bool:
        return False


@dataclass(frozen=True)
class Product:
    """Both sides of a reshape hold equally many elements."""

    left: tuple[Dim, ...]
    right: tuple[Dim, ...]

    def holds(self, sizes: Sizes) -> bool:
        return _product(sizes, self.left) == _product(sizes, self.right)

    def repair(self, sizes: Sizes) -> bool:
        left, right = _product(sizes, self.left), _product(sizes, self.right)
        excess = max(left, right) // math.gcd(left, right)
        for dim in self.left if left > right else self.right:
            if (factor := math.gcd(excess, sizes[dim])) > 1 and sizes.is_free(dim):
                return sizes.settle(dim, sizes[dim] // factor)
        return False


def _product(sizes: Sizes, dims: Iterable[Dim]) -> int:
    return math.prod(sizes[dim] for dim in dims)


def sizes_by_dim(values: Iterable[Value]) -> dict[Dim, int | None]:
    """Every dimension of these values with its size, which is None for a dynamic one."""
    return {Dim(v.id, axis): size for v in values for axis, size in enumerate(dims_of(v.type))}


def static_dims(*values: Value) -> list[Dim]:
    """The dimensions of these values that can change, which `0` and `?` never do."""
    return [dim for dim, size in sizes_by_dim(values).items() if size]


def all_dims(*values: Value) -> list[Dim]:
    """Every dimension of these values, static or not."""
    return list(sizes_by_dim(values))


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
        self.sizes = {dim: size for dim, size in sizes_by_dim(values).items() if size}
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
