"""Finds the phase, the pass and the dispatch of a failure, and the input's ops behind it."""

from dataclasses import replace
from itertools import islice

from reducers.engine import Effort
from reducers.mlir.functions import all_functions, is_support, working_ops
from reducers.mlir.ir import Module, op_name
from triage.core.blame import Blame, Reason
from triage.core.case import ToolCase
from triage.core.kinds.interface import Level
from triage.core.kinds.table import is_pass_error, same_bug
from triage.core.outcome import Stage
from triage.execution.pinpoint import lines
from triage.execution.pinpoint.dumps import Compilation
from triage.execution.pinpoint.model_ops import computing_ops, holds, model_op, model_ops, ops_at
from triage.execution.pinpoint.trace import trace
from triage.execution.steps import execute
from triage.projects.iree.tools import dispatch_in
from triage.reduction.problems.choosing import problem_for
from triage.reduction.problems.compile_failure import slices, suspects_of
from triage.reproduction.attempts import Occurrence
from triage.system import process
from triage.system.errors import TriageError

_FEWEST_OPS_TO_SLICE = 40
_MOST_SLICES = 3
_MOST_CALLS = 60
_MOST_LINES = 40


def failing_slice(
    seen: Occurrence[ToolCase], outline: Module | None
) -> tuple[ToolCase, Module] | None:
    """The few ops around an error's location, if they fail in the same way.

    They compile in a moment, and their dumps hold no other ops of the offender's name.
    """
    case, failure = seen.case, seen.failure
    is_error = failure.stage is Stage.COMPILE and is_pass_error(failure)
    if not (is_error and outline and outline.op_count > _FEWEST_OPS_TO_SLICE):
        return None
    candidates = slices(replace(outline, prints_locations=True), suspects_of(failure, outline))
    for each in islice(candidates, _MOST_SLICES):
        each.write(path := process.lasting_scratch() / case.program.name)
        part = ToolCase(path, case.command)
        if same_bug(failure, execute(seen.runner, part).failure, Level.EXACT):
            return part, each
    return None


def locate(
    seen: Occurrence[ToolCase], outline: Module | None, part: ToolCase | None = None
) -> Blame:
    """Where the failure is, from the stack, or from the dumps of the case or of a failing part."""
    case, failure = seen.case, seen.failure
    if failure.stage is Stage.RUN:
        names = " ".join([*(frame.function or "" for frame in failure.frames), seen.outcome.log])
        return Blame("runtime", dispatch_in(names))
    found = trace(seen.runner, part or case, failure)
    if part and found.dispatch:  # A part numbers its dispatches anew.
        holders = lines.dispatches_at(Compilation(seen.runner, case), failure.locations)
        if len(holders) != 1:
            return locate(seen, outline)
        found = replace(found, dispatch=holders[0])
    pointed = lines.telling(lines.pointed_at(failure, case.program), case.program, outline)
    return replace(found, lines=pointed or lines.telling(found.lines, case.program, outline))


def with_origin(found: Blame, step: Compilation, outline: Module | None, op: str | None) -> Blame:
    """`found` with the op, and with the pass that first makes it unless the input has it."""
    maker = step.first_maker(op) if op and not holds(outline, op) else None
    return replace(found, op=op, introduced_by=maker)


def with_sole_op(found: Blame, reduced: Module | None) -> Blame:
    """`found` with the one op that a reduced program computes as the cause's, if it has none."""
    functions = all_functions(reduced.root) if reduced else ()
    ops = [op for each in functions for block in each.blocks for op in working_ops(block)]
    if not found.cause or found.cause.op or len({*map(op_name, ops)}) != 1:
        return found
    name = op_name(ops[0])
    # A loop that the reduction has left is needed, so its body is no likelier to be the cause.
    said = "All of the program is inside" if ops[0].dialect == "scf" else "The program's only op is"
    reason = f"{found.cause.reason} {said} {name}."
    return replace(found, cause=replace(found.cause, op=name, reason=reason))


def with_culprits(
    found: Blame, seen: Occurrence[ToolCase], outline: Module | None, jobs: int
) -> Blame:
    """`found` with the ops that the failure names, else with those that a few cuts leave."""
    pointed = ops_at(outline, seen.failure.locations[:1]) if outline else []
    named = model_ops(outline, (op for op in pointed if not is_support(op))) if outline else ()
    if found.lines or named:
        return replace(found, lines=found.lines[:_MOST_LINES], model_ops=named)
    try:
        problem = problem_for(seen)
    except TriageError:
        return found
    left = problem.start
    first = problem.oracle.first_wrong
    if not first:
        effort = Effort(jobs, most_calls=_MOST_CALLS)
        left = problem.cut_down(1, effort)
        left = None if effort.cut_short else left
    if not isinstance(left, Module):
        return found
    ops = [op for op in left.root.walk() if op.results and not is_support(op)]
    if first and first.reason is Reason.ROUNDING:  # It is still the whole program.
        ops = [op for op in ops if str(model_op(left, op)) == str(first)]
    own_lines = tuple(lines.lines_of(left, ops, seen.case.program)[:_MOST_LINES])
    named = model_ops(left, (op for op in computing_ops(left) if op in ops))
    return replace(found, lines=own_lines, model_ops=named, first_wrong=first)
