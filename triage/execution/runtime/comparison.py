"""Compares results with what was expected, element by element, and says how they differ."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from triage.core.call import Tolerance
from triage.execution.runtime.values import Array, type_of
from triage.system.progress import counted

# By bytes per element; far above the rounding of a long sum, far below any real mistake.
_RELATIVE = {1: 0.25, 2: 0.02, 4: 1e-3, 8: 1e-7}
_BFLOAT16 = 0.05
_LAST_PLACES = 8


def is_float(array: Array) -> bool:
    return "float" in array.dtype.name or "complex" in array.dtype.name


def widened(array: Array) -> Array:
    """The array in double precision."""
    return array.astype(np.complex128 if array.dtype.kind == "c" else np.float64)


def epsilon(array: Array) -> float:
    """The distance from 1 to the next number of the array's type."""
    one = np.ones((), array.real.dtype)
    return float(np.nextafter(one, one + one) - one)


@dataclass(frozen=True)
class Comparison:
    """One result beside its expected value. Integers are equal or wrong.

    With `has_noise_check`, rounding is measured afterwards, so the absolute bound can be tight.
    """

    index: int
    actual: Array
    expected: Array
    tolerance: Tolerance
    has_noise_check: bool = False

    @property
    def are_alike(self) -> bool:
        """Whether the two have one shape and one sort of element."""
        actual, expected = self.actual, self.expected
        # A raw file of several dynamic dimensions is read flat, and a plain number has no type.
        is_flat = actual.ndim == 1 and actual.size == expected.size and actual.dtype.kind == "V"
        has_type = is_float(actual) == is_float(expected) or not expected.ndim
        return has_type and (is_flat or actual.shape == expected.shape)

    @cached_property
    def bounds(self) -> tuple[float, float]:
        """The relative and the absolute bound for each element."""
        if not is_float(self.actual):
            return 0.0, 0.0
        dtype, chosen = self._coarser.real.dtype, self.tolerance
        usual = _BFLOAT16 if dtype.name == "bfloat16" else _RELATIVE[dtype.itemsize]
        relative = usual if chosen.rtol is None else chosen.rtol
        if chosen.atol is not None:
            return relative, chosen.atol
        # What cancels to nearly nothing is off by a part of its operands, which are unknown. They
        # are taken to be like the other results, but never like a mask of -1e9.
        sizes = np.abs(widened(self.expected))
        sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
        typical = min(float(np.median(sizes)), 1.0) if sizes.size else 0.01
        last_places = _LAST_PLACES * epsilon(self._coarser)
        return relative, typical * (
            min(relative, last_places) if self.has_noise_check else relative
        )

    @property
    def _coarser(self) -> Array:
        """A flag may have demoted either side."""
        return max(filter(is_float, (self.actual, self.expected)), key=epsilon)

    @cached_property
    def errors(self) -> Array:
        return distance(self.actual.reshape(self.expected.shape), self.expected)

    def wrong(self, margin: float = 1, noise: Array | float = 0) -> Array:
        """Which elements are off by more than `margin` times the bounds, plus `noise`."""
        if not self.are_alike:
            return np.ones(self.expected.shape or 1, bool)
        if not is_float(self.actual):  # Signless integers come back signed.
            return np.asarray(
                self.actual.reshape(self.expected.shape) != self.expected.astype(self.actual.dtype)
            )
        relative, absolute = self.bounds
        sizes = np.nan_to_num(np.abs(widened(self.expected)), nan=0, posinf=0)
        return np.asarray(self.errors > margin * (absolute + relative * sizes) + noise)

    def describe(self, wrong: Array) -> str:
        """One line on these wrong elements."""
        actual, expected, name = self.actual, self.expected, f"result {self.index}"
        if not self.are_alike:
            return f"{name} is {type_of(actual)}, expected {type_of(expected)}"
        if wrong.size == 1:
            return f"{name} is {actual.ravel()[0]!s}, expected {expected.ravel()[0]!s}"
        worst = np.unravel_index(np.where(wrong, self.errors, -1).argmax(), wrong.shape)
        return (
            f"{wrong.sum()} of {wrong.size} elements of {name} differ; the worst, at "
            f"{list(map(int, worst))}, is {actual.reshape(wrong.shape)[worst]!s}, "
            f"expected {expected[worst]!s}"
        )

    def summary(self) -> str:
        """What was compared, how closely, and how it came out."""
        if not self.are_alike:
            return self.describe(self.wrong())
        within = "rtol {:.2g} and atol {:.2g}".format(*self.bounds)
        return (
            f"result {self.index} ({type_of(self.actual)}, {counted(self.actual.size, 'element')}) "
            f"{f'within {within}' if is_float(self.actual) else 'exactly'}, "
            f"largest error {self.errors.max(initial=0):.3g}"
        )

    def threshold(self) -> float:
        """One absolute bound, as the runtime takes it, that passes `expected` and not `actual`."""
        relative, absolute = self.bounds
        sizes = np.abs(widened(self.expected))
        allowed = absolute + relative * float(sizes[np.isfinite(sizes)].max(initial=0))
        if not self.are_alike or not (wrong := self.wrong()).any():
            return allowed
        return min(allowed, float(self.errors[wrong].max()) / 2)


def comparisons(
    actuals: Sequence[Array],
    expecteds: Sequence[Array | None],
    tolerance: Tolerance,
    *,
    has_noise_check: bool = False,
) -> list[Comparison]:
    """One for each result that has an expected value."""
    return [
        Comparison(index, actual, expected, tolerance, has_noise_check)
        for index, (actual, expected) in enumerate(zip(actuals, expecteds, strict=False))
        if expected is not None
    ]


def difference(compared: Iterable[Comparison]) -> str | None:
    """One line on the first result that differs, or None if all agree."""
    return next((each.describe(wrong) for each in compared if (wrong := each.wrong()).any()), None)


def distance(one: Array, other: Array) -> Array:
    """How far apart each two elements are: not at all for two NaNs, and infinitely for one."""
    one, other = widened(one), widened(other)
    with np.errstate(invalid="ignore", over="ignore"):
        gaps = np.nan_to_num(np.abs(one - other), nan=np.inf, posinf=np.inf)
    return np.where((one == other) | (np.isnan(one) & np.isnan(other)), 0, gaps)


def is_finite(arrays: Iterable[Array | None]) -> bool:
    return all(np.isfinite(widened(array)).all() for array in arrays if array is not None)


def is_free_of_nan(arrays: Iterable[Array | None]) -> bool:
    return not any(np.isnan(widened(array)).any() for array in arrays if array is not None)
