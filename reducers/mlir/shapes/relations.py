"""How the sizes of dimensions depend on each other, and how to restore that after a change."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Protocol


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
class Sliding:
    """A convolution, pool or pad: the output loses one for each `stride` that the input loses."""

    input: Dim
    output: Dim
    stride: int = 1
    least_input: int = 1

    def holds(self, sizes: Sizes) -> bool:
        large_enough = not sizes.loss(self.input) or sizes[self.input] >= self.least_input
        return large_enough and sizes.loss(self.input) == sizes.loss(self.output) * self.stride

    def repair(self, sizes: Sizes) -> bool:
        fitting_output = sizes.old[self.output] - sizes.loss(self.input) // self.stride
        fitting_input = sizes.old[self.input] - sizes.loss(self.output) * self.stride
        return sizes.settle(self.output, fitting_output) or sizes.settle(self.input, fitting_input)


@dataclass(frozen=True)
class Indexed:
    """A dimension that a sum of loops indexes, as `d0 * 2 + d1` does, loses what they lose."""

    dim: Dim
    terms: tuple[tuple[Dim, int], ...]
    """A dimension of each loop, with its factor."""

    def holds(self, sizes: Sizes) -> bool:
        return sizes.loss(self.dim) == self._loss(sizes)

    def repair(self, sizes: Sizes) -> bool:
        return sizes.settle(self.dim, sizes.old[self.dim] - self._loss(sizes))

    def _loss(self, sizes: Sizes) -> int:
        return sum(sizes.loss(loop) * factor for loop, factor in self.terms)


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
class Sum:
    """The parts of a concatenation add up to its total."""

    parts: tuple[Dim, ...]
    total: Dim

    def holds(self, sizes: Sizes) -> bool:
        return sum(sizes[part] for part in self.parts) == sizes[self.total]

    def repair(self, sizes: Sizes) -> bool:
        return sizes.settle(self.total, sum(sizes[part] for part in self.parts))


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
