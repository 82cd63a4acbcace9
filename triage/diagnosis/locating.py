"""Finds the phase, the pass, the dispatch and the lines of a failure."""

from dataclasses import replace

from reducers.engine import Effort, Engine
from reducers.mlir.cut import is_support
from reducers.mlir.module import Module
from reducers.model import Schedule
from triage.errors import TriageError
from triage.execution.steps import with_stack
from triage.failure.model import Stage
from triage.model.blame import Blame
from triage.model.case import ToolCase
from triage.pinpoint import lines, origins
from triage.pinpoint.trace import trace
from triage.projects.iree.tools import dispatch_in
from triage.reduction.problems.choosing import problem_for
from triage.reproduction.attempts import Occurrence
from triage.runner import Runner

RUNTIME_PHASE = "runtime"
_CALLS_TO_FIND_LINES = 60


def with_run_time_stack(seen: Occurrence[ToolCase]) -> Occurrence[ToolCase]:
    return replace(seen, outcome=with_stack(seen.runner, seen.case, seen.outcome))


def locate(seen: Occurrence[ToolCase], outline: Module | None) -> Blame:
    """Where the failure is, from the tool's own dumps or from the stack."""
    case, failure = seen.case, seen.failure
    if failure.stage is Stage.RUN:
        names = " ".join([*(frame.function or "" for frame in failure.frames), seen.outcome.log])
        return Blame(RUNTIME_PHASE, dispatch_in(names))
    found = trace(seen.runner, case.program, case.command, failure)
    pointed = lines.telling(lines.pointed_at(failure, case.program), case.program, outline)
    return replace(found, lines=pointed or lines.telling(found.lines, case.program, outline))


def with_origin(
    found: Blame, runner: Runner, case: ToolCase, outline: Module | None, op: str | None
) -> Blame:
    """`found` with the op, and with the pass that first makes it unless the input has it."""
    if not op or holds(outline, op):
        return replace(found, op=op)
    maker = origins.first_maker(runner, case.program, case.command, op)
    return replace(found, op=op, introduced_by=maker)


def holds(module: Module | None, op_name: str) -> bool:
    return module is not None and any(op.name == op_name for op in module.root.walk())


def what_survives_cuts(seen: Occurrence[ToolCase], jobs: int) -> Module | None:
    """What a quick reduction leaves of the program, if it comes to its end."""
    try:
        problem = problem_for(seen)
    except TriageError:
        return None
    effort = Effort(jobs, most_calls=_CALLS_TO_FIND_LINES)
    cuts = Schedule(problem.schedule.tiers[:1], problem.schedule.opening)
    left = Engine(problem.start, problem, effort).run(cuts)
    return left if isinstance(left, Module) and not effort.cut_short else None


def lines_that_survive_cuts(seen: Occurrence[ToolCase], jobs: int) -> list[int]:
    """The lines of the ops that a quick reduction leaves, if it comes to its end."""
    if not (left := what_survives_cuts(seen, jobs)):
        return []
    ops = (op for op in left.root.walk() if op.results and not is_support(op))
    return lines.lines_of(left, ops, seen.case.program)
