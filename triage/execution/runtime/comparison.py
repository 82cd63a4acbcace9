"""Compares results with what was expected, element by element, and says how they differ."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from triage.core.case import Tolerance
from triage.core.outcome import Outcome
from triage.execution.frameworks.triage_worker import arithmetic
from triage.execution.runtime.values import Array, type_of
from triage.system.progress import counted

epsilon, is_float = arithmetic.epsilon, arithmetic.is_float
widened: Callable[[Array], Array] = arithmetic.widened

_PRINTED_DIGITS, _LAST_PLACES, _MOST_RELATIVE = 1e-3, 16, 0.25
_LEAST_MASK = 1e4
_CLEAR_MARGIN = 10


@dataclass(frozen=True)
class Comparison:
    """One result beside its expected value.

    The error that each element is allowed is the one that was `measured`, else what `tolerance`
    says. By default that is coarse, as it must be for values that were printed.
    """

    index: int
    actual: Array
    expected: Array
    tolerance: Tolerance
    measured: Array | None = None

    @property
    def are_alike(self) -> bool:
        """Whether the two have one shape and one sort of element."""
        actual, expected = self.actual, self.expected
        # A raw file of several dynamic dimensions is read flat, and a plain number has no type.
        is_flat = actual.ndim == 1 and actual.size == expected.size and actual.dtype.kind == "V"
        has_type = is_float(actual) == is_float(expected) or not expected.ndim
        return has_type and (is_flat or actual.shape == expected.shape)

    @property
    def precision(self) -> np.dtype[Any]:
        """The coarser of the two types of float: a flag may have demoted either side."""
        sides = filter(is_float, (self.actual, self.expected))
        return max((np.dtype(side.real.dtype) for side in sides), key=epsilon)

    @cached_property
    def scale(self) -> Array:
        """What each element's error is a part of: its own size, and that of a typical one.

        What cancels to nearly nothing is off by a part of its operands, which are taken to be
        like the other results.
        """
        return self._sizes + self._typical if is_float(self.actual) else np.ones(self._sizes.shape)

    @cached_property
    def allowed(self) -> Array:
        if self.measured is not None:
            return self.measured
        relative, absolute = self._bounds if is_float(self.actual) else (0, 0)
        return absolute + relative * self._sizes

    @cached_property
    def errors(self) -> Array:
        actual, expected = self.actual.reshape(self.expected.shape), self.expected
        # Signless integers come back signed.
        return distance(actual, expected if is_float(actual) else expected.astype(actual.dtype))

    def wrong(self, margin: float = 1) -> Array:
        """Which elements are off by more than `margin` times what they are allowed."""
        if not self.are_alike:
            return np.ones(self.expected.shape or 1, bool)
        return np.asarray(self.errors > (margin if is_float(self.actual) else 1) * self.allowed)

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
        within = "" if is_float(self.actual) else " exactly"
        if not within and self.measured is None:
            within = " within rtol {:.2g} and atol {:.2g}".format(*self._bounds)
        return (
            f"result {self.index} ({type_of(self.actual)}, {counted(self.actual.size, 'element')})"
            f"{within}, largest error {self.errors.max(initial=0):.3g}"
        )

    def threshold(self) -> float:
        """One absolute bound, as the runtime takes it, that passes `expected` and not `actual`."""
        allowed = float(self.allowed.max(initial=0, where=np.isfinite(self.allowed)))
        if not self.are_alike or not (wrong := self.wrong()).any():
            return allowed
        return min(allowed, float(self.errors[wrong].max()) / 2)

    @property
    def _bounds(self) -> tuple[float, float]:
        usual = min(max(_PRINTED_DIGITS, _LAST_PLACES * epsilon(self.precision)), _MOST_RELATIVE)
        relative = usual if self.tolerance.rtol is None else self.tolerance.rtol
        absolute = self.tolerance.atol
        return relative, relative * min(self._typical, 1) if absolute is None else absolute

    @cached_property
    def _sizes(self) -> Array:
        return np.asarray(np.nan_to_num(np.abs(widened(self.expected)), nan=0, posinf=0))

    @cached_property
    def _typical(self) -> float:
        """The median size, leaving out zeros and what may be a mask such as -1e9."""
        sizes = self._sizes[self._sizes > 0]
        usual = sizes[sizes < _LEAST_MASK]
        return float(np.median(usual) if usual.size else 1 if sizes.size else 0.01)


def comparisons(
    actuals: Sequence[Array],
    expecteds: Sequence[Array | None],
    tolerance: Tolerance,
    allowed: Sequence[Array | None] = (),
) -> list[Comparison]:
    """One for each result that has an expected value. `allowed` is what a judgement has found."""
    pairs, measured = enumerate(zip(actuals, expecteds, strict=False)), dict(enumerate(allowed))
    return [
        Comparison(at, a, e, tolerance, measured.get(at)) for at, (a, e) in pairs if e is not None
    ]


def comparisons_in(outcome: Outcome, tolerance: Tolerance) -> list[Comparison]:
    """The results of a run, as they were judged."""
    return comparisons(outcome.outputs, outcome.expected, tolerance, outcome.allowed)


def is_clearly_wrong(outcome: Outcome, tolerance: Tolerance) -> bool:
    return any(each.wrong(_CLEAR_MARGIN).any() for each in comparisons_in(outcome, tolerance))


def difference(compared: Iterable[Comparison]) -> str | None:
    """One line on the first result that differs, or None if all agree."""
    return next((each.describe(wrong) for each in compared if (wrong := each.wrong()).any()), None)


def distance(one: Array, other: Array) -> Array:
    """How far apart each two elements are: not at all for two NaNs, and infinitely for one."""
    if not is_float(one) and not is_float(other):  # Large integers can be equal in f64.
        return np.asarray(np.maximum(np.abs(widened(one) - widened(other)), one != other))
    one, other = widened(one), widened(other)
    with np.errstate(invalid="ignore", over="ignore"):
        gaps = np.nan_to_num(np.abs(one - other), nan=np.inf, posinf=np.inf)
    return np.where((one == other) | (np.isnan(one) & np.isnan(other)), 0, gaps)


def is_finite(arrays: Iterable[Array | None]) -> bool:
    return all(np.isfinite(widened(array)).all() for array in arrays if array is not None)


def is_free_of_nan(arrays: Iterable[Array | None]) -> bool:
    return not any(np.isnan(widened(array)).any() for array in arrays if array is not None)
