"""Runs parts of a function on recorded inputs, and measures each value's error."""

import bisect
import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reducers.mlir.functions import isolate, working_ops
from reducers.mlir.ir import Module, Op, Value
from reducers.mlir.types import shaped
from reducers.model import Answer
from triage.core.blame import ErrorAtDepth, FirstWrong, Reason
from triage.core.case import Tolerance, ToolCase
from triage.core.outcome import Outcome
from triage.execution.pinpoint.model_ops import model_op
from triage.execution.runtime.comparison import Comparison, epsilon, is_float, widened
from triage.execution.runtime.values import Array
from triage.reduction.problem import Problem
from triage.reduction.recording import Recording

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
    is_wrong, absolute = bool(compared.wrong().any()), float(compared.errors.max(initial=0))
    precision = epsilon(compared.precision) if is_float(compared.actual) else 0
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


_MOST_ELEMENTS_OF_A_SHAPE = 16


@dataclass(frozen=True)
class Part:
    """Some ops as a program of their own, and how its run ended."""

    ops: tuple[Op, ...]
    program: Module
    answer: Answer
    outcome: Outcome

    @property
    def fails(self) -> bool:
        return self.answer is Answer.SAME


@dataclass(frozen=True)
class Beginning:
    """Where the failure begins. `part` has `op` last, and has been seen to fail by itself."""

    first_wrong: FirstWrong
    op: Op
    part: Part | None = None


@dataclass(frozen=True)
class Parts:
    """The ops of `function`, in the program that `problem` starts from."""

    problem: Problem[Module, ToolCase]
    function: Op

    @cached_property
    def ops(self) -> list[Op]:
        return working_ops(self.function.blocks[0])

    @cached_property
    def producers(self) -> dict[Value, Op]:
        return {value: op for op in self.ops for value in op.results}

    def operands(self, op: Op) -> list[Value]:
        """What the op is given, with the elements of a list in its place."""
        every = self._every_producer
        found: list[Value] = []
        for value in op.inputs:
            is_list = value in every and value not in self.producers and every[value].operands
            found += self.operands(every[value]) if is_list else [value]
        return found

    def behind(self, values: Collection[Value]) -> list[Op]:
        """The ops that these values depend on, in order."""
        needed, found = set(values), []
        for op in reversed(self.ops):
            if needed.intersection(op.results):
                needed.update(self.operands(op))
                found.append(op)
        return found[::-1]

    def run(self, ops: Sequence[Op], data: dict[int, Array] | None = None) -> Part:
        """Runs the ops alone. `data` takes the place of recorded values."""
        start = self.problem.start
        program = isolate(replace(start, data={**start.data, **(data or {})}), self.function, ops)
        return Part(tuple(ops), program, *self.problem.trial(program))

    def run_alone(self, op: Op) -> Part:
        """Runs one op. If that tells nothing, it gets the ops that compute its shapes too."""
        alone = self.run([op])
        if alone.answer in (Answer.SAME, Answer.PASSES):
            return alone
        needed, kept = set(self.operands(op)), [op]
        for each in reversed(self.ops):
            if any(value in needed and _may_be_a_shape(value) for value in each.results):
                needed.update(self.operands(each))
                kept.insert(0, each)
        return self.run(kept) if len(kept) > 1 else alone

    def window(self, ops: Sequence[Op]) -> Part | None:
        """The shortest run of these ops that fails, ending as early as it can."""
        end = 1 + bisect.bisect(range(1, len(ops)), False, key=lambda n: self.run(ops[:n]).fails)
        ops = self.behind(ops[end - 1].results) if ops else ()
        # Short runs are cheap and likely, so their lengths double.
        for length in (2**power for power in range(len(ops).bit_length() + 1)):
            if (part := self.run(ops[-length:])).fails:
                shorter = (
                    self.run(ops[-n:]) for n in range(length // 2 + 1, min(length, len(ops), 8))
                )
                return next((each for each in shorter if each.fails), part)
        return None

    def described(
        self,
        op: Op,
        reason: Reason,
        explanation: str,
        max_error: float | None = None,
        errors: tuple[ErrorAtDepth, ...] = (),
    ) -> FirstWrong:
        return FirstWrong(
            **vars(model_op(self.problem.start, op)),
            reason=reason,
            explanation=explanation,
            max_error=max_error,
            errors=errors,
        )

    @cached_property
    def _every_producer(self) -> dict[Value, Op]:
        return self.function.producers()


def _may_be_a_shape(value: Value) -> bool:
    shape = shaped(value.type)
    return not shape or ("f" not in shape.element and shape.elements <= _MOST_ELEMENTS_OF_A_SHAPE)
