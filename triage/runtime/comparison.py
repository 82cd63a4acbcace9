"""Compares results with what was expected, and says how they differ."""

from collections.abc import Sequence

import numpy as np

from triage.model.tolerance import Tolerance
from triage.runtime.values import Array


def widened(array: Array) -> Array:
    return array.astype(np.complex128 if array.dtype.kind == "c" else np.float64)


def bounds(actual: Array, expected: Array, tolerance: Tolerance) -> tuple[float, float]:
    wide = widened(expected)
    finite = np.abs(wide[np.isfinite(wide)])
    bytes_each = actual.dtype.itemsize // (2 if actual.dtype.kind == "c" else 1)
    return tolerance.bounds(
        actual.dtype.name, bytes_each, float(finite.mean()) if finite.size else 0
    )


def differing(actual: Array, expected: Array, tolerance: Tolerance) -> Array:
    """Which elements differ. All do if there are not equally many."""
    if actual.size != expected.size:
        return np.ones(expected.shape if expected.size else actual.shape, bool)
    actual = actual.reshape(expected.shape)
    relative, absolute = bounds(actual, expected, tolerance)
    if actual.dtype.kind in "iub" and not (relative or absolute):
        # Signless integers come back signed, whatever they were written as.
        return np.asarray(actual != expected.astype(actual.dtype))
    close = np.isclose(widened(actual), widened(expected), relative, absolute, equal_nan=True)
    return np.asarray(~close)


def errors(actual: Array, expected: Array) -> Array:
    with np.errstate(invalid="ignore"):
        gaps = np.abs(widened(actual).reshape(expected.shape) - widened(expected))
    return np.where(np.isnan(gaps), np.inf, gaps)


def difference(
    actuals: Sequence[Array], expecteds: Sequence[Array | None], tolerance: Tolerance
) -> str | None:
    """One line on the first result that differs, or None if all agree."""
    for index, (actual, expected) in enumerate(zip(actuals, expecteds, strict=False)):
        if expected is None:
            continue
        # Raw files of several dynamic dimensions are read flat.
        if actual.size != expected.size or (actual.shape != expected.shape and actual.ndim > 1):
            return f"result {index} has shape {actual.shape}, expected {expected.shape}"
        wrong = differing(actual, expected, tolerance)
        if wrong.size == 1 and wrong.any():
            return f"result {index} is {actual.ravel()[0]!s}, expected {expected.ravel()[0]!s}"
        if wrong.any():
            worst = np.unravel_index(
                np.where(wrong, errors(actual, expected), -1).argmax(), wrong.shape
            )
            return (
                f"{wrong.sum()} of {wrong.size} elements of result {index} differ; the worst, at "
                f"{list(map(int, worst))}, is {actual.reshape(wrong.shape)[worst]!s}, "
                f"expected {expected[worst]!s}"
            )
    return None


def threshold(actual: Array, expected: Array, tolerance: Tolerance) -> float:
    """One absolute bound, as the runtime takes it, that passes `expected` and not `actual`."""
    relative, absolute = bounds(actual, expected, tolerance)
    magnitudes = np.abs(widened(expected))
    allowed = absolute + relative * float(magnitudes[np.isfinite(magnitudes)].max(initial=0))
    wrong = differing(actual, expected, tolerance)
    if actual.size != expected.size or not wrong.any():
        return allowed
    return min(allowed, float(errors(actual, expected)[wrong].max()) / 2)
