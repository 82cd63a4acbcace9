"""Tells a wrong result from rounding, by measuring how far the right one moves by itself.

The inputs are nudged in their last digits, as a fused multiply-add or another order of summing
would nudge what lies between them and the results.
"""

import contextlib
import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reducers.mlir.module import Module
from reducers.mlir.types import SCALAR
from triage.core.call import Call, Tensor
from triage.core.outcome import Outcome
from triage.execution.references.interface import Evaluate
from triage.execution.runtime import values
from triage.execution.runtime.comparison import Comparison, distance, epsilon, is_float, widened
from triage.execution.runtime.values import Array, type_of
from triage.system.errors import TriageError

ONLY_ROUNDING = (
    "Some elements differ by more, but the right values move as much when the inputs are nudged in "
    "their last digits. That is rounding, as from a fused multiply-add or reassociation."
)
_AT_A_JUMP = (
    "The wrong elements also change when the inputs are nudged in their last digits, so this may "
    "be rounding and not a bug."
)
_OVERFLOW = (
    "Each wrong element is infinite or NaN on one side, and the program computes in f16, so this "
    "may be overflow and not a bug."
)
_LAST_PLACES = 2
_NUDGES = 4
_WELL_OUTSIDE = 8
_SMALL = 0.25


def can_nudge(call: Call) -> bool:
    """Whether the call has inputs of floats that we can read."""
    with contextlib.suppress(TriageError):
        return any(array is not None and is_float(array) for array in values.arrays_of(call.inputs))
    return False


def beyond(
    compared: Sequence[Comparison], call: Call, evaluate: Evaluate
) -> tuple[list[Array], tuple[str, ...]]:
    """For each result, the elements that rounding does not explain; and a doubt, if one remains."""
    first = evaluate(call).outputs
    moves = _moves(compared, first, [evaluate(_nudged(call, way, 1)) for way in range(_NUDGES)])
    # Noise of the size of the type's own precision hides no mistake that can be told from it.
    wrong = [
        each.wrong(noise=_WELL_OUTSIDE * moved) & (is_float(each.actual) | (moved == 0))
        for each, moved in zip(compared, moves, strict=True)
    ]
    if any(map(np.any, wrong)):
        return wrong, ()
    # At a jump, as of floor or a comparison, a larger nudge moves the result no further.
    further = _moves(compared, first, [evaluate(_nudged(call, way, 16)) for way in range(_NUDGES)])
    jumps = [
        each.wrong() & ((moved > _SMALL * more) | (not is_float(each.actual)))
        for each, moved, more in zip(compared, moves, further, strict=True)
    ]
    return jumps, (_AT_A_JUMP,)


def overflow(
    compared: Sequence[Comparison], wrong: Sequence[Array], outline: Module | None
) -> tuple[str, ...]:
    """A doubt, if the wrong elements may have left the narrow range of f16 on one side only."""
    errors = (each.errors[mask] for each, mask in zip(compared, wrong, strict=True))
    is_narrow = outline is not None and "f16" in SCALAR.findall(outline.text)
    are_alike = all(each.are_alike for each in compared)
    return (
        (_OVERFLOW,) if is_narrow and are_alike and all(np.isinf(e).all() for e in errors) else ()
    )


def _moves(
    compared: Sequence[Comparison], first: Sequence[Array], runs: Sequence[Outcome]
) -> list[Array]:
    """For each result, how far each element gets from `first` in any of the runs."""
    moves = []
    for each in compared:
        at, moved = each.index, np.zeros(each.expected.shape)
        for outputs in (run.outputs for run in runs if first and run.outputs and each.are_alike):
            if outputs[at].size == first[at].size == moved.size:
                moved = np.maximum(moved, distance(outputs[at], first[at]).reshape(moved.shape))
        moves.append(moved)
    return moves


def _nudged(call: Call, way: int, times: int) -> Call:
    """The call with its floats moved. Each two ways are opposite.

    The second two ways turn every other input round, so that elements which are compared or
    divided with each other are sure to move apart in one of them.
    """
    arrays = [array for array in values.arrays_of(call.inputs) if array is not None]
    is_turned = way >= 2 and sum(map(is_float, arrays)) > 1
    random, signs = np.random.default_rng(0 if is_turned else way // 2), itertools.count()

    def moved(array: Array) -> Tensor:
        if is_float(array):
            sign = (-1) ** (way + is_turned * next(signs))
            step = random.choice([-1, 1], array.shape) * sign * times * _LAST_PLACES
            array = np.asarray(widened(array) * (1 + step * epsilon(array))).astype(array.dtype)
        return Tensor(array, type_of(array).rpartition("x")[2])

    return replace(call, inputs=tuple(map(moved, arrays)))
