"""Finds the first op that is wrong when it is given right inputs.

The recording shows where the error jumps. Those ops are run alone, on the reference's values. If
each is right, then either rounding has piled up, or the bug needs ops to be compiled together.
"""

from dataclasses import dataclass
from functools import cached_property

from reducers.mlir import functions
from reducers.mlir.ir import Op
from triage.core.blame import Reason
from triage.execution.pinpoint.model_ops import model_op
from triage.execution.runtime.comparison import comparisons, difference
from triage.reduction.first_wrong.parts import (
    Beginning,
    Error,
    Part,
    Parts,
    by_depth,
    error_of,
    errors_in,
    finite,
    worst,
)
from triage.reduction.recording import Recording
from triage.system.progress import counted

_JUMP = 4
_MOST_SUSPECTS = 10
_ALONE = "It is wrong by itself, when it is given the right inputs."
_PILED_UP = (
    "It is right when it is given the right inputs, and only passes on the error of its operands: "
    "rounding has piled up."
)


def first_wrong_value(parts: Parts, recording: Recording) -> Beginning | None:
    """None if no part of the function fails by itself."""
    return _Search(parts, recording).beginning()


@dataclass(frozen=True)
class _Search:
    parts: Parts
    recording: Recording

    def beginning(self) -> Beginning | None:
        for op in self._suspects():
            part = self.parts.run_alone(op)
            # An approximation that is a little off must not hide a plain mistake further on.
            if part.fails and (self._error_alone(part).is_wrong or not self._wrong):
                return self._found(op, Reason.OP, _ALONE, part)
        if self._wrong and self._is_faithful(self._wrong[0]):
            return self._found(self._wrong[0], Reason.ROUNDING, _PILED_UP)
        ops = self.parts.behind(self._wrong[0].results) if self._wrong else self._ops
        if not (window := self.parts.window(ops)):
            return None
        if len(window.ops) == 1:
            return self._found(window.ops[0], Reason.OP, _ALONE, window)
        if not self._wrong and self._is_gradual(window):
            return self._found(window.ops[-1], Reason.ROUNDING, _PILED_UP)
        first = model_op(self.parts.problem.start, window.ops[0])
        explanation = (
            f"It is right by itself, and wrong when it is compiled with the "
            f"{counted(len(window.ops) - 1, 'op')} before it, from {first.op} on."
        )
        return self._found(window.ops[-1], Reason.FUSION, explanation, window)

    @cached_property
    def _errors(self) -> dict[int, Error]:
        return errors_in(self.recording, self.parts.problem.runner.tolerance)

    @cached_property
    def _ops(self) -> list[Op]:
        """Those that lead to a wrong result."""
        results = functions.returned(self.parts.function)
        wrong = [each for each in results if self._errors.get(each.id, Error()).is_wrong]
        return self.parts.behind(wrong or results)

    @cached_property
    def _wrong(self) -> list[Op]:
        return [op for op in self._ops if self._error(op).is_wrong]

    def _error(self, op: Op) -> Error:
        return worst([self._errors.get(value.id, Error()) for value in op.results])

    def _jump(self, op: Op) -> float:
        """How many times larger its error is than that of its operands."""
        given = [self._errors.get(value.id, Error()).relative for value in self.parts.operands(op)]
        own = self._error(op)
        return own.relative / max(*given, own.precision, 1e-30) if own.relative not in given else 1

    def _suspects(self) -> list[Op]:
        """The first op with a wrong result and those with the largest jumps, in order."""
        jumping = [op for op in self._wrong or self._ops if self._jump(op) > _JUMP]
        largest = {*self._wrong[:1], *sorted(jumping, key=self._jump)[-_MOST_SUSPECTS:]}
        return [op for op in self._ops if op in largest]

    def _is_faithful(self, op: Op) -> bool:
        """Whether the reference, given the operands that the op really got, agrees with it."""
        seen, tolerance = self.recording.seen, self.parts.problem.runner.tolerance
        part = self.parts.run([op], seen)
        entry = functions.entry_points(part.program)[0]
        own = [seen[value.id] for value in functions.returned(entry) if value.id in seen]
        right = part.outcome.expected
        return len(own) == len(right) > 0 and not difference(comparisons(own, right, tolerance))

    def _is_gradual(self, window: Part) -> bool:
        """Whether the error is small, and about as large when the ops are compiled apart."""
        alone = self._error_alone(window)
        return not alone.is_wrong and _JUMP * self._error(window.ops[-1]).relative > alone.relative

    def _error_alone(self, part: Part) -> Error:
        tolerance = self.parts.problem.runner.tolerance
        compared = comparisons(part.outcome.outputs, part.outcome.expected, tolerance)
        return worst(list(map(error_of, compared)))

    def _found(self, op: Op, reason: Reason, why: str, part: Part | None = None) -> Beginning:
        error = self._error_alone(part) if part else self._error(op)
        table = by_depth(self.parts.problem.start, self.parts.ops, self._errors, op)
        return Beginning(
            self.parts.described(op, reason, why, finite(error.absolute), table), op, part
        )
