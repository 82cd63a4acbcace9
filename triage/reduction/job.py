"""One reduction: it searches, saves each smaller case, and confirms the smallest."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from reducers.engine import Effort
from reducers.mlir.ir import Module
from reducers.model import Program
from triage.core.case import Case, ScriptCase, ToolCase
from triage.core.outcome import Failed
from triage.execution.pinpoint.model_ops import computing_ops, model_ops
from triage.execution.runner import Runner
from triage.execution.timing import lenient
from triage.reduction import commands, guards, neighbours, own_data
from triage.reduction.confirming import Reduced, confirm, with_measured_limits
from triage.reduction.oracles import UserTest
from triage.reduction.problem import AnyProblem, Shortcuts, ops_of
from triage.reduction.problems.choosing import problem_for, problem_for_test
from triage.reproduction.attempts import Occurrence, look_for
from triage.reproduction.flakiness import tries_for
from triage.sources.folder.reading import read_case_folder
from triage.sources.folder.record import Record
from triage.system import process
from triage.system.errors import MachineError, TriageError
from triage.system.progress import Progress, Stopwatch, counted, silent


@dataclass(frozen=True)
class Gain:
    """How small the case was, and when."""

    seconds: float
    ops: int | None
    oracle_calls: int


@dataclass
class Job:
    """A reduction of `original`, whose `judge` is the run that failed or the user's own test."""

    runner: Runner
    original: Record
    judge: Failed | Path
    effort: Effort = field(default_factory=Effort)
    progress: Progress = silent
    stopwatch: Stopwatch = field(default_factory=Stopwatch)
    write: Callable[[Record], None] = lambda _record: None
    """Puts a case into the folder."""
    saved: Record | None = None
    """The last case that this job has written."""
    size_to_beat: tuple[float, ...] | None = None
    """The size of the case in the folder, which may be from an earlier run."""
    history: list[Gain] = field(default_factory=list)

    def problem(self) -> AnyProblem:
        case = self.original.case
        if isinstance(self.judge, Path):
            return problem_for_test(self.runner, case, self.judge)
        return problem_for(Occurrence(self.runner, case, case, self.judge))

    def on_stored_case(self, folder: Path) -> "Job | None":
        """The same job on a copy of the case in `folder`, if that still shows the failure."""
        copy = process.lasting_scratch() / folder.resolve().name
        shutil.copytree(folder, copy, symlinks=True)
        try:
            stored = read_case_folder(copy, allow_exec=self.runner.trust.may_run_code)
        except TriageError:
            return None
        case, runner = stored.case, lenient(self.runner)
        if isinstance(case, ScriptCase):  # The original has the files that were too private.
            files = dict([*self.original.case.files, *case.files])
            case = replace(case, files=tuple(files.items()))
        if isinstance(self.judge, Path):
            is_kept = UserTest(self.judge).run(runner, case).succeeded
            return Job(runner, replace(stored, case=case), self.judge) if is_kept else None
        again = look_for(self.judge.failure, runner, case, lambda: None, tries_for(stored.rate))
        if again.machine_fault:
            raise MachineError(again.machine_fault, "")
        seen = again.occurrence
        return Job(runner, replace(stored, case=seen.case), seen.outcome) if seen else None

    def solve(self, problem: AnyProblem, *, is_stored: bool = False) -> Reduced | None:
        """Searches, confirms and saves. None if an earlier run has left a smaller case.

        If the problem starts from that case (`is_stored`), a finished result always replaces it.
        """
        ops = self.original.ops_before or problem.ops
        notes = tuple(dict.fromkeys([*self.original.notes, *problem.notes]))
        self.original = replace(self.original, ops_before=ops, notes=notes)
        earlier = self.size_to_beat
        self.stopwatch.lap("reruns")
        found = self._search(problem)
        is_doubted = found and found.record.doubts and not self.original.doubts
        if is_doubted and problem.shortcuts.skips_poison:  # A cut has made poison.
            found = earlier = self.size_to_beat = None
        if not found and (is_doubted or problem.shortcuts.limits):
            # The shortcuts have misjudged a candidate, so each is now checked in full.
            problem = replace(problem, shortcuts=Shortcuts(problem.shortcuts.flags))
            found = self._search(problem)
        if not found:
            raise TriageError(
                "The reduced case failed during the search, but not in any fresh run.",
                "The failure may depend on timing: give --test a script that repeats the command.",
            )
        if earlier and found.record.size > earlier and (self.effort.cut_short or not is_stored):
            return None
        self._save(found.record)
        guard = guards.fixed_release_check(problem.runner, problem.case, found.record.case)
        stricter = guard and self._search(problem.guarded(guard))
        if stricter and not self.effort.cut_short:
            self._save((found := stricter).record)
        return found

    def _search(self, problem: AnyProblem) -> Reduced | None:
        """Reduces the program and then its commands, and confirms what is left."""
        effort, has_test = self.effort, isinstance(self.judge, Path)
        process.raise_if_stopped("the search was being prepared", self.runner.deadline)
        self._observe(problem, "start", problem.start)
        problem, best = neighbours.minimize(problem, effort, partial(self._observe, problem))
        if isinstance(problem.case, ToolCase) and not has_test:
            self.progress("dropping flags")
            problem = commands.reduce_commands(problem, best, effort)
            problem = commands.reduce_libraries(problem, best, effort)
        # A neighbour that the user's test rejects may still fail, so it shows nothing.
        is_needless = has_test or effort.cut_short
        needs = () if is_needless else neighbours.needs_of(problem, best, effort.oracle_calls)
        self.stopwatch.lap("search")

        self.progress("verifying the result")
        problem, best, is_seeded = own_data.with_seeded_values(problem, best)
        found = confirm(problem, best, self.original, measure=not effort.cut_short)
        self.stopwatch.lap("confirming")
        if not found:
            return None
        record = self._sized(found.record, found.record.case, best, is_seeded)
        named = model_ops(best, computing_ops(best)) if isinstance(best, Module) else ()
        blame = replace(record.blame, model_ops=named, first_wrong=problem.oracle.first_wrong)
        record = with_measured_limits(replace(record, needs=needs, blame=blame), problem.runner)
        return replace(found, record=record)

    def _observe(self, problem: AnyProblem, pass_name: str, best: Program) -> None:
        """Reports the progress, and saves the best candidate if it is new."""
        ops, calls = ops_of(best), self.effort.oracle_calls
        sizes = f"{f'{ops} ops, ' if ops else ''}{best.size[-1]:,} bytes"
        self.progress(f"{sizes}, {counted(calls, 'candidate')}: {pass_name}")
        if not self.history or ops != self.history[-1].ops:
            self.history.append(Gain(round(self.stopwatch.seconds, 3), ops, calls))
        if best is not problem.start and not (self.size_to_beat and best.size >= self.size_to_beat):
            with process.scratch() as folder:
                case = own_data.with_needed_parameters(problem.to_keep(best, folder))
                record = self._sized(self.original, case, best, is_seeded=False)
                run = problem.outcomes.get(best.digest)  # None if the journal had its answer.
                self._save(replace(record, failure=run.failure) if run and run.failure else record)

    def _sized(self, record: Record, case: Case, candidate: Program, is_seeded: bool) -> Record:
        """The record for a candidate's case, with its size and what it holds of the user's."""
        held = own_data.held_by(self.runner, case, candidate, is_seeded)
        ops = ops_of(candidate)
        return replace(record, case=case, ops_after=ops, size=candidate.size, own_data=held)

    def _save(self, record: Record) -> None:
        self.write(record)
        self.saved, self.size_to_beat = record, record.size
