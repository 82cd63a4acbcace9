"""Runs one reduction, keeps its best case so far, and verifies the one that is handed over."""

import functools
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np

from reducers.engine import Effort
from reducers.mlir.ir import Module
from reducers.mlir.passes.constants import WEIGHTS
from reducers.model import P, Program
from triage.core.case import Call, Case, Command, Tolerance, ToolCase
from triage.core.failure.logs import is_follow_on, read_failures
from triage.core.kinds.limits import slow_run
from triage.core.kinds.table import kind_of, same_bug
from triage.core.outcome import Failed, Failure, Outcome, Stage
from triage.execution.pinpoint.model_ops import computing_ops, model_ops
from triage.execution.runner import Runner
from triage.execution.runtime.comparison import comparisons_in, is_free_of_nan
from triage.execution.runtime.compiled import Compiled
from triage.execution.steps import execute
from triage.execution.timing import TimingRunner, lenient, times_of, untimed
from triage.projects.flag_roles import paths_read
from triage.projects.mlir_driver import SINGLE_THREADED
from triage.projects.table import runtime_of
from triage.reduction.commands import reduce_commands, reduce_libraries
from triage.reduction.forms import IrForm, generic_form
from triage.reduction.guards import fixed_release_check
from triage.reduction.neighbours import minimize, needs_of
from triage.reduction.oracles import RunOracle
from triage.reduction.own_data import own_data, own_names, with_plain_names, with_seeded_values
from triage.reduction.parameters import with_needed_parameters
from triage.reduction.problem import Problem, Shortcuts, ops_of
from triage.sources.folder.record import Difference, Record
from triage.system import process
from triage.system.errors import TriageError
from triage.system.process import Limits
from triage.system.progress import Progress, Stopwatch, counted

_RUNS_FOR_A_RATE = 10
_RUNS_TO_CALL_IT_STEADY = 3
_SECONDS_FOR_MORE_RUNS = 1.0
_SECONDS_OF_CALLS = 5
_MOST_DIFFERENCES = 8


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


def with_its_allowance(record: Record, runner: Runner) -> Record:
    """The record with the limit that its case exceeds, and a note on where that comes from."""
    runner, case, failure = lenient(runner), record.case, record.failure
    if not (isinstance(runner, TimingRunner) and isinstance(case, ToolCase) and failure):
        return record
    if failure.stage is Stage.RUN:
        is_slow = case.call and kind_of(failure).is_measured
        return (
            _with_repeated_calls(record, runner, case, case.call)
            if is_slow and case.call
            else record
        )
    if not (allowance := runner.allowance(case.program, case.command)):
        return record
    whole = Limits(runner.limits.seconds, allowance.memory, cpu_seconds=int(allowance.cpu_seconds))
    notes = record.notes
    if used := runner.usage_on_the_reference(case.program, case.command):
        figures = f"{max(used.cpu_seconds, 0.1):.1f} s of CPU time and {used.memory >> 20} MB"
        notes += (f"With {runner.against}, it compiles in about {figures}.",)
    return replace(record, limits=kind_of(failure).exceeded_limits(whole), notes=notes)


def _with_repeated_calls(
    record: Record, runner: TimingRunner, case: ToolCase, call: Call
) -> Record:
    """So many calls that this build is as far over the limit as the reference is under it."""
    with process.scratch() as folder:
        untimed(runner).compile(case.program, case.command, folder)
        module = Compiled(runner, case.program, case.command, folder, runner.outline(case))
        if not (times := times_of(runner, module, call)):
            return record
    count = math.ceil(_SECONDS_OF_CALLS / math.sqrt(times[0] * times[1]))
    tool = runtime_of(case.command.tool).benchmarker
    flags = Command(tool, call.flags).setting(f"--benchmark_min_time={count}x").flags
    call = replace(call, expect=None, flags=flags, launcher=replace(call.launcher, tool=tool))
    note = (
        f"A call takes {times[0] * 1e3:.3g} ms, and {times[1] * 1e3:.3g} ms with {runner.against}."
    )
    limits = Limits(cpu_seconds=_SECONDS_OF_CALLS)
    record = replace(record, failure=slow_run(note), notes=(*record.notes, note))
    return replace(record, case=replace(case, call=call), limits=limits)


def with_model_facts(
    record: Record, problem: Problem[Any, Any], best: Program, outcome: Outcome
) -> Record:
    """The record with the model's own names for the ops of `best`, and its wrong elements."""
    blame = replace(
        record.blame,
        model_ops=model_ops(best, computing_ops(best)) if isinstance(best, Module) else (),
        first_wrong=problem.oracle.first_wrong if isinstance(problem.oracle, RunOracle) else None,
    )
    return replace(record, blame=blame, differences=_differences(outcome, record.tolerance))


def _differences(outcome: Outcome, tolerance: Tolerance) -> tuple[Difference, ...]:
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


@dataclass(frozen=True)
class Gain:
    """How small the case was, and when."""

    seconds: float
    ops: int | None
    oracle_calls: int


