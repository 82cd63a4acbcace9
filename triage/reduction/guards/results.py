"""Keeps a wrong result as plain a bug as the original was. Each holds only if that met it."""

from reducers.mlir import functions
from reducers.mlir.ir import Op
from reducers.mlir.module import Module
from triage.core.call import Tensor
from triage.core.case import ToolCase
from triage.core.outcome import Failed, Outcome
from triage.execution.references.table import evaluating
from triage.execution.runtime.comparison import is_clearly_wrong, is_finite
from triage.execution.runtime.entry import public_functions
from triage.reduction.problem import Guard, Trial

_RunGuard = Guard[Module, ToolCase]


def _can_be_stated(_trial: Trial[Module, ToolCase], outcome: Outcome) -> bool:
    expect = outcome.call.expect if outcome.call else None
    # The runtime rejects every plain scalar, so `repro.sh` could never pass.
    return expect is not None and not any(
        isinstance(v, Tensor) and v.is_scalar for v in expect.values
    )


CLEARLY_WRONG = _RunGuard(
    "clearly wrong", accepts=lambda trial, seen: is_clearly_wrong(seen, trial.runner.tolerance)
)
FINITE = _RunGuard("finite", accepts=lambda _, outcome: is_finite(outcome.expected))
UNDOUBTED = _RunGuard(
    "undoubted", accepts=lambda _, outcome: isinstance(outcome, Failed) and not outcome.doubts
)
CAN_BE_STATED = _RunGuard("can be stated", accepts=_can_be_stated)
STANDARDS = (CLEARLY_WRONG, FINITE, UNDOUBTED, CAN_BE_STATED)


def _has_recorded_inputs(candidate: Module) -> bool:
    given = (value for op in public_functions(candidate) for value in functions.arguments(op))
    return all(value.id in candidate.data for value in given)


RECORDED_INPUTS = _RunGuard("recorded inputs", _has_recorded_inputs)


def keeps(first_wrong: Op) -> _RunGuard:
    """A guard that the op, or a part of it, stays. Without it the bug could be another one."""
    wanted = {value.id for value in first_wrong.producers()}

    def admits(candidate: Module) -> bool:
        return any(value.id in wanted for value in candidate.root.producers())

    return Guard("keeps the first wrong op", admits)


def _reference_works(trial: Trial[Module, ToolCase], _outcome: Outcome) -> bool:
    if not (call := trial.case.call) or not call.reference:
        return True
    with evaluating(trial.runner, trial.case.program, trial.candidate, call.reference) as evaluate:
        return evaluate(call).failure is None


REFERENCE_WORKS = _RunGuard("the reference works", accepts=_reference_works)
"""A crash that every build has is more likely one of our own making."""
