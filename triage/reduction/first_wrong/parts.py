"""Runs parts of a function on recorded inputs, and measures each value's error."""

import bisect
import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reducers.mlir.functions import isolate, working_ops
from reducers.mlir.ir import Module, Op, Value
from reducers.mlir.types import shaped
from reducers.model import Answer
from triage.core.blame import ErrorAtDepth, FirstWrong, Reason
from triage.core.case import ToolCase
from triage.core.outcome import Outcome
from triage.execution.pinpoint.model_ops import model_op
from triage.execution.runtime.comparison import Comparison, epsilon, is_float, widened
from triage.reduction.problem import Problem
from triage.reduction.recording import Recording

_ROWS, _MOST_ELEMENTS_OF_A_SHAPE = 12, 16


@dataclass(frozen=True)
class Error:
    """The largest error of a value. The default is that of one which is exactly right."""

    absolute: float = 0.0
    relative: float = 0.0
    """As a part of the largest right element."""
    is_wrong: bool = False
    precision: float = 0.0
    """The relative error that one rounding makes."""

    @classmethod
    def of(cls, compared: Comparison) -> "Error":
        if not compared.are_alike:
            return cls(math.inf, math.inf, True)
        sizes = np.abs(widened(compared.expected))
        largest = float(sizes.max(initial=0, where=np.isfinite(sizes))) or 1.0
        is_wrong, absolute = bool(compared.wrong().any()), float(compared.errors.max(initial=0))
        precision = epsilon(compared.precision) if is_float(compared.actual) else 0
        return cls(absolute, absolute / largest, is_wrong, precision)


def worst(errors: Iterable[Error]) -> Error:
    """The largest of the wrong ones, else of all."""
    return max(errors, key=lambda error: (error.is_wrong, error.relative), default=Error())


def _finite(number: float) -> float | None:
    """The number to three digits, if JSON and a plot can hold it."""
    return float(f"{number:.3g}") if math.isfinite(number) else None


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
    recording: Recording

    @cached_property
    def errors(self) -> dict[int, Error]:
        """By the id of each value that both sides have recorded."""
        seen, right = self.recording.seen, self.recording.right
        tolerance, ids = self.problem.runner.tolerance, seen.keys() & right.keys()
        return {id_: Error.of(Comparison(0, seen[id_], right[id_], tolerance)) for id_ in ids}

    def error_in(self, values: Iterable[Value]) -> Error:
        return worst(self.errors.get(value.id, Error()) for value in values)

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

    def run(self, ops: Sequence[Op]) -> Part:
        """Runs the ops alone, on their recorded inputs."""
        program = isolate(self.problem.start, self.function, ops)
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
                lengths = range(length // 2 + 1, min(length, len(ops), 8))
                shorter = (self.run(ops[-n:]) for n in lengths)
                return next((each for each in shorter if each.fails), part)
        return None

    def beginning(
        self, op: Op, reason: Reason, why: str, part: Part | None = None, error: float = math.inf
    ) -> Beginning:
        """`error` is the largest absolute one of the op's results, if they were compared."""
        first = FirstWrong(**vars(model_op(self.problem.start, op)), reason=reason, explanation=why)
        first = replace(first, max_error=_finite(error), errors=self._by_depth(op))
        return Beginning(first, op, part)

    def _by_depth(self, found: Op) -> tuple[ErrorAtDepth, ...]:
        """The errors of evenly spaced ops, of the op that was `found`, and of the one before it."""
        numbered = enumerate(self.ops, 1)
        rows = [(n, op) for n, op in numbered if any(v.id in self.errors for v in op.results)]
        chosen = {round(at) for at in np.linspace(0, len(rows) - 1, min(len(rows), _ROWS))}
        chosen.update(at - n for at, (_, op) in enumerate(rows) if op is found for n in (0, 1))

        def row(depth: int, op: Op) -> ErrorAtDepth:
            named, error = model_op(self.problem.start, op), self.error_in(op.results)
            return ErrorAtDepth(depth, named.name or named.op, _finite(error.relative))

        return tuple(row(*each) for at, each in enumerate(rows) if at in chosen)

    @cached_property
    def _every_producer(self) -> dict[Value, Op]:
        return self.function.producers()


def _may_be_a_shape(value: Value) -> bool:
    shape = shaped(value.type)
    return not shape or ("f" not in shape.element and shape.elements <= _MOST_ELEMENTS_OF_A_SHAPE)
