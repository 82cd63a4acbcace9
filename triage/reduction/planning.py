"""Chooses the plan for a failure."""

from triage.errors import TriageError
from triage.failure.model import Stage
from triage.model.case import Case
from triage.reduction.baseline_run import HeadStart, no_head_start
from triage.reduction.compile_plan import for_compile_failure
from triage.reduction.plan import Plan
from triage.reduction.run_plan import for_run_failure
from triage.runner import Outcome, Runner


def plan_for(
    runner: Runner, case: Case, outcome: Outcome, begun: HeadStart = no_head_start
) -> Plan:
    assert outcome.failure
    if outcome.failure.stage is Stage.RUN:
        return for_run_failure(runner, case, outcome)
    if outcome.failure.message.startswith("FileCheck"):
        raise TriageError(
            "What fails is FileCheck, which any smaller program would fail too.",
            "Give --test a script that checks for the wrong output.",
        )
    return for_compile_failure(runner, case, outcome, begun)
