"""Turns the smallest candidate into the case that is handed over, and verifies those very bytes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from reducers.mlir.module import Module
from triage import process
from triage.failure.model import RUNAWAYS
from triage.model.case import Case
from triage.reduction.oracle import Candidate, Judge
from triage.reduction.printing import readable_forms, with_tidy_names
from triage.runner import SINGLE_THREADED, Outcome

_RUNS_FOR_A_RATE = 10


@dataclass(frozen=True)
class Verified:
    case: Case
    outcome: Outcome
    rate: tuple[int, int] | None = None


def verified(judge: Judge, program: Candidate) -> Verified | None:
    """The most readable form that a fresh run fails on."""
    last = None
    for last in _forms(judge, program):
        if judge.tries > 1:
            if found := _measured(judge, last):
                return found
        elif outcome := judge.confirm(last):
            return Verified(last, outcome)
    # The search saw it fail, so it may be flaky where the original was not.
    return _measured(judge, last) if last and judge.signature.kind not in RUNAWAYS else None


def _forms(judge: Judge, program: Candidate) -> Iterator[Case]:
    if isinstance(program, Module):
        # A stored call names its function.
        is_renamable = not judge.case.run or bool(program.data)
        for module in dict.fromkeys(
            [with_tidy_names(program) if is_renamable else program, program]
        ):
            case = judge.to_keep(module, process.lasting_scratch())
            yield from readable_forms(
                judge.runner.toolchain, case, locations=module.prints_locations
            )
    case = judge.to_keep(program, process.lasting_scratch())
    yield case
    if SINGLE_THREADED in judge.shortcuts:
        yield replace(case, compile=case.compile.setting(SINGLE_THREADED))


def _measured(judge: Judge, case: Case) -> Verified | None:
    runs = max(_RUNS_FOR_A_RATE, judge.tries)
    hits = [outcome for _ in range(runs) if (outcome := judge.confirm(case))]
    return (
        Verified(case, hits[0], (len(hits), runs) if len(hits) < runs else None) if hits else None
    )
