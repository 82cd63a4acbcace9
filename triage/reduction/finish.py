"""Turns the smallest candidate into the case that is handed over, and verifies those very bytes."""

import time
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from reducers.mlir.passes.constants import WEIGHTS
from reducers.model import P
from triage.core.case import Case, ToolCase
from triage.core.failure.logs import is_follow_on, read_failures
from triage.core.failure.model import Failure
from triage.core.kinds.table import kind_of, same_bug
from triage.core.outcome import Outcome
from triage.execution.runner import Runner
from triage.execution.steps import execute
from triage.execution.timing import lenient
from triage.projects.case_paths import paths_read
from triage.projects.mlir_driver import SINGLE_THREADED
from triage.reduction.forms import IrForm, generic_form
from triage.reduction.own_data import own_data
from triage.reduction.own_names import own_names, with_plain_names
from triage.reduction.parameters import with_needed_parameters
from triage.reduction.problem import Problem
from triage.system import process

_RUNS_FOR_A_RATE = 10
_RUNS_TO_CALL_IT_STEADY = 3
_SECONDS_FOR_MORE_RUNS = 1.0


@dataclass(frozen=True)
class Verified:
    """A case that fresh runs have failed on. `rate` is how often, if not always."""

    case: Case
    outcome: Outcome
    rate: tuple[int, int] | None = None


def verified(
    problem: Problem[P, Any], candidate: P, *, measure: bool = True, jobs: int = 1
) -> Verified | None:
    """The best presentation that fails. With `measure`, it is rerun to see if it always does."""
    last = None
    for presentation in problem.form.presentations(problem, candidate):
        last = with_needed_parameters(presentation)
        if found := _confirmed(problem, last, problem.tries, jobs * measure):
            return _with_race_settled(problem, found, jobs * measure)
    # The search saw it fail, so it may be flaky where the original was not.
    is_cheap = last and not problem.shortcuts.limits
    return (
        _confirmed(problem, last, _RUNS_FOR_A_RATE, jobs * measure) if last and is_cheap else None
    )


def _with_race_settled(problem: Problem[Any, Any], found: Verified, jobs: int) -> Verified:
    """The case on one thread, as the search ran it, if threads may choose between its errors."""
    case, own = found.case, found.outcome.failure
    is_threaded = SINGLE_THREADED in set(problem.shortcuts.flags) - set(case.command.flags)
    if not (own and is_threaded and isinstance(case, ToolCase)):
        return found
    if not (found.rate or has_other_failure(found.outcome.log, own)):
        return found
    single = replace(case, command=case.command.setting(SINGLE_THREADED))
    settled = _confirmed(problem, single, problem.tries, jobs)
    return settled if settled and not settled.rate else found


def has_other_failure(log: str, own: Failure) -> bool:
    """Whether a second dispatch failed in another way. The errors of each end in a follow-on."""
    shown = pairwise(read_failures(log, with_follow_ons=True))
    firsts = (now for before, now in shown if is_follow_on(before) and not is_follow_on(now))
    return not all(same_bug(own, each) for each in firsts)


def without_own_data(runner: Runner, case: Case, failure: Failure) -> Case | None:
    """Another failure's case with plain weights and names, if it still fails so."""
    if not isinstance(case, ToolCase) or paths_read(case):
        return None
    if not (module := generic_form(runner, case)):
        return None
    module = WEIGHTS.apply(module, WEIGHTS.sites(module)) or module
    module = with_plain_names(
        module, own_names(module, runner.toolchain.binaries(case.command.tool))
    )
    case = IrForm().realize(module, replace(case, call=None), process.lasting_scratch())
    if own_data(runner, case, module, has_seeded_parameters=False):
        return None
    return case if same_bug(failure, execute(runner, case).failure) else None


def _confirmed(problem: Problem[Any, Any], case: Case, tries: int, jobs: int) -> Verified | None:
    """`jobs` are for the reruns that measure its rate. With none, there are no reruns."""
    runs: list[Outcome | None] = []

    def run() -> Outcome | None:
        runs.append(outcome := problem.oracle.confirm(lenient(problem.runner), case))
        return outcome

    started = time.monotonic()
    if not (first := next(filter(None, (run() for _ in range(tries))), None)):
        return None
    if not jobs or (first.failure and kind_of(first.failure).is_runaway):
        return Verified(case, first)
    is_quick = time.monotonic() - started < _SECONDS_FOR_MORE_RUNS
    steady = _RUNS_TO_CALL_IT_STEADY if is_quick else 2
    with process.Pool(jobs) as pool:
        while len(runs) < (
            wanted := steady if all(runs) and tries == 1 else max(_RUNS_FOR_A_RATE, tries)
        ):
            list(pool.map(lambda _: run(), range(wanted - len(runs))))
    hits = sum(map(bool, runs))
    return Verified(case, first, (hits, len(runs)) if hits < len(runs) else None)
