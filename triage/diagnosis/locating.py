"""Finds the phase, the pass, the dispatch and the lines of a failure."""

from dataclasses import replace

from reducers.mlir.module import Module
from triage.execution.steps import with_stack
from triage.failure.model import Stage
from triage.model.blame import Blame
from triage.model.case import ToolCase
from triage.pinpoint import lines, origins
from triage.pinpoint.trace import trace
from triage.projects.iree.tools import dispatch_in
from triage.reproduction.attempts import Occurrence
from triage.runner import Runner

RUNTIME_PHASE = "runtime"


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
    """Whether the module has an op of that name."""
    return module is not None and any(op.name == op_name for op in module.root.walk())
