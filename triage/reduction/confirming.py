"""Confirms the result of a search with fresh runs, and records what those runs show."""

import math
import time
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from reducers.model import Program
from triage.core.case import Call, Command, Tolerance, ToolCase
from triage.core.failure.logs import is_follow_on, read_failures
from triage.core.kinds.table import is_at_a_limit, is_slow, kind_of, same_bug
from triage.core.outcome import Failed, Failure, Outcome, Stage, slow_run
from triage.execution.runner import Runner
from triage.execution.runtime.comparison import comparisons_in, is_free_of_nan
from triage.execution.runtime.compiled import Compiled
from triage.execution.timing import TimingRunner, lenient, times_of, untimed
from triage.projects.mlir_driver import SINGLE_THREADED
from triage.projects.table import runtime_of
from triage.reduction.own_data import with_needed_parameters
from triage.reduction.problem import AnyProblem
from triage.sources.folder.record import Difference, Record
from triage.system import process
from triage.system.process import Limits

_RUNS_FOR_A_RATE = 10
_RUNS_TO_CALL_IT_STEADY = 3
_SECONDS_FOR_MORE_RUNS = 1.0
_SECONDS_OF_CALLS = 5
_MOST_DIFFERENCES = 8


@dataclass(frozen=True)
class Reduced:
    """A confirmed result: its record, the problem that it solves, and a run that failed."""

    record: Record
    problem: AnyProblem
    outcome: Outcome


def confirm(
    problem: AnyProblem, best: Program, original: Record, measure: bool = False
) -> Reduced | None:
    """The best presentation that fails. With `measure`, it is rerun to see if it always does."""
    record = original
    for case in problem.form.presentations(problem, best):
        record = replace(original, case=with_needed_parameters(case))
        if found := _confirmed(problem, record, problem.tries, measure):
            return _single_threaded_if_racy(found, measure)
    # The search saw it fail, so it may be flaky where the original was not.
    is_cheap = not problem.shortcuts.limits
    return _confirmed(problem, record, _RUNS_FOR_A_RATE, measure) if is_cheap else None


def _confirmed(problem: AnyProblem, record: Record, tries: int, measure: bool) -> Reduced | None:
    def run(runner: Runner, _number: int) -> Outcome | None:
        return problem.oracle.confirm(runner, record.case)

    runner, started = lenient(problem.runner), time.monotonic()
    runs: list[Outcome | None] = []
    while len(runs) < tries and not any(runs):
        runs.append(run(runner, len(runs)))
    if not (outcome := runs[-1]):
        return None
    if measure and not is_at_a_limit(outcome.failure):
        is_quick = time.monotonic() - started < _SECONDS_FOR_MORE_RUNS
        if tries == 1:
            runs += runner.map(run, range(1, _RUNS_TO_CALL_IT_STEADY if is_quick else 2))
        if tries > 1 or not all(runs):
            runs += runner.map(run, range(len(runs), max(_RUNS_FOR_A_RATE, tries)))
        record = replace(record, rate=None if all(runs) else (sum(map(bool, runs)), len(runs)))
    failed = outcome if isinstance(outcome, Failed) else None
    has_nan, expects_nan = (not is_free_of_nan(x) for x in (outcome.outputs, outcome.expected))
    record = replace(
        record,
        failure=failed.failure if failed else None,
        doubts=failed.doubts if failed else (),
        expects_nan=expects_nan if outcome.expected and has_nan != expects_nan else None,
        differences=_differences(outcome, record.tolerance),
    )
    return Reduced(record, problem, outcome)


def _single_threaded_if_racy(found: Reduced, measure: bool) -> Reduced:
    """The case on one thread, as the search ran it, if threads may choose between its errors."""
    case, own, problem = found.record.case, found.outcome.failure, found.problem
    is_threaded = SINGLE_THREADED in set(problem.shortcuts.flags) - set(case.command.flags)
    is_racy = own and (found.record.rate or has_other_failure(found.outcome.log, own))
    if not (is_threaded and is_racy and isinstance(case, ToolCase)):
        return found
    case = replace(case, command=case.command.setting(SINGLE_THREADED))
    single = _confirmed(problem, replace(found.record, case=case), problem.tries, measure)
    return single if single and not single.record.rate else found


def has_other_failure(log: str, own: Failure) -> bool:
    """Whether a second dispatch failed in another way. The errors of each end in a follow-on."""
    shown = pairwise(read_failures(log, with_follow_ons=True))
    firsts = (now for before, now in shown if is_follow_on(before) and not is_follow_on(now))
    return not all(same_bug(own, each) for each in firsts)


def _differences(outcome: Outcome, tolerance: Tolerance) -> tuple[Difference, ...]:
    """The elements of the first wrong result that are furthest off."""
    for each in comparisons_in(outcome, tolerance):
        if each.are_alike and (wrong := each.wrong()).any():
            worst = np.argsort(np.where(wrong, -each.errors, 1), axis=None, kind="stable")
            return tuple(
                Difference(
                    f"result {each.index} {list(map(int, np.unravel_index(at, wrong.shape)))}",
                    str(each.actual.flat[at]),
                    str(each.expected.flat[at]),
                )
                for at in sorted(worst[: min(wrong.sum(), _MOST_DIFFERENCES)])
            )
    return ()


def with_measured_limits(record: Record, runner: Runner) -> Record:
    """The record of a slow case with the limit that it exceeds, and a note on that limit."""
    runner, case, failure = lenient(runner), record.case, record.failure
    if not (isinstance(runner, TimingRunner) and isinstance(case, ToolCase) and failure):
        return record
    if failure.stage is Stage.RUN and case.call and is_slow(failure):
        return _with_more_calls(record, runner, case, case.call)
    if failure.stage is Stage.RUN or not (allowed := runner.allowance(case.program, case.command)):
        return record
    limits = Limits(runner.limits.seconds, allowed.memory, cpu_seconds=int(allowed.cpu_seconds))
    notes = record.notes
    if used := runner.usage_on_the_reference(case.program, case.command):
        figures = f"{max(used.cpu_seconds, 0.1):.1f} s of CPU time and {used.memory >> 20} MB"
        notes += (f"With {runner.against}, it compiles in about {figures}.",)
    return replace(record, limits=kind_of(failure).exceeded_limits(limits), notes=notes)


def _with_more_calls(record: Record, runner: TimingRunner, case: ToolCase, call: Call) -> Record:
    """Repeats the call until this build is as far over the limit as the reference is under it."""
    with process.scratch() as folder:
        untimed(runner).compile(case.program, case.command, folder)
        module = Compiled(runner, case.program, case.command, folder, runner.outline(case))
        if not (times := times_of(runner, module, call)):
            return record
    slow, fast = times
    count = math.ceil(_SECONDS_OF_CALLS / math.sqrt(slow * fast))
    tool = runtime_of(case.command.tool).benchmarker
    flags = Command(tool, call.flags).setting(f"--benchmark_min_time={count}x").flags
    call = replace(call, expect=None, flags=flags, launcher=replace(call.launcher, tool=tool))
    note = f"A call takes {slow * 1e3:.3g} ms, and {fast * 1e3:.3g} ms with {runner.against}."
    record = replace(record, case=replace(case, call=call), notes=(*record.notes, note))
    return replace(record, failure=slow_run(note), limits=Limits(cpu_seconds=_SECONDS_OF_CALLS))
