"""What is the smallest case that fails this way?"""

import hashlib
import os
import time
from dataclasses import dataclass, replace
from pathlib import Path

from reducers.cache import Cache
from reducers.engine import Effort, Engine
from reducers.mlir.module import Module
from triage import process
from triage.case import OPTIMIZER, Case, Command
from triage.errors import TriageError
from triage.failure.model import Failure, Kind
from triage.folder.claim import Claim, claimed
from triage.folder.record import Record
from triage.intake.arguments import IR_SUFFIXES
from triage.intake.flag_roles import files_read, with_paths
from triage.intake.programs import program_file
from triage.intake.source import Source
from triage.process import Limits
from triage.reduction.commands import reduce_commands
from triage.reduction.finish import Verified, verified
from triage.reduction.oracle import Candidate, Judge
from triage.reduction.plan import Plan
from triage.reduction.planning import plan_for
from triage.reduction.user_test import UserTest, for_user_test
from triage.reduction.witness import with_witness
from triage.report.case_folder import write_case, write_others
from triage.runner import Runner
from triage.scripts.workspace import files_named
from triage.toolchain import find
from triage.toolchain.model import Toolchain
from triage.workflows.attempts import Attempt, Result
from triage.workflows.dossier import with_findings
from triage.workflows.known import Known, known_cases
from triage.workflows.options import DEFAULT_OPTIONS, Options
from triage.workflows.scripts import findings_on, script_case, script_runner
from triage.workflows.search import search
from triage.workflows.sources import SourceName, open_source
from triage.workflows.verdicts import failing


@dataclass(frozen=True)
class Reduction:
    """`record` is what `folder` holds, with paths relative to it."""

    folder: Path
    record: Record
    oracle_calls: int = 0
    speculative_calls: int = 0
    seconds: float = 0.0
    other_failures: tuple[Failure, ...] = ()
    known: tuple[Known, ...] = ()


class Interrupted(KeyboardInterrupt):
    """Ctrl-C came after the first gain. `reduction` is the best case so far, which is on disk."""

    def __init__(self, reduction: Reduction) -> None:
        self.reduction = reduction


def reduce(
    source: SourceName,
    options: Options = DEFAULT_OPTIONS,
    *,
    output: Path | None = None,
    test: Path | None = None,
    max_time: float | None = None,
) -> Reduction:
    """Writes a case folder. Given a folder that the same call left unfinished, it resumes."""
    started = time.monotonic()
    source, options = open_source(_as_bare_program(source) if test else source, options)
    if test and source.cases:
        runner, case, seen = options.runner(_toolchain(source, options)), source.cases[0], None
    elif test and source.script and (source.script.trusted or options.allow_exec):
        case = script_case(source)
        runner, seen = script_runner(case, options), None
    else:
        seen = failing(search(source, options), or_script=True)
        runner, case = seen.runner, seen.case
    with claimed(output, source.name, _job(runner, case, test)) as claim:
        if (stored := claim.stored()) and stored.finished:
            return Reduction(claim.path, stored, seconds=time.monotonic() - started)
        effort = Effort(options.jobs, max_time and started + max_time, cache=Cache(claim.journal))
        options.progress(f"checking the failure on {runner.toolchain.description}")
        try:
            plan = _plan(runner, case, seen, test)
            draft = _draft(source, runner, case, seen, plan, claim)
            others = _Run(plan, draft, claim, effort, options).to_the_end()
        except KeyboardInterrupt:
            if not claim.stored():
                raise
            raise Interrupted(_result(claim, effort, started)) from None
        done = _result(claim, effort, started)
    known = known_cases(done.record.failure, reduced=done.folder) if done.record.failure else ()
    return replace(done, other_failures=others, known=tuple(known))


@dataclass
class _Run:
    """One reduction, which keeps the best case so far in its folder."""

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
            ops_after=_ops(best),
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
        self.options.progress(f"{ops}{best.size[-1]:,} bytes, {calls} calls: {pass_name}")
        # While a journal is replayed, what is on disk is at least as small.
        is_replaying = calls == 0 and self.claim.stored() is not None
        if best is not self._saved and best is not self.plan.program and not is_replaying:
            with process.scratch() as folder:
                case = self.plan.judge.to_keep(best, folder)
                write_case(self.claim.path, replace(self.draft, case=case, ops_after=_ops(best)))
            self._saved = best


def _as_bare_program(source: SourceName) -> SourceName:
    """With the user's own test, a file of IR needs no command."""
    if not isinstance(source, str | os.PathLike) or Path(source).suffix not in IR_SUFFIXES:
        return source
    case = Case(program_file(os.fspath(source)), Command(OPTIMIZER))
    return Source((case,), name=Path(source).stem, origin=Path(source).name)


def _toolchain(source: Source, options: Options) -> Toolchain:
    if options.toolchain:
        return find.resolve(options.toolchain, options.downloads)
    return find.for_typed(source.typed_tool or source.cases[0].compile.tool)


def _plan(runner: Runner, case: Case, seen: Attempt | None, test: Path | None) -> Plan:
    if case.is_script:
        from triage.reduction.script_plan import plan_for_script  # libcst is slow to import.

        return plan_for_script(runner, case, seen.outcome if seen else None, test)
    if seen:
        return plan_for(runner, case, seen.outcome)
    assert test
    return for_user_test(runner, case, test)


def _job(runner: Runner, case: Case, test: Path | None) -> str:
    """Equal for runs that can share a journal."""
    digest = hashlib.sha256()
    reference = case.reference and (case.reference.compile, case.reference.toolchain)
    commands = [case.compile, *([case.run] if case.run else [])]
    binaries = runner.toolchain.binaries(case.compile.tool)
    build = [(path.name, path.stat().st_size) for path in binaries]
    if not runner.toolchain.is_release:
        build += [(path.name, path.stat().st_mtime_ns) for path in binaries]
    files = [case.program, *(path for command in commands for path in files_read(command))]
    files += files_named(case)
    unplaced = [with_paths(command, dict.fromkeys(files, "")) for command in commands]
    digest.update(repr((unplaced, reference, build, runner.limits, runner.tolerance)).encode())
    for path in filter(Path.is_file, [*files, *([test] if test else [])]):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha1").digest())
    return digest.hexdigest()[:16]


def _draft(
    source: Source, runner: Runner, case: Case, seen: Attempt | None, plan: Plan, claim: Claim
) -> Record:
    failure = seen.failure if seen else None
    kind = failure and failure.kind
    memory = runner.limits.memory or process.default_memory()
    return Record(
        case,
        failure and replace(failure, excerpt="", locations=()),
        runner.toolchain.version,
        runner.toolchain.banner(),
        Limits(
            runner.limits.seconds if kind is Kind.HANG else None,
            memory if kind is Kind.OUT_OF_MEMORY else None,
        ),
        runner.tolerance,
        origins=(source.origin if "://" in source.origin else Path(source.origin).name,),
        job=claim.job,
        ops_before=plan.ops_before or _ops(plan.program),
        notes=plan.notes,
        test=plan.judge.script if isinstance(plan.judge, UserTest) else None,
    )


def _ops(program: Candidate) -> int | None:
    return program.op_count if isinstance(program, Module) else None


def _result(claim: Claim, effort: Effort, started: float) -> Reduction:
    record = claim.stored()
    assert record
    seconds = time.monotonic() - started
    return Reduction(claim.path, record, effort.oracle_calls, effort.speculative_calls, seconds)
