"""What `reduce` was asked to reduce, and how it stands to what the folder holds already."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from triage.core.case import Case, ScriptCase
from triage.core.kinds.table import kind_of
from triage.execution.runner import Runner
from triage.execution.timing import lenient
from triage.reduction.oracles import UserTest
from triage.reduction.problem import Problem
from triage.reduction.problems.choosing import problem_for, problem_for_test
from triage.reproduction.attempts import Occurrence, look_for
from triage.reproduction.flakiness import tries_for
from triage.sources.folder.reading import read_case_folder
from triage.sources.folder.record import Record
from triage.system import process
from triage.system.errors import MachineError, TriageError
from triage.system.process import Limits


@dataclass(frozen=True)
class Job:
    """A case, with either the failure that we have `seen` or the user's own `test`."""

    runner: Runner
    case: Case
    judge: Occurrence[Case] | Path
    notes: tuple[str, ...] = ()
    """What the reporter knew, for the issue."""

    @property
    def test(self) -> Path | None:
        return self.judge if isinstance(self.judge, Path) else None

    def problem(self) -> Problem[Any, Any]:
        if isinstance(self.judge, Path):
            return problem_for_test(self.runner, self.case, self.judge)
        return problem_for(self.judge)

    def draft(self, origin: str, digest: str) -> Record:
        """The record of the original, which each gain is written as a change of."""
        runner, failure = self.runner, None if isinstance(self.judge, Path) else self.judge.failure
        return Record(
            self.case,
            failure and replace(failure, excerpt="", locations=()),
            runner.toolchain.version,
            runner.toolchain.banner(),
            kind_of(failure).exceeded_limits(runner.limits) if failure else Limits(),
            runner.tolerance,
            origins=(origin if "://" in origin else Path(origin).name,),
            job=digest,
            notes=self.notes,
            doubts=() if isinstance(self.judge, Path) else self.judge.outcome.doubts,
            test=self.test and self.test.absolute(),
        )

    def as_stored(self, folder: Path) -> "Job | None":
        """The same job on a copy of the case in `folder`, if that still shows the failure."""
        copy = process.lasting_scratch() / folder.resolve().name
        shutil.copytree(folder, copy, symlinks=True)
        try:
            record = read_case_folder(copy, allow_exec=self.runner.trust.may_run_code)
        except TriageError:
            return None
        case, runner = record.case, lenient(self.runner)
        if isinstance(case, ScriptCase):  # What was too private to store is still here.
            case = replace(case, files=tuple(dict([*self.case.files, *case.files]).items()))
        if isinstance(self.judge, Path):
            is_kept = UserTest(self.judge).run(runner, case).succeeded
            return replace(self, runner=runner, case=case) if is_kept else None
        again = look_for(self.judge.failure, runner, case, lambda: None, tries_for(record.rate))
        if again.machine_fault:
            raise MachineError(again.machine_fault, "")
        return Job(runner, again.case, again.occurrence) if again.occurrence else None
