"""Judges a case by its compile step."""

from dataclasses import dataclass, field, replace
from typing import Any

from reducers.model import Answer
from triage.execution.steps import execute
from triage.failure.model import Failure
from triage.kinds.sameness import Sought
from triage.model.case import Case, ToolCase
from triage.model.outcome import Outcome
from triage.process import Limits
from triage.reduction.guards.validity import VERIFIES
from triage.reduction.others import Others
from triage.reduction.problem import CaseOracle, Trial, answer_to
from triage.runner import Runner, Stuck


@dataclass(frozen=True)
class CompileOracle(CaseOracle[Any, ToolCase]):
    sought: Sought
    others: Others = field(default_factory=Others)

    @property
    def key(self) -> str:
        return str(self.sought)

    def judge(self, trial: Trial[Any, ToolCase]) -> tuple[Answer, Outcome]:
        case, runner = trial.case, hasty(trial.runner, self.sought.failure, trial.shortcuts.limits)
        command = case.command.setting(*trial.shortcuts.flags)
        outcome = runner.compile(case.program, command, trial.folder)
        if self.sought.matches(failure := outcome.failure):
            return Answer.SAME, outcome
        if failure and self.others.would_keep(failure) and VERIFIES.accepts(trial, outcome):
            self.others.keep(case, failure)
        return answer_to(outcome), outcome

    def confirm(self, runner: Runner, case: ToolCase) -> Outcome | None:
        outcome = execute(runner, case)
        return outcome if self.sought.shared_with(outcome.failure) else None

    def other_failures(self) -> list[tuple[Case, Failure]]:
        return self.others.unlike(self.sought.failure)


def hasty(runner: Runner, failure: Failure, limits: Limits | None) -> Runner:
    """The runner, giving up at `limits` on a compile that is in the failure's pass by then."""
    stuck = Stuck(failure.pass_name, limits) if limits and failure.pass_name else None
    return replace(runner, stuck=stuck)
