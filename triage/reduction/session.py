"""Runs one reduction, and keeps its best case so far in the folder."""

from dataclasses import dataclass, replace
from pathlib import Path

from reducers.engine import Effort, Engine
from reducers.mlir.module import Module
from triage import process
from triage.diagnosis.findings import with_findings
from triage.errors import TriageError
from triage.failure.model import Failure
from triage.folder.claim import Claim
from triage.folder.record import Record
from triage.options import Options
from triage.progress import counted
from triage.reduction.commands import reduce_commands
from triage.reduction.finish import Verified, verified
from triage.reduction.oracle import Candidate, Judge
from triage.reduction.plan import Plan
from triage.reduction.user_test import UserTest
from triage.reduction.witness import with_witness
from triage.report.case_folder import write_case, write_others
from triage.reproduction.attempts import Attempt, Result
from triage.reproduction.scripts import findings_on


@dataclass
class Keeper:
    """`draft` is the record of the original, which each gain is written as a change of."""

    plan: Plan
    draft: Record
    claim: Claim
    effort: Effort
    options: Options
    _saved: Candidate | None = None

    def to_the_end(self) -> tuple[Failure, ...]:
        judge = self.plan.judge
        best, found = self._search(judge)
        if not found and judge.impatience:
            # What was stuck for a moment was only slow: go again, waiting in full.
            best, found = self._search(replace(judge, impatience=None))
        if found and (stricter := with_witness(judge, judge.case, found.case)):
            best, found = self._search(stricter)
        if not found:
            raise TriageError(
                "The reduced case failed during the search, but not in any fresh run.",
                "The failure may depend on timing: give --test a script that repeats the command.",
            )
        record = replace(
            self.draft,
            case=found.case,
            failure=None if found.outcome.could_not_run else found.outcome.failure,
            rate=found.rate,
            ops_after=ops_of(best),
        )
        write_case(self.claim.path, record)
        extras: dict[str, Path] = {}
        others = judge.others.unlike(record.failure)
        if record.failure and found.case.is_script:
            notes = findings_on(judge.runner, found.case, record.failure, self.options)
            record = replace(record, notes=(*record.notes, *notes))
        elif record.failure and not self.effort.cut_short:
            self.options.progress("finding the pass to blame, and the targets that are affected")
            seen = Attempt(judge.runner, found.case, found.case, found.outcome, Result.SAME)
            record, extras = with_findings(record, seen, self.options.jobs)
        write_others(self.claim.path, others)
        write_case(self.claim.path, replace(record, finished=not self.effort.cut_short), extras)
        return tuple(failure for _, failure in others)

    def _search(self, judge: Judge) -> tuple[Candidate, Verified | None]:
        context = f"{judge.signature} {judge.impatience} {bool(judge.witness)}"
        engine = Engine(self.plan.program, judge, self.effort, context, self._observe)
        best = engine.run(self.plan.schedule)
        if not isinstance(judge, UserTest) and not judge.case.is_script:
            self.options.progress("dropping flags")
            judge = reduce_commands(judge, best, self.effort, context)
        self.options.progress("verifying the result")
        return best, verified(judge, best)

    def _observe(self, pass_name: str, best: Candidate) -> None:
        ops = f"{best.op_count} ops, " if isinstance(best, Module) else ""
        calls = self.effort.oracle_calls
        self.options.progress(
            f"{ops}{best.size[-1]:,} bytes, {counted(calls, 'call')}: {pass_name}"
        )
        # While a journal is replayed, what is on disk is at least as small.
        is_replaying = calls == 0 and self.claim.stored() is not None
        if best is not self._saved and best is not self.plan.program and not is_replaying:
            with process.scratch() as folder:
                case = self.plan.judge.to_keep(best, folder)
                write_case(self.claim.path, replace(self.draft, case=case, ops_after=ops_of(best)))
            self._saved = best


def ops_of(program: Candidate) -> int | None:
    return program.op_count if isinstance(program, Module) else None
