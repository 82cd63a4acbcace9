"""Finds the first op that is wrong, crashes or makes a NaN when it is given right inputs.

The recording shows where the error jumps. Those ops are run alone, on the reference's values, and
judged as the whole was. If each is right, the shortest run of ops that is wrong is sought.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reducers.mlir import functions
from reducers.mlir.ir import Op, Value
from triage.core.blame import Reason
from triage.core.case import Build
from triage.core.kinds.table import Sought
from triage.core.kinds.wrong_result import wrong_result
from triage.core.outcome import Failed
from triage.execution.judging import what_is_not_finite
from triage.execution.pinpoint.model_ops import model_op
from triage.execution.references.table import evaluating
from triage.execution.runtime.comparison import (
    comparisons_in,
    is_clearly_wrong,
    is_finite,
    is_free_of_nan,
    widened,
)
from triage.execution.runtime.values import Array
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
from triage.reduction.oracles import RunOracle
from triage.reduction.recording import Recording
from triage.system import process
from triage.system.progress import counted

_JUMP = 4
_MOST_SUSPECTS = 10
_ALONE = "It is wrong by itself, when it is given the right inputs."
_CRASHES = "It crashes by itself, when it is given the right inputs."
_WRONG_ALONE = (
    "The program crashes only with this op. By itself it gives wrong values in place of the "
    "crash, as a read out of bounds does."
)
_PILED_UP = (
    "It is right when it is given the right inputs, and only passes on the error of its operands: "
    "rounding has piled up."
)
_PROMOTE = "--iree-input-promote-f16-to-f32"
_LARGEST_F16 = 65504


def first_wrong_value(parts: Parts, recording: Recording) -> Beginning | None:
    """None if no part of the function fails by itself."""
    return _Search(parts, recording).beginning()


def first_crashing_op(parts: Parts) -> Beginning | None:
    """Halves the function for as long as a half fails.

    An op that reads out of bounds crashes only where nothing lies beside its buffer. So a wrong
    result of a part counts too, if no part crashes and the function without that op does not.
    """
    oracle = RunOracle(Sought(wrong_result("")))
    compared, ops = replace(parts, problem=replace(parts.problem, oracle=oracle)), parts.ops

    def crashes(part: Part) -> bool:
        return isinstance(part.outcome, Failed) and not part.fails

    while len(ops) > 1:
        first, second = ops[: len(ops) // 2], ops[len(ops) // 2 :]
        part = compared.run(first)
        ops = first if crashes(part) or (part.fails and not parts.run(second).fails) else second
    for op in ops:
        if (alone := compared.run_alone(op)).fails:
            rest = [each for each in parts.ops if each is not op]
            if not (rest and parts.run(rest).fails):
                return Beginning(parts.described(op, Reason.OP, _WRONG_ALONE), op, alone)
        elif crashes(alone) and (alone := parts.run(alone.ops)).fails:
            return Beginning(parts.described(op, Reason.OP, _CRASHES), op, alone)
    return None


@dataclass(frozen=True)
class _Search:
    parts: Parts
    recording: Recording

    def beginning(self) -> Beginning | None:
        slightly_wrong: dict[Op, Part] = {}
        for op in self._suspects():
            if (part := self.parts.run_alone(op)).fails:
                # An approximation that is a little off must not hide a plain mistake further on.
                if is_clearly_wrong(part.outcome, self.parts.problem.runner.tolerance):
                    return self._found(op, Reason.OP, _ALONE, part)
                slightly_wrong[op] = part
        if slightly_wrong:
            op = max(slightly_wrong, key=lambda op: self._error_alone(slightly_wrong[op]).relative)
            return self._found(op, Reason.OP, _ALONE, slightly_wrong[op])
        if not (window := self.parts.window(self._ops)):
            return None
        if len(window.ops) == 1:
            return self._found(window.ops[0], Reason.OP, _ALONE, window)
        if self._is_gradual(window):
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

    def _is_gradual(self, window: Part) -> bool:
        """Whether the error is about as large when the ops are compiled apart."""
        return _JUMP * self._error(window.ops[-1]).relative > self._error_alone(window).relative

    def _error_alone(self, part: Part) -> Error:
        compared = comparisons_in(part.outcome, self.parts.problem.runner.tolerance)
        return worst(list(map(error_of, compared)))

    def _found(self, op: Op, reason: Reason, why: str, part: Part | None = None) -> Beginning:
        error = self._error_alone(part) if part else self._error(op)
        table = by_depth(self.parts.problem.start, self.parts.ops, self._errors, op)
        return Beginning(
            self.parts.described(op, reason, why, finite(error.absolute), table), op, part
        )


def first_not_finite(parts: Parts, recording: Recording) -> Beginning | None:
    """None if no part of the function gives a NaN or an infinity by itself."""
    op = _traced(parts, recording)
    if not (part := parts.run_alone(op) if op else None) or not part.fails:
        ops = parts.behind(op.results if op else functions.returned(parts.function))
        part = parts.window(ops)
    if not part:
        return None
    op, outputs = part.ops[-1], part.outcome.outputs
    bad = next((array for array in outputs if not is_finite([array])), np.zeros(0))
    sentences = [f"It gives {what_is_not_finite(bad)}."]
    if not is_finite(parts.problem.start.data.get(value.id) for value in parts.operands(op)):
        sentences.append("One of its operands is not finite already.")
    sentences += (overflow := _overflow(parts, part))
    if right := [recording.right[v.id] for v in op.results if v.id in recording.right]:
        sentences.append(
            f"The reference {'is finite there' if is_finite(right) else 'has it too'}."
        )
    errors = errors_in(recording, parts.problem.runner.tolerance)
    reason = Reason.OVERFLOW if overflow else Reason.NOT_FINITE
    table = by_depth(parts.problem.start, parts.ops, errors, op)
    return Beginning(parts.described(op, reason, " ".join(sentences), None, table), op, part)


def _traced(parts: Parts, recording: Recording) -> Op | None:
    """A mask of -inf is as the model means it, so a NaN, or what the reference lacks, is first."""

    def rank(value: Value) -> tuple[bool, bool]:
        is_new = is_finite([recording.right.get(value.id)])
        return is_new, not is_free_of_nan([recording.seen[value.id]])

    def worst_of(values: Sequence[Value]) -> Value | None:
        computed = (value for value in values if value in parts.producers)
        bad = [value for value in computed if not is_finite([recording.seen.get(value.id)])]
        return max(bad, key=rank, default=None)

    value = worst_of(functions.returned(parts.function))
    while value and (before := worst_of(parts.operands(parts.producers[value]))):
        if rank(value)[0] and not rank(before)[0]:
            break
        value = before
    return parts.producers[value] if value else None


def _overflow(parts: Parts, part: Part) -> list[str]:
    """A sentence, if the part computes in f16 and has been seen to be finite in f32."""
    if not any(re.search(r"(?<!b)f16", value.type) for value in part.program.root.defined()):
        return []
    if not (wide := _promoted(parts, part)) or not is_finite(wide):
        return []
    largest = max(float(np.abs(widened(array)).max(initial=0)) for array in wide)
    if largest > _LARGEST_F16:
        return [f"It overflows f16, which ends at {_LARGEST_F16}: in f32 it reaches {largest:.6g}."]
    return ["In f32 it is finite, so a step within it overflows or underflows f16."]


def _promoted(parts: Parts, part: Part) -> Sequence[Array]:
    problem = parts.problem
    with process.scratch() as folder:
        case = problem.form.realize(part.program, problem.case, folder)
        if not case.call:
            return ()
        build = Build(case.command.setting(_PROMOTE), case.call.flags)
        with evaluating(problem.runner, case.program, part.program, build) as evaluate:
            return evaluate(case.call).outputs
