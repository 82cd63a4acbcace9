"""Judges a case by running its module."""

from dataclasses import dataclass, replace

from reducers.mlir.module import Module
from reducers.model import Answer
from triage.core.blame import FirstWrong
from triage.core.call import Call, Tolerance, Verbatim
from triage.core.case import ToolCase
from triage.core.kinds.table import Sought, kind_of
from triage.core.outcome import Outcome
from triage.execution.calls import make_calls
from triage.execution.runner import Runner
from triage.execution.runtime.compiled import Compiled
from triage.execution.steps import execute
from triage.projects.table import runtime_of
from triage.reduction.problem import CaseOracle, Trial, answer_to

_LEAST_COMPILE_SECONDS = 60


@dataclass(frozen=True)
class RunOracle(CaseOracle[Module, ToolCase]):
    """`stated` has the thresholds of the user's command, which hold for every candidate too."""

    sought: Sought
    stated: Verbatim | None = None
    first_wrong: FirstWrong | None = None
    """Where the original's results go wrong, if that was found."""

    @property
    def key(self) -> str:
        return str(self.sought)

    def judge(self, trial: Trial[Module, ToolCase]) -> tuple[Answer, Outcome]:
        case, runner = trial.case, trial.runner
        # A limit that is meant for a hang of the run step must not cut the compile step short.
        patient = runner.within(max(runner.limits.seconds or 0, _LEAST_COMPILE_SECONDS))
        command = case.command.setting(*trial.shortcuts.flags)
        outcome = patient.compile(case.program, command, trial.folder)
        if case.call and not outcome.failure:
            call, limits = case.call, trial.shortcuts.limits or runner.limits
            if not kind_of(self.sought.failure).is_in_results:
                call = replace(call, reference=None)
            runner = replace(runner, limits=limits, tolerance=self._tolerance(runner, case, call))
            runner = replace(runner, seeks_poison=not trial.shortcuts.skips_poison)
            module = Compiled(runner, case.program, case.command, trial.folder, trial.candidate)
            outcome = make_calls(module, call)
        return Answer.SAME if self.sought.matches(outcome.failure) else answer_to(outcome), outcome

    def confirm(self, runner: Runner, case: ToolCase) -> Outcome | None:
        outcome = execute(runner, case)
        return outcome if self.sought.shared_with(outcome.failure) else None

    def completed(self, case: ToolCase, outcome: Outcome) -> ToolCase:
        if not (case.call and (made := outcome.call)):
            return case
        expect = made.expect
        if isinstance(expect, Verbatim) and self.stated and self.stated.flags:
            expect = replace(expect, flags=self.stated.flags)
        return replace(case, call=replace(case.call, inputs=made.inputs, expect=expect))

    def _tolerance(self, runner: Runner, case: ToolCase, call: Call) -> Tolerance:
        is_ours = runner.tolerance == Tolerance() and not call.expect
        stated_tolerance = runtime_of(case.command.tool).stated_tolerance
        return (self.stated and is_ours and stated_tolerance(self.stated)) or runner.tolerance
