"""How far each recorded value is from the reference's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reducers.mlir.ir import Op
from reducers.mlir.module import Module
from triage.model.blame import ErrorAtDepth
from triage.model.tolerance import Tolerance
from triage.pinpoint.model_ops import model_op
from triage.reduction.recording import Recording
from triage.runtime.comparison import Comparison, epsilon, is_float, widened

_ROWS = 12


@dataclass(frozen=True)
class Error:
    """The largest error of a value. The default is that of one which is exactly right."""

    absolute: float = 0.0
    relative: float = 0.0
    """As a part of the largest right element."""
    is_wrong: bool = False
    precision: float = 0.0
    """The relative error that one rounding makes."""


def error_of(compared: Comparison) -> Error:
    if not compared.are_alike:
        return Error(math.inf, math.inf, True)
    sizes = np.abs(widened(compared.expected))
    largest = float(sizes.max(initial=0, where=np.isfinite(sizes))) or 1.0
    is_wrong = bool(compared.wrong().any())
    # Signless integers come back signed, which is no error.
    absolute = float(compared.errors.max(initial=0)) if is_wrong or is_float(compared.actual) else 0
    precision = epsilon(compared.actual) if is_float(compared.actual) else 0
    return Error(absolute, absolute / largest, is_wrong, precision)


def errors_in(recording: Recording, tolerance: Tolerance) -> dict[int, Error]:
    """By the id of each value that both sides have recorded."""
    return {
        id_: error_of(Comparison(0, array, recording.right[id_], tolerance))
        for id_, array in recording.seen.items()
        if id_ in recording.right
    }


def worst(errors: Sequence[Error]) -> Error:
    """The largest of the wrong ones, else of all."""
    return max(errors, key=lambda error: (error.is_wrong, error.relative), default=Error())


def by_depth(
    module: Module, ops: Sequence[Op], errors: dict[int, Error], found: Op
) -> tuple[ErrorAtDepth, ...]:
    """The errors of evenly spaced ops, of the one that was `found`, and of the one before it."""
    own = ([errors[v.id] for v in op.results if v.id in errors] for op in ops)
    rows = [
        (depth, op, worst(each))
        for depth, (op, each) in enumerate(zip(ops, own, strict=True), 1)
        if each
    ]
    chosen = {round(at) for at in np.linspace(0, len(rows) - 1, min(len(rows), _ROWS))}
    chosen.update(at - back for at, row in enumerate(rows) if row[1] is found for back in (0, 1))
    return tuple(
        ErrorAtDepth(
            depth, (named := model_op(module, op)).name or named.op, finite(error.relative)
        )
        for at, (depth, op, error) in enumerate(rows)
        if at in chosen
    )


def finite(number: float) -> float | None:
    """The number to three digits, if JSON and a plot can hold it."""
    return float(f"{number:.3g}") if math.isfinite(number) else None
