"""Imitates the rounding of a right implementation, on values that are computed in f64."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from .messages import dtype_named

F32_EPSILON = 2.0**-23
_PRODUCTS = re.compile(
    r"dot|mm\b|matmul|matvec|linear\b|conv(?!ert)|einsum|attention|lstm|gru|rnn", re.IGNORECASE
)
_SUMS = re.compile(
    rf"{_PRODUCTS.pattern}|reduc|sum|mean|var|std|norm|softmax|pool|scan|[fd]ft|linalg\.generic",
    re.IGNORECASE,
)
_PICKS = re.compile(r"(?<!soft)max|min|quantize", re.IGNORECASE)
# Their exponents are rounded, which the result magnifies.
_EXPONENTIALS = re.compile(r"softmax|logsumexp|attention|pow", re.IGNORECASE)
SHIFTED = re.compile(
    r"\b(?:a?sin[eh]?|cos(?:ine)?|tan|atanh|[sc]?elu|expm1|log1p|softplus|log_?sigmoid\w*)\b",
    re.IGNORECASE,
)
"""Functions that are computed by way of a sum with 1 or with pi, as elu is by `exp(x) - 1`. They
are off by a last place of that sum, however small their result."""
# Standard deviations. Kernels approximate functions to a few last places of f32, a running sum
# of n terms drifts by a part of a last place times the root of n, and one rounding is uniform.
_APPROXIMATING, _SUMMING, _ROUNDING = 2 * F32_EPSILON, 0.15 * F32_EPSILON, 0.2


def is_float(array: Any) -> bool:
    return "float" in array.dtype.name or "complex" in array.dtype.name


def widened(array: Any) -> Any:
    """The array in double precision."""
    return array.astype(np.complex128 if array.dtype.kind == "c" else np.float64)


def epsilon(dtype: Any) -> float:
    """The distance from 1 to the next number of this type."""
    one = np.ones((), dtype).real
    return float(np.nextafter(one, one + one) - one)


def flushed_below(dtype: Any) -> float:
    """What may become 0: IREE flushes subnormal numbers, which matters only in f16."""
    return 2.0**-14 if dtype == np.float16 else 0


def sum_length(op: str, operands: Sequence[Sequence[int]], result: Sequence[int]) -> int:
    """About how many terms the op adds up for each element, by its name and its shapes."""
    if not operands or not _SUMS.search(op) or _PICKS.search(op):
        return 1
    contracted = min((max(shape) for shape in operands if len(shape) > 1), default=1)
    longest = max(operands[0], default=1) if len(operands[0]) < 2 and len(operands) < 3 else 1
    return max(contracted, longest, math.prod(operands[0]) // max(math.prod(result), 1))


def nudged(array: Any, steps: Any) -> Any:
    """The array in f64, moved by these relative steps.

    A number that needs only half of its type's digits, such as an exponent of 2, was not rounded
    and stays.
    """
    wide = widened(array)
    with np.errstate(all="ignore"):
        digits = np.frexp(np.abs(wide))[0] * 2 ** (math.log2(2 / epsilon(array.dtype)) // 2)
        return np.where(digits == np.round(digits), wide, wide * (1 + steps))


class Arithmetic:
    """One right implementation, chosen by `seed`: 0 rounds each op once, and None rounds nothing.

    Seeds 1 and 2, 3 and 4 and so on err in opposite ways, so that a value near a jump, as of a
    quantizer, crosses it in one of them. No float is computed more finely than in `coarsest`.
    """

    def __init__(self, seed: int | None, coarsest: str) -> None:
        self.is_exact, self._coarsest = seed is None, dtype_named(coarsest)
        self._random = np.random.default_rng(((seed or 0) + 1) // 2)
        self._sign = (-1) ** seed if seed else 0

    def terms(self, op: str, array: Any, shapes: Sequence[Sequence[int]]) -> Any:
        """An op's first operand. A rounded result is the exact one of slightly other values."""
        if self.is_exact or not is_float(array):
            return array
        if SHIFTED.search(op):
            last_place = epsilon(array.dtype) * np.nan_to_num(np.abs(widened(array)) + 1, posinf=0)
            return np.asarray(widened(array) + self._noise(array, 2 * _ROUNDING) * last_place)
        spread = _SUMMING * math.sqrt(sum_length(op, shapes, shapes[0]) - 1)
        if _EXPONENTIALS.search(op):
            spread += 2 * _ROUNDING * epsilon(array.dtype)
        return nudged(array, self._noise(array, spread)) if spread else array

    def result(self, op: str, exact: Any, dtype: Any, shapes: Sequence[Sequence[int]]) -> Any:
        """An op's result as its type `dtype` holds it. What that holds exactly has no error."""
        if self.is_exact or not is_float(exact):
            return exact
        held = dtype if exact.dtype.kind == "c" else max(dtype, self._coarsest, key=epsilon)
        terms = sum_length(op, shapes, exact.shape)
        inside = _APPROXIMATING + _SUMMING * math.sqrt(terms - 1)
        # Products are summed in f32 at least. Other sums may be pairwise, in the type itself.
        roundings = 1 if _PRODUCTS.search(op) else 1 + math.log2(terms)
        last_places = _ROUNDING * math.sqrt(roundings) * epsilon(held)
        spread = max(inside * min(epsilon(held) / F32_EPSILON, 1), last_places)
        with np.errstate(all="ignore"):
            plain, moved = exact.astype(held), exact * (1 + self._noise(exact, spread))
            rounded = np.where(plain == exact, plain, np.asarray(moved).astype(held)).astype(dtype)
        is_flushed = np.abs(exact) < abs(self._sign) * flushed_below(held)
        return np.where(is_flushed, np.zeros((), dtype), rounded)

    def _noise(self, array: Any, spread: float) -> Any:
        return self._sign and self._sign * spread * self._random.standard_normal(array.shape)
