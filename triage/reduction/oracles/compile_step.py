"""Judges a case by its compile step, and keeps the other failures that are met on the way."""

import shutil
import threading
from dataclasses import dataclass, field, replace
from typing import Any

from reducers.mlir.types import SCALAR, plainest
from reducers.model import Answer
from triage.core.case import Case, ToolCase
from triage.core.failure.model import Failure
from triage.core.kinds.interface import Level, Signature
from triage.core.kinds.table import Sought, kind_of, same_bug, signature_of
from triage.core.outcome import Failed, Outcome
from triage.execution.pinpoint.cause import offending_op
from triage.execution.pinpoint.dumps import op_named_by
from triage.execution.runner import EarlyTimeout, Runner
from triage.execution.steps import execute
from triage.reduction.guards.validity import VERIFIES
from triage.reduction.problem import CaseOracle, Trial, answer_to
from triage.system import process
from triage.system.process import Limits

_MOST = 8
_LARGEST_PROGRAM = 16 << 20


class Others:
    """The first case of each signature. Threads may share it."""

    def __init__(self) -> None:
        self.found: list[tuple[Case, Failure]] = []
        self._seen: set[Signature] = set()
        self._lock = threading.Lock()

    def would_keep(self, failure: Failure) -> bool:
        """Whether the failure is worth keeping. It is true only once for each signature."""
        signature, kind = signature_of(failure), kind_of(failure)
        with self._lock:
            is_new = signature not in self._seen
            self._seen.add(signature)
        return is_new and (kind.is_fatal or kind.is_reported_by_a_pass) and len(self.found) < _MOST

    def unlike(self, own: Failure) -> list[tuple[Case, Failure]]:
        """Those that were kept, except for any that are the bug being reduced."""
        return [each for each in self.found if not same_bug(own, each[1])]

    def keep(self, case: Case, failure: Failure) -> None:
        if case.program.stat().st_size <= _LARGEST_PROGRAM:
            copy = process.lasting_scratch() / case.program.name
            shutil.copy(case.program, copy)
            self.found.append((replace(case, program=copy), failure))


@dataclass(frozen=True)
class CompileOracle(CaseOracle[Any, ToolCase]):
    sought: Sought
    others: Others = field(default_factory=Others)
    offender: str | None = None
    """The op that causes the error, if that names a constant or a cast, which many ops leave."""

    @property
    def key(self) -> str:
        return f"{self.sought} caused by {self.offender}" if self.offender else str(self.sought)

    def judge(self, trial: Trial[Any, ToolCase]) -> tuple[Answer, Outcome]:
        case, runner = trial.case, hasty(trial.runner, self.sought.failure, trial.shortcuts.limits)
        command = case.command.setting(*trial.shortcuts.flags)
        outcome = runner.compile(case.program, command, trial.folder)
        failure = outcome.failure
        is_alike = self.sought.matches(failure) or self._differs_in_idle_types(failure)
        if failure and self.offender and (is_alike or self._differs_in_bystander(failure)):
            is_alike = offending_op(runner, case, failure) == self.offender
        if is_alike:
            return Answer.SAME, outcome
        if failure and self.others.would_keep(failure) and VERIFIES.accepts(trial, outcome):
            self.others.keep(case, failure)
        return answer_to(outcome), outcome

    def confirm(self, runner: Runner, case: ToolCase) -> Outcome | None:
        outcome = execute(runner, case)
        failure = outcome.failure
        is_same = self.sought.shared_with(failure) or self._differs_in_idle_types(failure)
        return outcome if is_same or self._differs_in_bystander(failure) else None

    def _differs_in_bystander(self, seen: Failure | None) -> bool:
        """Whether it is the same error, but for which of the offender's constants it names."""
        known = replace(self.sought.failure, culprit=self.offender)
        is_symptom = self.offender not in (None, op_named_by(known))
        return bool(
            is_symptom
            and seen
            and same_bug(known, replace(seen, culprit=self.offender), Level.EXACT)
        )

    def _differs_in_idle_types(self, seen: Failure | None) -> bool:
        """Whether it is the same error about an op that now has f32 or i32 for an odd type."""
        if not seen or not kind_of(seen).is_said_by_verifiers:
            return False
        known, now = signature_of(self.sought.failure), signature_of(seen)
        plain, now_plain = (
            set(SCALAR.sub(lambda scalar: plainest(scalar[0]), each.operation).split())
            for each in (known, now)
        )
        has_no_new_type = {*now.operation.split()} <= {*known.operation.split(), *plain}
        is_plain = plain == now_plain and has_no_new_type
        return is_plain and replace(known, operation=now.operation) == now

    def other_failures(self) -> list[tuple[Case, Failure]]:
        return self.others.unlike(self.sought.failure)


class StepsOracle(CompileOracle):
    """Takes each candidate through all the steps of its case."""

    def judge(self, trial: Trial[Any, ToolCase]) -> tuple[Answer, Outcome]:
        outcome = execute(trial.runner, trial.case)
        # A step that fails by itself may say the same words.
        takes_all_steps = isinstance(outcome, Failed) and not outcome.plain
        is_same = takes_all_steps and self.sought.matches(outcome.failure)
        return Answer.SAME if is_same else answer_to(outcome), outcome


def hasty(runner: Runner, failure: Failure, limits: Limits | None) -> Runner:
    """The runner, giving up at `limits` on a compile that is in the failure's pass by then."""
    early = EarlyTimeout(failure.pass_name, limits) if limits and failure.pass_name else None
    return replace(runner, early_timeout=early)
