"""Judges a case by the user's own test."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reducers.mlir.module import Module
from reducers.model import Answer
from triage.core.case import Case, ScriptCase
from triage.core.kinds.table import kind_of
from triage.core.outcome import Outcome, Passed
from triage.execution.runner import Runner
from triage.execution.steps import execute
from triage.reduction.forms import custom_form
from triage.reduction.problem import CaseOracle, Trial
from triage.sources.models.importing import admit_model, model_of
from triage.sources.scripts.running import run_script
from triage.sources.scripts.workspace import lay_out
from triage.system import process
from triage.system.process import Finished


@dataclass(frozen=True)
class UserTest(CaseOracle[Any, Any]):
    """The test sees IR only if it verifies, in custom form; and a script with its files."""

    path: Path
    key = "the user's test"

    def judge(self, trial: Trial[Any, Any]) -> tuple[Answer, Outcome]:
        if isinstance(trial.candidate, Module):
            locations = trial.candidate.prints_locations
            if not (printed := custom_form(trial.runner, trial.case, locations=locations)):
                return Answer.INVALID, Passed()
            printed.replace(trial.case.program)
        is_kept = self.run(trial.runner, trial.case).succeeded
        return Answer.SAME if is_kept else Answer.PASSES, Passed()

    def confirm(self, runner: Runner, case: Case) -> Outcome | None:
        """The outcome is what the case itself does, if it ends about as soon as the test."""
        if not (done := self.run(runner, case)).succeeded:
            return None
        if isinstance(case, ScriptCase):
            return run_script(runner, case)
        outcome = execute(runner.within(2 + done.seconds), case)
        return Passed() if outcome.failure and kind_of(outcome.failure).is_runaway else outcome

    def run(self, runner: Runner, case: Case) -> Finished:
        """Runs the test on the case's model, else on its program, in the user's working folder."""
        runner.trust.admit(case)  # The test will give it to the tools.
        if model := model_of(case):
            admit_model(model, runner)
        with process.scratch() as folder:
            if case.files:
                lay_out(case, folder)
            program = folder / case.program.name if case.files else case.program
            argv = [self.path.absolute(), model or program]
            return runner.start(argv, cwd=Path.cwd(), env={})
