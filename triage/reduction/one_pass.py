"""pass.mlir: the failure as one pass on a small input, for an optimizer's `--run-reproducer`."""

from dataclasses import replace
from pathlib import Path

from reducers.engine import Effort, Engine
from reducers.mlir.module import Module
from reducers.mlir.schedule import BULK
from triage.core.case import ToolCase
from triage.core.command import Command
from triage.core.failure.model import Failure
from triage.core.kinds.interface import Level
from triage.core.kinds.table import kind_of, same_bug
from triage.core.outcome import Failed
from triage.execution.pinpoint.reproducer import local_reproducer, stored_pipeline, with_pipeline
from triage.execution.runner import Runner
from triage.execution.steps import execute
from triage.projects.table import project_of
from triage.reduction.finish import verified
from triage.reduction.problems.compile_failure import for_compile_failure
from triage.reproduction.attempts import Occurrence
from triage.system import process
from triage.system.errors import TriageError

_MOST_CALLS = 80
_LARGEST = 16 << 20


def one_pass_case(runner: Runner, case: ToolCase, failure: Failure, jobs: int) -> Path | None:
    """The file, if it has been seen to replay the failure."""
    whole = local_reproducer(runner, case.program, case.command)
    if not whole or whole.stat().st_size > _LARGEST or not (pipeline := stored_pipeline(whole)):
        return None
    tool = project_of(case.command.tool).printer(case.command.tool)
    replay = ToolCase(whole, Command(tool, ("--run-reproducer",)))
    outcome = execute(runner, replay)
    if not isinstance(outcome, Failed) or not same_bug(failure, outcome.failure):
        return None
    if kind_of(failure).is_runaway:
        return whole if same_bug(failure, outcome.failure, Level.EXACT) else None
    try:
        problem = for_compile_failure(Occurrence(runner, replay, replay, outcome), probe=False)
    except TriageError:
        return whole
    if not isinstance(problem.start, Module):
        return whole
    engine = Engine(problem.start, problem, Effort(jobs, most_calls=_MOST_CALLS))
    if not (found := verified(problem, engine.run(BULK), measure=False)):
        return whole
    reduced = process.lasting_scratch() / "pass.mlir"
    text = found.case.program.read_text(encoding="latin-1")
    reduced.write_text(with_pipeline(text, pipeline), encoding="latin-1")
    return (
        reduced
        if problem.oracle.confirm(problem.runner, replace(replay, program=reduced))
        else whole
    )
