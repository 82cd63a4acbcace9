"""pass.mlir: the failure as one pass on a small input, for `iree-opt --run-reproducer`."""

from dataclasses import replace
from pathlib import Path

from reducers.engine import Effort, Engine
from reducers.mlir.module import Module
from reducers.mlir.schedule import BULK
from triage import process
from triage.errors import TriageError
from triage.execution import execute
from triage.failure.model import RUNAWAYS, Failure
from triage.kinds.likeness import resembles
from triage.kinds.signature import Signature
from triage.model.case import OPTIMIZER, Case, Command
from triage.pinpoint.reproducer import local_reproducer, stored_pipeline, with_pipeline
from triage.reduction.compile_plan import for_compile_failure
from triage.reduction.finish import verified
from triage.runner import Runner

_MOST_CALLS = 40
_LARGEST = 16 << 20


def one_pass_case(runner: Runner, case: Case, failure: Failure, jobs: int) -> Path | None:
    """None unless it has been seen to replay."""
    whole = local_reproducer(runner, case.program, case.compile)
    if not whole or whole.stat().st_size > _LARGEST or not (pipeline := stored_pipeline(whole)):
        return None
    replay = Case(whole, Command(OPTIMIZER, ("--run-reproducer",)))
    outcome = execute(runner, replay)
    if not outcome.failure or not resembles(failure, outcome.failure):
        return None
    if failure.kind in RUNAWAYS:
        return whole if Signature.of(failure).matches(outcome.failure) else None
    try:
        plan = for_compile_failure(runner, replay, outcome, probe=False)
    except TriageError:
        return whole
    if not isinstance(plan.program, Module):
        return whole
    engine = Engine(plan.program, plan.judge, Effort(jobs, most_calls=_MOST_CALLS))
    if not (found := verified(plan.judge, engine.run(BULK))):
        return whole
    reduced = process.lasting_scratch() / "pass.mlir"
    text = found.case.program.read_text(encoding="latin-1")
    reduced.write_text(with_pipeline(text, pipeline), encoding="latin-1")
    return reduced if plan.judge.confirm(replace(replay, program=reduced)) else whole
