"""Which phase, dispatch and pass fail? Which pass made this op?"""

from dataclasses import dataclass, replace

from reducers.engine import Effort, Engine
from reducers.mlir.cut import is_support
from reducers.mlir.module import Module
from reducers.model import Schedule
from triage.errors import TriageError
from triage.execution import dispatch_in, outline
from triage.failure.model import Stage
from triage.model.blame import Blame
from triage.options import DEFAULT_OPTIONS, Options
from triage.pinpoint import lines, origins
from triage.pinpoint.trace import trace
from triage.reduction.planning import plan_for
from triage.reproduction.attempts import Attempt, Result
from triage.reproduction.search import search
from triage.reproduction.sources import SourceName, open_source
from triage.reproduction.verdicts import failing, runnable
from triage.workflows.repro import with_run_time_stack

RUNTIME_PHASE = "runtime"
_CALLS_TO_FIND_LINES = 60
_MOST_LINES = 40


@dataclass(frozen=True)
class Blamed:
    blame: Blame
    seen: Attempt
    op_is_in_the_input: bool = False


def blame(
    source: SourceName, options: Options = DEFAULT_OPTIONS, *, op: str | None = None
) -> Blamed:
    """`op` is by default the one that the failure names."""
    state = search(*open_source(source, options))
    seen = runnable(state) if op else failing(state)
    found, module = Blame(), outline(seen.runner, seen.case)
    if seen.failure and seen.result is not Result.CANNOT_RUN:
        options.progress("looking for the phase and the pass")
        seen = with_run_time_stack(seen)
        found = locate(seen, module)
        options.progress("looking for the lines of the input")
        behind = found.lines or _lines_that_survive_cuts(seen, options)
        found = replace(found, lines=tuple(behind[:_MOST_LINES]))
    options.progress("looking for the pass that made the op")
    found = with_origin(found, seen, module, op)
    return Blamed(found, seen, found.op is not None and _holds(module, found.op))


def locate(seen: Attempt, module: Module | None) -> Blame:
    """`module` is the outline of the program."""
    assert seen.failure
    case, failure = seen.case, seen.failure
    if failure.stage is Stage.RUN:
        names = " ".join([*(frame.function or "" for frame in failure.frames), seen.outcome.log])
        return Blame(RUNTIME_PHASE, dispatch_in(names))
    found = trace(seen.runner, case.program, case.compile, failure)
    pointed = lines.telling(lines.pointed_at(failure, case.program), case.program, module)
    return replace(found, lines=pointed or lines.telling(found.lines, case.program, module))


def with_origin(found: Blame, seen: Attempt, module: Module | None, op: str | None) -> Blame:
    op = op or (origins.op_named_by(seen.failure) if seen.failure else None)
    if not op or _holds(module, op):
        return replace(found, op=op)
    maker = origins.first_maker(seen.runner, seen.case.program, seen.case.compile, op)
    return replace(found, op=op, introduced_by=maker)


def _holds(module: Module | None, name: str) -> bool:
    return module is not None and any(op.name == name for op in module.root.walk())


def _lines_that_survive_cuts(seen: Attempt, options: Options) -> list[int]:
    try:
        plan = plan_for(seen.runner, seen.case, seen.outcome)
    except TriageError:
        return []
    effort = Effort(options.jobs, most_calls=_CALLS_TO_FIND_LINES)
    cuts = Schedule(plan.schedule.tiers[:1], plan.schedule.opening)
    left = Engine(plan.program, plan.judge, effort).run(cuts)
    if effort.cut_short or not isinstance(left, Module):
        return []
    ops = (op for op in left.root.walk() if op.results and not is_support(op))
    return lines.lines_of(left, ops, seen.case.program)
