"""Finds the first op that is wrong, crashes or makes a NaN when it is given right inputs.

The recording shows where the error jumps. Those ops are run alone, on the reference's values, and
judged as the whole was. If each is right, the shortest run of ops that is wrong is sought.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reducers.mlir.ir import Op, Value
from triage.core.blame import Reason
from triage.core.case import Build, Call
from triage.core.kinds.table import Sought
from triage.core.outcome import Failed, wrong_result
from triage.execution.judging import what_is_not_finite
from triage.execution.pinpoint.model_ops import model_op
from triage.execution.references.table import evaluating
from triage.execution.runtime import comparison
from triage.execution.runtime.comparison import comparisons_in, is_clearly_wrong, is_finite
from triage.reduction.first_wrong.parts import Beginning, Error, Part, Parts, worst
from triage.reduction.oracles import RunOracle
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
_FUSED = "It is right by itself, and wrong when it is compiled with the {} before it, from {} on."
_PROMOTE = "--iree-input-promote-f16-to-f32"
_LARGEST_F16 = 65504


def first_wrong_value(parts: Parts) -> Beginning | None:
    """None if no part of the function fails by itself."""
    tolerance, results = parts.problem.runner.tolerance, parts.function.returned
    ops = parts.behind([each for each in results if parts.error_in([each]).is_wrong] or results)

    def error(part: Part) -> Error:
        return worst(map(Error.of, comparisons_in(part.outcome, tolerance)))

    def wrong_alone(op: Op, part: Part) -> Beginning:
        why = " ".join([_ALONE, *part.outcome.notes[1:2]])  # That note has a right build's error.
        return parts.beginning(op, Reason.OP, why, part, error(part).absolute)

    slightly_wrong: list[tuple[Op, Part]] = []
    for op in _suspects(parts, ops):
        if (part := parts.run_alone(op)).fails:
            # An approximation that is a little off must not hide a plain mistake further on.
            if is_clearly_wrong(part.outcome, tolerance):
                return wrong_alone(op, part)
            slightly_wrong.append((op, part))
    if slightly_wrong:
        return wrong_alone(*max(slightly_wrong, key=lambda each: error(each[1]).relative))
    if not (window := parts.window(ops)):
        return None
    *before, last = window.ops
    if not before:
        return wrong_alone(last, window)
    recorded = parts.error_in(last.results)  # In the recording, the ops were compiled apart.
    if _JUMP * recorded.relative > error(window).relative:
        return parts.beginning(last, Reason.ROUNDING, _PILED_UP, None, recorded.absolute)
    why = _FUSED.format(counted(len(before), "op"), model_op(parts.problem.start, before[0]).op)
    return parts.beginning(last, Reason.FUSION, why, window, error(window).absolute)


def _suspects(parts: Parts, ops: Sequence[Op]) -> list[Op]:
    """The first op with a wrong result and those with the largest jumps, in order."""

    def jump(op: Op) -> float:
        """How many times larger its error is than that of its operands."""
        given = [parts.error_in([value]).relative for value in parts.operands(op)]
        own = parts.error_in(op.results)
        return own.relative / max(*given, own.precision, 1e-30) if own.relative not in given else 1

    wrong = [op for op in ops if parts.error_in(op.results).is_wrong]
    jumping = sorted((op for op in wrong or ops if jump(op) > _JUMP), key=jump)
    largest = {*wrong[:1], *jumping[-_MOST_SUSPECTS:]}
    return [op for op in ops if op in largest]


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
                return parts.beginning(op, Reason.OP, _WRONG_ALONE, alone)
        elif crashes(alone) and (alone := parts.run(alone.ops)).fails:
            return parts.beginning(op, Reason.OP, _CRASHES, alone)
    return None


def first_not_finite(parts: Parts) -> Beginning | None:
    """None if no part of the function gives a NaN or an infinity by itself."""
    op = _traced(parts)
    if not (part := parts.run_alone(op) if op else None) or not part.fails:
        ops = parts.behind(op.results if op else parts.function.returned)
        part = parts.window(ops)
    if not part:
        return None
    op, outputs = part.ops[-1], part.outcome.outputs
    bad = next((array for array in outputs if not is_finite([array])), np.zeros(0))
    sentences = [f"It gives {what_is_not_finite(bad)}."]
    if not is_finite(parts.problem.start.data.get(value.id) for value in parts.operands(op)):
        sentences.append("One of its operands is not finite already.")
    sentences += (overflow := _overflow(parts, part))
    known = parts.recording.right
    if right := [known[value.id] for value in op.results if value.id in known]:
        there = "is finite there" if is_finite(right) else "has it too"
        sentences.append(f"The reference {there}.")
    reason = Reason.OVERFLOW if overflow else Reason.NOT_FINITE
    return parts.beginning(op, reason, " ".join(sentences), part)


def _traced(parts: Parts) -> Op | None:
    """A mask of -inf is as the model means it, so a NaN, or what the reference lacks, is first."""
    recording = parts.recording

    def rank(value: Value) -> tuple[bool, bool]:
        is_new = is_finite([recording.right.get(value.id)])
        return is_new, not comparison.is_free_of_nan([recording.seen[value.id]])

    def worst_of(values: Sequence[Value]) -> Value | None:
        computed = (value for value in values if value in parts.producers)
        bad = [value for value in computed if not is_finite([recording.seen.get(value.id)])]
        return max(bad, key=rank, default=None)

    value = worst_of(parts.function.returned)
    while value and (before := worst_of(parts.operands(parts.producers[value]))):
        if rank(value)[0] and not rank(before)[0]:
            break
        value = before
    return parts.producers[value] if value else None


def _overflow(parts: Parts, part: Part) -> list[str]:
    """A sentence, if the part computes in f16 and has been seen to be finite in f32."""
    if not any(re.search(r"(?<!b)f16", value.type) for value in part.program.root.defined()):
        return []
    with process.scratch() as folder:
        case = parts.problem.form.realize(part.program, parts.problem.case, folder)
        call = case.call or Call()
        build = Build(case.command.setting(_PROMOTE), call.flags)
        with evaluating(parts.problem.runner, case.program, part.program, build) as evaluate:
            wide = evaluate(call).outputs
    if not wide or not is_finite(wide):
        return []
    largest = max(float(np.abs(comparison.widened(array)).max(initial=0)) for array in wide)
    if largest > _LARGEST_F16:
        return [f"It overflows f16, which ends at {_LARGEST_F16}: in f32 it reaches {largest:.6g}."]
    return ["In f32 it is finite, so a step within it overflows or underflows f16."]
