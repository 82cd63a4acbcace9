"""Judges a case: by its compile step, its run step, or the user's own test."""

import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from reducers.mlir.ir import Module
from reducers.mlir.types import SCALAR, plainest
from reducers.model import Answer, P
from triage.core.blame import FirstWrong
from triage.core.case import C, Case, ScriptCase, Tolerance, ToolCase, Verbatim
from triage.core.kinds import table as kinds
from triage.core.kinds.interface import Level, Signature
from triage.core.kinds.table import Sought, same_bug, signature_of
from triage.core.outcome import Failed, Failure, Outcome, Passed
from triage.execution.calls import make_calls
from triage.execution.pinpoint import cause, dumps
from triage.execution.runner import EarlyTimeout, Runner
from triage.execution.runtime.compiled import Compiled
from triage.execution.steps import execute
from triage.projects.table import runtime_of
from triage.reduction import forms
from triage.reduction.guards import VERIFIES
from triage.reduction.problem import CaseOracle, OtherFailure, Trial, judged
from triage.sources.models.importing import admit_model, model_of
from triage.sources.scripts import running, workspace
from triage.system import process

_MOST_OTHERS = 8
_LARGEST_OTHER = 16 << 20
_LEAST_COMPILE_SECONDS = 60


def _run(runner: Runner, case: Case) -> Outcome:
    return execute(runner, case) if isinstance(case, ToolCase) else running.run_script(runner, case)


@dataclass(frozen=True)
class FailureOracle(CaseOracle[P, C]):
    """An oracle that looks for one failure."""

    sought: Sought

    @property
    def key(self) -> str:
        return str(self.sought)

    def confirm(self, runner: Runner, case: C) -> Outcome | None:
        outcome = _run(runner, case)
        return outcome if self.sought.shared_with(outcome.failure) else None


@dataclass(frozen=True)
class CompileOracle(FailureOracle[Any, ToolCase]):
    offender: str | None = None
    """The op that causes the error, if that names a constant or a cast, which many ops leave."""
    _signatures: dict[Signature, Failure] = field(default_factory=dict)
    _others: list[OtherFailure] = field(default_factory=list)

    @property
    def key(self) -> str:
        return f"{self.sought} caused by {self.offender}" if self.offender else str(self.sought)

    def judge(self, trial: Trial[Any, ToolCase]) -> tuple[Answer, Outcome]:
        runner = with_early_limits(trial.runner, self.sought.failure, trial.shortcuts.limits)
        command = trial.case.command.setting(*trial.shortcuts.flags)
        outcome = runner.compile(trial.case.program, command, trial.folder)
        failure = outcome.failure
        is_same = self.sought.matches(failure) or self._has_plainer_types(failure)
        if failure and self.offender and (is_same or self._differs_in_bystander(failure)):
            is_same = cause.offending_op(runner, trial.case, failure) == self.offender
        if failure and not is_same and self._is_new(failure) and VERIFIES.accepts(trial, outcome):
            self._keep(trial.case, failure)
        return judged(outcome, is_same)

    def confirm(self, runner: Runner, case: ToolCase) -> Outcome | None:
        outcome = execute(runner, case)
        failure = outcome.failure
        is_same = self.sought.shared_with(failure) or self._has_plainer_types(failure)
        return outcome if is_same or self._differs_in_bystander(failure) else None

    def _differs_in_bystander(self, seen: Failure | None) -> bool:
        """Whether it is the same error, but for which of the offender's constants it names."""
        known = replace(self.sought.failure, culprit=self.offender)
        if not seen or self.offender in (None, dumps.op_named_by(known)):
            return False
        return same_bug(known, replace(seen, culprit=self.offender), Level.EXACT)

    def _has_plainer_types(self, seen: Failure | None) -> bool:
        """Whether it is the same error, whose words or op now have f32 or i32 for an odd type."""
        if not kinds.is_diagnostic(seen):
            return False
        known, now = signature_of(self.sought.failure), signature_of(seen)
        old, new = (f"{each.message} {each.operation}" for each in (known, now))
        plain, now_plain = (
            {*SCALAR.sub(lambda scalar: plainest(scalar[0]), text).split()} for text in (old, new)
        )
        has_no_new_type = {*SCALAR.findall(new)} <= {*SCALAR.findall(f"{old} {' '.join(plain)}")}
        rest = replace(known, message=now.message, operation=now.operation)
        return old != new and plain == now_plain and has_no_new_type and rest == now

    def _is_new(self, failure: Failure) -> bool:
        """Whether it is a compiler's bug, and the first of its signature on any thread."""
        first = self._signatures.setdefault(signature_of(failure), failure)
        return first is failure and (kinds.is_crash(failure) or kinds.is_pass_error(failure))

    def _keep(self, case: ToolCase, failure: Failure) -> None:
        if len(self._others) < _MOST_OTHERS and case.program.stat().st_size <= _LARGEST_OTHER:
            copy = shutil.copyfile(case.program, process.lasting_scratch() / case.program.name)
            self._others.append((replace(case, program=copy), failure))

    def other_failures(self) -> list[OtherFailure]:
        return [each for each in self._others if not same_bug(self.sought.failure, each[1])]


