"""What is the smallest case that fails this way?"""

import os
import time
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from reducers.cache import Cache
from reducers.engine import Effort
from triage import process
from triage.corpus.known import Known, known_cases
from triage.failure.model import Failure, Kind
from triage.folder.claim import Claim, claimed
from triage.folder.job import job_of
from triage.folder.record import Record
from triage.intake.commands.arguments import IR_SUFFIXES
from triage.intake.programs import program_file
from triage.intake.source import Source
from triage.model.case import OPTIMIZER, Case, Command
from triage.options import DEFAULT_OPTIONS, Options
from triage.process import Limits
from triage.projects.iree import find
from triage.reduction.baseline_run import HeadStart, head_start, no_head_start
from triage.reduction.plan import Plan
from triage.reduction.planning import plan_for
from triage.reduction.session import Keeper, ops_of
from triage.reduction.user_test import UserTest, for_user_test
from triage.reproduction.attempts import Attempt
from triage.reproduction.scripts import script_case, script_runner
from triage.reproduction.search import search
from triage.reproduction.sources import SourceName, open_source
from triage.reproduction.verdicts import failing
from triage.runner import Runner
from triage.toolchain.model import Toolchain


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
    with ExitStack() as stack:
        begun: HeadStart = no_head_start
        if source.typed_tool and options.jobs > 1 and not test:
            early = head_start(options.runner(_toolchain(source, options)), source.cases[0])
            begun = stack.enter_context(early)
        runner, case, seen = _original(source, options, has_test=test is not None)
        claim = stack.enter_context(claimed(output, source.name, job_of(runner, case, test)))
        if (stored := claim.stored()) and stored.finished:
            return Reduction(claim.path, stored, seconds=time.monotonic() - started)
        effort = Effort(options.jobs, max_time and started + max_time, cache=Cache(claim.journal))
        options.progress(f"checking the failure on {runner.toolchain.description}")
        try:
            plan = _plan(runner, case, seen, test, begun)
            draft = _draft(source, runner, case, seen, plan, claim)
            others = Keeper(plan, draft, claim, effort, options).to_the_end()
        except KeyboardInterrupt:
            if not claim.stored():
                raise
            raise Interrupted(_result(claim, effort, started)) from None
        done = _result(claim, effort, started)
    known = known_cases(done.record.failure, reduced=done.folder) if done.record.failure else ()
    return replace(done, other_failures=others, known=tuple(known))


def _original(
    source: Source, options: Options, *, has_test: bool
) -> tuple[Runner, Case, Attempt | None]:
    """With the user's own test, there is no failure for us to see."""
    if has_test and source.cases:
        return options.runner(_toolchain(source, options)), source.cases[0], None
    if has_test and source.script and (source.script.trusted or options.allow_exec):
        case = script_case(source)
        return script_runner(case, options), case, None
    seen = failing(search(source, options), or_script=True)
    return seen.runner, seen.case, seen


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


def _plan(
    runner: Runner, case: Case, seen: Attempt | None, test: Path | None, begun: HeadStart
) -> Plan:
    if case.is_script:
        from triage.reduction.script_plan import plan_for_script  # libcst is slow to import.

        return plan_for_script(runner, case, seen.outcome if seen else None, test)
    if seen:
        return plan_for(runner, case, seen.outcome, begun)
    assert test
    return for_user_test(runner, case, test)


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
        ops_before=plan.ops_before or ops_of(plan.program),
        notes=plan.notes,
        test=plan.judge.script if isinstance(plan.judge, UserTest) else None,
    )


def _result(claim: Claim, effort: Effort, started: float) -> Reduction:
    record = claim.stored()
    assert record
    seconds = time.monotonic() - started
    return Reduction(claim.path, record, effort.oracle_calls, effort.speculative_calls, seconds)