@dataclass(frozen=True)
class Reduced:
    """A verified result: what the folder now holds, and the run that showed its failure."""

    record: Record
    problem: Problem[Any, Any]
    outcome: Outcome


@dataclass
class Session:
    """`draft` is the record of the original. `save` writes each change of it to the folder."""

    draft: Record
    save: Callable[[Record], None]
    effort: Effort
    progress: Progress
    started: float
    stopwatch: Stopwatch = field(default_factory=Stopwatch)
    saved_size: tuple[float, ...] | None = None
    """Only what is smaller than this is saved."""
    history: list[Gain] = field(default_factory=list)

    def run(self, problem: Problem[Any, Any], *, goes_on: bool = False) -> Reduced | None:
        """Reduces and verifies. None if an earlier run has left a smaller case in the folder.

        If it `goes_on` from that very case, a finished result always takes its place.
        """
        ops = self.draft.ops_before or problem.ops_before or ops_of(problem.start)
        notes = tuple(dict.fromkeys([*self.draft.notes, *problem.notes]))
        self.draft = replace(self.draft, ops_before=ops, notes=notes)
        earlier = self.saved_size
        self.stopwatch.lap("reruns")
        found = self._search(problem)
        is_doubted = found and found.record.doubts and not self.draft.doubts
        if is_doubted and problem.shortcuts.skips_poison:  # A cut has made poison.
            found = earlier = self.saved_size = None
        if not found and (is_doubted or problem.shortcuts.limits):
            # Or what was stuck for a moment was only slow. Go again, checking each in full.
            problem = replace(problem, shortcuts=Shortcuts(problem.shortcuts.flags))
            found = self._search(problem)
        if not found:
            raise TriageError(
                "The reduced case failed during the search, but not in any fresh run.",
                "The failure may depend on timing: give --test a script that repeats the command.",
            )
        if earlier and found.record.size > earlier and (self.effort.cut_short or not goes_on):
            return None
        self._save(found.record)
        guard = fixed_release_check(problem.runner, problem.case, found.record.case)
        stricter = guard and self._search(replace(problem, guards=(*problem.guards, guard)))
        if stricter and not self.effort.cut_short:
            self._save((found := stricter).record)
        return found

    def _search(self, problem: Problem[Any, Any]) -> Reduced | None:
        observe = functools.partial(self._observe, problem)
        observe("start", problem.start)
        problem, best = minimize(problem, self.effort, observe)
        if isinstance(problem.case, ToolCase) and not self.draft.test:
            self.progress("dropping flags")
            problem = reduce_commands(problem, best, self.effort)
            problem = reduce_libraries(problem, best, self.effort)
        needs = self._needs(problem, best)
        self.stopwatch.lap("search")
        self.progress("verifying the result")
        problem, best, is_seeded = with_seeded_values(problem, best)
        found = verified(problem, best, measure=not self.effort.cut_short, jobs=self.effort.jobs)
        self.stopwatch.lap("confirming")
        if not found:
            return None
        record, outcome = self._record(problem, found.case, best, is_seeded), found.outcome
        has_nan = [not is_free_of_nan(each) for each in (outcome.outputs, outcome.expected)]
        record = replace(
            record,
            failure=outcome.failure if isinstance(outcome, Failed) else None,
            doubts=outcome.doubts if isinstance(outcome, Failed) else (),
            rate=found.rate,
            needs=needs,
            expects_nan=has_nan[1] if outcome.expected and has_nan[0] != has_nan[1] else None,
        )
        record = with_its_allowance(record, problem.runner)
        return Reduced(with_model_facts(record, problem, best, outcome), problem, outcome)

    def _needs(self, problem: Problem[Any, Any], best: Program) -> tuple[str, ...]:
        # What the user's own test does not keep need not pass.
        if self.draft.test or self.effort.cut_short:
            return ()
        return needs_of(problem, best, self.effort.oracle_calls)

    def _observe(self, problem: Problem[Any, Any], pass_name: str, best: Program) -> None:
        ops, calls = ops_of(best), self.effort.oracle_calls
        sizes = f"{f'{ops} ops, ' if ops else ''}{best.size[-1]:,} bytes"
        self.progress(f"{sizes}, {counted(calls, 'call')}: {pass_name}")
        if not self.history or ops != self.history[-1].ops:
            self.history.append(Gain(round(time.monotonic() - self.started, 3), ops, calls))
        if best is not problem.start and not (self.saved_size and best.size >= self.saved_size):
            with process.scratch() as folder:
                case = with_needed_parameters(problem.to_keep(best, folder))
                record = self._record(problem, case, best, False)
                self._save(replace(record, failure=problem.failure_of(best) or record.failure))

    def _record(
        self,
        problem: Problem[Any, Any],
        case: Case,
        candidate: Program,
        has_seeded_parameters: bool,
    ) -> Record:
        held = own_data(
            problem.runner, case, candidate, has_seeded_parameters=has_seeded_parameters
        )
        return replace(
            self.draft, case=case, ops_after=ops_of(candidate), size=candidate.size, own_data=held
        )

    def _save(self, record: Record) -> None:
        self.save(record)
        self.saved_size = record.size
