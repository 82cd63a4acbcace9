"""Judges candidates by the user's own test."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from reducers.mlir.module import Module
from reducers.mlir.schedule import schedule
from reducers.model import Answer
from triage import process
from triage.errors import TriageError
from triage.execution import execute
from triage.failure.model import RUNAWAYS
from triage.kinds.signature import Signature
from triage.model.case import Case
from triage.reduction.oracle import Candidate, Judge
from triage.reduction.plan import Plan, as_text, for_candidates
from triage.reduction.printing import custom_form, generic_form
from triage.runner import Outcome, Runner


@dataclass(frozen=True, kw_only=True)
class UserTest(Judge):
    """The script sees only IR that verifies, in the form that people write."""

    script: Path

    def answer(self, candidate: Candidate, folder: Path) -> Answer:
        case = self.realize(candidate, folder)
        if isinstance(candidate, Module):
            printed = custom_form(self.runner.toolchain, case, locations=candidate.prints_locations)
            if printed is None:
                return Answer.INVALID
            printed.replace(case.program)
        return Answer.SAME if self.run(case.program).succeeded else Answer.PASSES

    def confirm(self, case: Case) -> Outcome | None:
        """With what the command itself does, if it ends about as soon as the script."""
        if not (done := self.run(case.program)).succeeded:
            return None
        outcome = execute(self.runner.within(2 + done.seconds), case)
        return Outcome(None) if outcome.failure and outcome.failure.kind in RUNAWAYS else outcome

    def tried_on(self, original: Path, as_typed: Path) -> Self:
        """With a limit for candidates, once the script has accepted the original."""
        if not (first := self.run(original)).succeeded:
            raise TriageError(
                f"The test {as_typed} does not accept the original (exit status {first.status}).",
                "It is given a candidate's path, and must exit 0 while the bug is there.",
            )
        return replace(self, runner=for_candidates(self.runner, first.seconds))

    def run(self, program: Path) -> process.Finished:
        return process.run(
            [self.script, program],
            cwd=Path.cwd(),
            limits=self.runner.limits,
            cancel=self.runner.cancel,
        )


def for_user_test(runner: Runner, case: Case, script: Path) -> Plan:
    if not script.is_file():
        raise TriageError(f"The test {script} does not exist.", "Check the path after --test.")
    test = UserTest(runner, case, Signature.unknown(), script=script.absolute())
    test = test.tried_on(case.program, script)
    if module := generic_form(runner, case):
        for program in (module, replace(module, prints_locations=True)):
            with process.scratch() as folder:
                if test.answer(program, folder) is Answer.SAME:
                    return Plan(program, test, schedule(lambda _module, _op: False))
    return as_text(case.program, test)
