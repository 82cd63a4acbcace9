"""Finds the ops of the input that stand behind a failure, and their names in the user's model."""

from dataclasses import replace

from reducers.engine import Effort, Engine
from reducers.mlir.cut import is_support
from reducers.mlir.module import Module
from reducers.model import Schedule
from triage.errors import TriageError
from triage.model.blame import Blame, Reason
from triage.model.case import ToolCase
from triage.pinpoint.lines import lines_of
from triage.pinpoint.model_ops import computing_ops, model_op, model_ops, ops_at
from triage.reduction.oracles.run_step import RunOracle
from triage.reduction.problems.choosing import problem_for
from triage.reproduction.attempts import Occurrence

_MOST_CALLS = 60
_MOST_LINES = 40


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
    first = problem.oracle.first_wrong if isinstance(problem.oracle, RunOracle) else None
    if not first:
        effort = Effort(jobs, most_calls=_MOST_CALLS)
        cuts = Schedule(problem.schedule.tiers[:1], problem.schedule.opening)
        left = Engine(left, problem, effort).run(cuts)
        left = None if effort.cut_short else left
    if not isinstance(left, Module):
        return found
    ops = [op for op in left.root.walk() if op.results and not is_support(op)]
    if first and first.reason is Reason.ROUNDING:  # It is still the whole program.
        ops = [op for op in ops if str(model_op(left, op)) == str(first)]
    return replace(
        found,
        lines=tuple(lines_of(left, ops, seen.case.program)[:_MOST_LINES]),
        model_ops=model_ops(left, (op for op in computing_ops(left) if op in ops)),
        first_wrong=first,
    )
