"""Follows a NaN or an infinity in a result back to the op that first makes one."""

import re
from collections.abc import Sequence

import numpy as np

from reducers.mlir import functions
from reducers.mlir.ir import Op, Value
from triage.core.blame import Reason
from triage.core.call import Build
from triage.execution.finiteness import what_is_not_finite
from triage.execution.references.table import evaluating
from triage.execution.runtime.comparison import is_finite, is_free_of_nan, widened
from triage.execution.runtime.values import Array
from triage.reduction.first_wrong.parts import Beginning, Part, Parts, by_depth, errors_in
from triage.reduction.recording import Recording
from triage.system import process

_PROMOTE = "--iree-input-promote-f16-to-f32"
_LARGEST_F16 = 65504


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