class StepsOracle(CompileOracle):
    """Takes each candidate through all the steps of its case."""

    def judge(self, trial: Trial[Any, ToolCase]) -> tuple[Answer, Outcome]:
        outcome = execute(trial.runner, trial.case)
        # A step that fails by itself may say the same words.
        takes_all_steps = isinstance(outcome, Failed) and not outcome.plain
        return judged(outcome, takes_all_steps and self.sought.matches(outcome.failure))


def with_early_limits(runner: Runner, failure: Failure, limits: process.Limits | None) -> Runner:
    """The runner, giving up at `limits` on a compile that is in the failure's pass by then."""
    early = EarlyTimeout(failure.pass_name, limits) if limits and failure.pass_name else None
    return replace(runner, early_timeout=early)


@dataclass(frozen=True)
class RunOracle(FailureOracle[Module, ToolCase]):
    """`stated` has the thresholds of the user's command, which hold for every candidate too."""

    stated: Verbatim | None = None
    first_wrong: FirstWrong | None = None

    def judge(self, trial: Trial[Module, ToolCase]) -> tuple[Answer, Outcome]:
        case, runner = trial.case, trial.runner
        # A limit that is meant for a hang of the run step must not cut the compile step short.
        compiler = runner.within(max(runner.limits.seconds or 0, _LEAST_COMPILE_SECONDS))
        command = case.command.setting(*trial.shortcuts.flags)
        outcome = compiler.compile(case.program, command, trial.folder)
        if case.call and not outcome.failure:
            call, limits = case.call, trial.shortcuts.limits or runner.limits
            if not kinds.is_wrong_result(self.sought.failure):
                call = replace(call, reference=None)
            tolerance = tolerance_for(runner, command.tool, None if call.expect else self.stated)
            runner = replace(runner, limits=limits, tolerance=tolerance)
            runner = replace(runner, seeks_poison=not trial.shortcuts.skips_poison)
            module = Compiled(runner, case.program, case.command, trial.folder, trial.candidate)
            outcome = make_calls(module, call)
        return judged(outcome, self.sought.matches(outcome.failure))

    def completed(self, case: ToolCase, outcome: Outcome) -> ToolCase:
        if not (case.call and (made := outcome.call)):
            return case
        expect = made.expect
        if isinstance(expect, Verbatim) and self.stated and self.stated.flags:
            expect = replace(expect, flags=self.stated.flags)
        return replace(case, call=replace(case.call, inputs=made.inputs, expect=expect))


def tolerance_for(runner: Runner, tool: str, expect: object) -> Tolerance:
    """The user's tolerance, else the thresholds that a command states with its expected values."""
    stated = isinstance(expect, Verbatim) and runtime_of(tool).stated_tolerance(expect)
    return stated if stated and runner.tolerance == Tolerance() else runner.tolerance


@dataclass(frozen=True)
class UserTest(CaseOracle[Any, Any]):
    """The test sees IR only if it verifies, in custom form; and a script with its files."""

    path: Path
    key = "the user's test"

    def judge(self, trial: Trial[Any, Any]) -> tuple[Answer, Outcome]:
        if isinstance(trial.candidate, Module):
            locations = trial.candidate.prints_locations
            if not (printed := forms.custom_form(trial.runner, trial.case, locations=locations)):
                return Answer.INVALID, Passed()
            printed.replace(trial.case.program)
        is_kept = self.run(trial.runner, trial.case).succeeded
        return Answer.SAME if is_kept else Answer.PASSES, Passed()

    def confirm(self, runner: Runner, case: Case) -> Outcome | None:
        """The outcome is what the case itself does, if it ends about as soon as the test."""
        if not (done := self.run(runner, case)).succeeded:
            return None
        if isinstance(case, ScriptCase):
            return running.run_script(runner, case)
        outcome = execute(runner.within(2 + done.seconds), case)
        return Passed() if kinds.is_at_a_limit(outcome.failure) else outcome

    def run(self, runner: Runner, case: Case) -> process.Finished:
        """Runs the test on the case's model, else on its program, in the user's working folder."""
        runner.trust.admit(case)  # The test will give it to the tools.
        if model := model_of(case):
            admit_model(model, runner)
        with process.scratch() as folder:
            if case.files:
                workspace.lay_out(case, folder)
            program = folder / case.program.name if case.files else case.program
            argv = [self.path.absolute(), model or program]
            return runner.start(argv, cwd=Path.cwd(), env={})
