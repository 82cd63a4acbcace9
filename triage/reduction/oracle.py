"""Judges candidates by the compile step."""

import threading
from dataclasses import dataclass, field, replace
from pathlib import Path

from reducers.mlir.module import Module
from reducers.model import Answer
from reducers.text import Text
from triage import process
from triage.execution import execute
from triage.failure.model import RUNAWAYS, Failure, Kind
from triage.folder.record import REDUCED
from triage.kinds.signature import Signature
from triage.model.case import Case
from triage.process import Limits
from triage.projects.iree.translate import translate
from triage.reduction.others import Others
from triage.runner import Outcome, Runner, Stuck

Candidate = Module | Text


@dataclass(frozen=True)
class Judge:
    """The oracle for a failure of the compiler, and the base of the other oracles."""

    runner: Runner
    case: Case
    signature: Signature
    shortcuts: tuple[str, ...] = ()
    """Flags that make candidates cheaper, and are no part of the case."""
    tries: int = 1
    """A flaky failure gets so many runs to show itself."""
    impatience: Limits | None = None
    """A runaway that is in the right pass at these limits is taken to stay there."""
    witness: Runner | None = None
    """A compiler with the fix, which must compile every candidate that is kept."""
    others: Others = field(default_factory=Others)

    def __call__(self, candidate: Candidate, cancel: threading.Event) -> Answer:
        judge = replace(self, runner=replace(self.runner, cancel=cancel))
        for _ in range(self.tries):
            with process.scratch() as folder:
                answer = judge.answer(candidate, folder)
            if answer not in (Answer.PASSES, Answer.DIFFERENT):
                break
        return answer

    def realize(self, candidate: Candidate, folder: Path) -> Case:
        """The candidate as a case whose files are in `folder`."""
        candidate.write(folder / REDUCED)
        return replace(self.case, program=folder / REDUCED)

    def to_keep(self, candidate: Candidate, folder: Path) -> Case:
        """Like `realize`, with all that it takes to show the failure without us."""
        return self.realize(candidate, folder)

    def confirm(self, case: Case) -> Outcome | None:
        """A fresh run of exactly this case, with no shortcuts. None unless it fails this way."""
        outcome = execute(self.runner, case)
        return outcome if self.signature.shared_with(outcome.failure) else None

    def answer(self, candidate: Candidate, folder: Path) -> Answer:
        case = self.realize(candidate, folder)
        command = case.compile.setting(*self.shortcuts)
        failure = self.hasty_runner().compile(case.program, command, folder).failure
        if self.signature.matches(failure):
            if not self._is_valid(case, failure):
                return Answer.INVALID
            witness = self.witness and replace(self.witness, cancel=self.runner.cancel)
            return Answer.DIFFERENT if witness and not compiles(witness, case) else Answer.SAME
        if failure and self.others.would_keep(failure) and self._is_valid(case, failure):
            self.others.keep(case, failure)
        return answer_to(failure)

    def hasty_runner(self) -> Runner:
        if not (self.impatience and self.signature.pass_name):
            return self.runner
        return replace(self.runner, stuck=Stuck(self.signature.pass_name, self.impatience))

    def _is_valid(self, case: Case, failure: Failure | None) -> bool:
        """A verifier says the same of IR that we broke as of IR that a pass broke."""
        if not failure or failure.kind is not Kind.DIAGNOSTIC:
            return True
        return self.runner.rejection(case.program, case.compile) is None


def compiles(runner: Runner, case: Case) -> bool:
    with process.scratch() as folder:
        command = translate(case.compile, runner.toolchain)[0]
        return runner.compile(case.program, command, folder).failure is None


def answer_to(failure: Failure | None) -> Answer:
    """For any outcome but the failure that is sought."""
    if failure is None:
        return Answer.PASSES
    if failure.kind is Kind.NOT_STARTED:
        return Answer.INVALID
    return Answer.INCONCLUSIVE if failure.kind in RUNAWAYS else Answer.DIFFERENT
