"""What is the smallest case that fails this way, or one for each failure of a model?"""

import math
import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from reducers.engine import Cache, Effort
from triage.core.blame import Blame
from triage.core.case import Command, ToolCase
from triage.core.outcome import Failure
from triage.corpus.dedup import Known, known_cases
from triage.diagnosis.findings import for_the_maintainer, with_findings
from triage.execution.options import DEFAULT_OPTIONS, Options
from triage.execution.runner import Runner
from triage.projects.arguments import IR_SUFFIXES
from triage.projects.iree.tools import OPTIMIZER
from triage.projects.table import toolchain_for
from triage.reduction.baseline_run import aimed_by_its_command, head_start
from triage.reduction.blockers import Blocker, Blockers
from triage.reduction.job import Job
from triage.reduction.parameters import with_needed_parameters
from triage.reduction.problem import Problem
from triage.reduction.session import Gain, Reduced, Session, without_own_data
from triage.report.case_folder import write_case
from triage.reproduction.controls import what_works
from triage.reproduction.plain import as_plain
from triage.reproduction.scripts import refuse_compiler_options, script_case, script_runner
from triage.reproduction.search import search, search_with_avoided
from triage.reproduction.sources import SourceName, open_source
from triage.reproduction.verdicts import failing, failing_ir
from triage.sources.folder import case_file
from triage.sources.folder.claim import Claim, claimed, free_folder, job_digests
from triage.sources.folder.record import CASE_FILE, WRITTEN_UP, Record, our_files
from triage.sources.source import Source, program_file
from triage.system.errors import MachineError, OutOfTimeError, TriageError
from triage.system.progress import Lap, Progress, Stopwatch, with_heartbeat

_SECONDS_TO_VERIFY = 3.5
"""What `max_time` leaves, after the search, to check its result and write it down."""
_EVERYTHING = ("all of your input",)


@dataclass(frozen=True)
class Reduction:
    """The answer of `reduce`. `record` is what `folder` holds, with paths relative to it."""

    folder: Path
    record: Record
    oracle_calls: int = 0
    speculative_calls: int = 0
    seconds: float = 0.0
    history: tuple[Gain, ...] = ()
    other_failures: tuple[Failure, ...] = ()
    known: tuple[Known, ...] = ()
    stages: Mapping[str, Lap] = field(default_factory=dict)
    """Where the time went."""
    blame: Blame = field(default_factory=Blame)
    """The record's, with the names and lines of the user's model, which the folder does not get."""


@dataclass(frozen=True)
class Clock:
    """When a command began, and when `max_time` ends its search."""

    max_time: float | None = None
    started: float = field(default_factory=time.monotonic)
    stopwatch: Stopwatch = field(default_factory=Stopwatch)

    @property
    def deadline(self) -> float | None:
        return self.max_time and self.started + self.max_time

    def applied_to(self, options: Options, progress: Progress) -> Options:
        """The options with a deadline for every tool, which leaves time to verify the result."""
        deadline = self.deadline and self.deadline + _SECONDS_TO_VERIFY
        return replace(options, deadline=deadline, progress=progress)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C came after the first failure. `reduction` is the best case so far, and is on disk."""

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
    clock = Clock(max_time)
    with with_heartbeat(options.progress) as progress:
        options = clock.applied_to(options, progress)
        source, options = open_source(_as_bare_program(source) if test else source, options)
        has_spare_core = source.typed_tool and options.jobs > 1 and not options.slow
        with ExitStack() as background:
            if has_spare_core:
                background.enter_context(head_start(_runner(source, options), source.cases[0]))
            job = _reproduce(source, options, test)
            clock.stopwatch.lap("original")
            return reduce_job(job, source, options, output, clock)


def reduce_job(
    job: Job,
    source: Source,
    options: Options,
    output: Path | None,
    clock: Clock,
    ops_before: int | None = None,
) -> Reduction:
    """Searches, diagnoses and writes. `ops_before` is for a job that is a part of a model."""
    with claimed(output, source.name, job_digests(job.runner, job.case, job.test)) as claim:
        stored = claim.stored()
        draft = replace(
            job.draft(source.origin, claim.jobs[0]),
            ops_before=(stored.ops_before if stored else None) or ops_before,
            is_filed=source.is_filed,
        )
        effort, save = Effort(options.jobs, clock.deadline), partial(write_case, claim.path)
        session = Session(draft, save, effort, options.progress, clock.started, clock.stopwatch)
        blame, others = None, tuple[Failure, ...]()
        if stored and stored.finished:
            _check_finished(job, claim, stored)
        else:
            with _keeping_the_best(claim, session):
                reduced = _search(job, claim, session)
                blame = reduced and reduced.record.blame
                if reduced and not effort.cut_short:
                    blame, others = _diagnose_and_write(reduced, claim.path, options, clock)
        done = _result(claim, session)
    known = known_cases(done.record.failure, reduced=done.folder) if done.record.failure else ()
    clock.stopwatch.lap("writing")
    return replace(done, blame=blame or done.blame, other_failures=others, known=tuple(known))


def _reproduce(source: Source, options: Options, test: Path | None) -> Job:
    """Sees the source fail, unless the user's test is to judge it."""
    if test and source.cases:
        return Job(_runner(source, options), source.cases[0], test)
    if test and source.script and options.trust.may_run_code:
        case = script_case(source, source.script)
        refuse_compiler_options(case, options)
        return Job(script_runner(case, options), case, test)
    seen = as_plain(failing(state := search_with_avoided(source, options)))
    return Job(seen.runner, seen.case, seen, tuple(what_works(state)))


def _search(job: Job, claim: Claim, session: Session) -> Reduced | None:
    """Replays the journal if there is one, which reaches the same result as one long run does.

    Without it, or if the stored case is the smaller one, the search goes on from that case.
    """
    if (stored := claim.stored()) and (stored.size or stored.ops_after):
        session.saved_size = stored.size or (stored.ops_after or math.inf, math.inf)
    if claim.journal.exists():
        session.effort.cache = Cache(claim.journal)
        if (reduced := session.run(_original(job, claim, session))) or session.effort.cut_short:
            return reduced
        claim.journal.unlink()
        session.effort.cache = Cache()
    if resumed := job.as_stored(claim.path):
        return session.run(resumed.problem(), goes_on=True)
    session.saved_size = None  # The stored case is damaged, so any result may replace it.
    return session.run(_original(job, claim, session))


def _original(job: Job, claim: Claim, session: Session) -> Problem[Any, Any]:
    """The problem of the whole original, which is saved first in case the run is cut short."""
    # The user's test must accept the original before it counts as a case.
    problem = job.problem() if job.test else None
    if not claim.stored():
        case = with_needed_parameters(job.case)
        if isinstance(case, ToolCase):  # Only a model that we have built is handed over.
            case = replace(case, model=None)
        session.save(replace(session.draft, case=case, own_data=_EVERYTHING))
    session.progress(f"waiting for the failure to repeat on {job.runner.toolchain.description}")
    return aimed_by_its_command(problem) if problem else job.problem()


def _diagnose_and_write(
    reduced: Reduced, folder: Path, options: Options, clock: Clock
) -> tuple[Blame, tuple[Failure, ...]]:
    findings = with_findings(reduced, options, clock.stopwatch)
    record, extras = for_the_maintainer(reduced, *findings, options)
    clock.stopwatch.lap("blame")
    others = reduced.problem.oracle.other_failures()
    cases = reduced.problem.runner.map(lambda runner, each: without_own_data(runner, *each), others)
    failures = tuple(failure for _, failure in others)
    postable = [(case, failure) for case, failure in zip(cases, failures, strict=True) if case]
    write_case(folder, replace(record, finished=True), extras, postable)
    return record.blame, failures


@contextmanager
def _keeping_the_best(claim: Claim, session: Session) -> Iterator[None]:
    """Ends at the deadline or at Ctrl-C with the best case so far, if the folder has one."""
    was_empty = not claim.stored()
    try:
        yield
    except OutOfTimeError:
        if not claim.stored():
            raise
    except KeyboardInterrupt:
        if not claim.stored():
            raise
        raise Interrupted(_result(claim, session)) from None
    except TriageError as refusal:
        if was_empty and not session.history and not isinstance(refusal, MachineError):
            _remove_partial_output(claim)
        raise


def _remove_partial_output(claim: Claim) -> None:
    """Removes the copy of an original that has turned out to be no case."""
    stored = claim.stored()
    paths = [claim.path / name for name in (our_files(stored, claim.path) if stored else ())]
    for path in sorted({*paths, *(path.parent for path in paths)} - {claim.path}, reverse=True):
        with suppress(OSError):  # It was never written, or its owner has put something into it.
            path.rmdir() if path.is_dir() else path.unlink()


def _check_finished(job: Job, claim: Claim, stored: Record) -> None:
    folder = claim.path
    gone = [name for name in WRITTEN_UP if not (folder / name).is_file()]
    if gone or not (stored.lacks or job.as_stored(folder)):
        raise TriageError(
            f"{folder} was finished, but has been changed since: "
            f"{f'{gone[0]} is gone' if gone else 'its case no longer fails this way'}.",
            "Remove it to reduce again, or give another -o.",
        )


def _as_bare_program(source: SourceName) -> SourceName:
    """With the user's own test, a file of IR needs no command."""
    if not isinstance(source, str | os.PathLike) or Path(source).suffix not in IR_SUFFIXES:
        return source
    case = ToolCase(program_file(os.fspath(source)), Command(OPTIMIZER))
    return Source((case,), name=Path(source).stem, origin=Path(source).name)


def _runner(source: Source, options: Options) -> Runner:
    return options.runner(toolchain_for(source.tool, options.toolchain, options.downloads))


def _result(claim: Claim, session: Session) -> Reduction:
    effort, seconds = session.effort, time.monotonic() - session.started
    calls = effort.oracle_calls, effort.speculative_calls
    record, laps = case_file.load(claim.path), session.stopwatch.laps
    history = tuple(session.history)
    return Reduction(claim.path, record, *calls, seconds, history, stages=laps, blame=record.blame)


@dataclass(frozen=True)
class Culprit:
    """One distinct failure. `count` is how often the model has the `op` that gives it."""

    reduction: Reduction
    op: str | None
    count: int


@dataclass(frozen=True)
class AllCases:
    """The answer of `reduce --all`. `rest` says what became of the model without the culprits."""

    folder: Path
    cases: tuple[Culprit, ...]
    rest_passes: bool
    rest: str
    seconds: float


def reduce_all(
    source: SourceName,
    options: Options = DEFAULT_OPTIONS,
    *,
    output: Path | None = None,
    max_time: float | None = None,
) -> AllCases:
    """Writes a case folder for each distinct failure into `output`. It resumes as `reduce` does."""
    clock, done = Clock(max_time), list[tuple[Reduction, Blocker]]()
    with with_heartbeat(options.progress) as progress:
        source, options = open_source(source, clock.applied_to(options, progress))
        blockers = Blockers(failing_ir(search(source, options)), options)
        folder = _folder_for(blockers, source.name, output)
        try:
            for number, blocker in enumerate(blockers, 1):
                name = re.sub(r"[^A-Za-z0-9_.]+", "-", f"{number}-{blocker.op or 'case'}")[:60]
                job = Job(blocker.small.runner, blocker.small.case, blocker.small)
                own = replace(clock, stopwatch=Stopwatch())
                case = reduce_job(
                    job, source, options, folder / name, own, ops_before=blocker.ops_before
                )
                done.append((case, blocker))
        except OutOfTimeError:
            if not done:  # The first failure still gets its folder.
                job = Job(blockers.first.runner, blockers.first.case, blockers.first)
                case = reduce_job(job, source, options, folder / "unreduced", clock)
                done.append((case, Blocker(blockers.first, None, 0, None)))
        except TriageError as error:
            if not done or isinstance(error, MachineError):
                raise
            blockers.rest = f"The next failure could not be reduced. {error}"
    cases = tuple(Culprit(case, blocker.op, blocker.count) for case, blocker in done)
    seconds = time.monotonic() - clock.started
    return AllCases(folder, cases, blockers.rest_passes, blockers.rest, seconds)


def _folder_for(blockers: Blockers, name: str, output: Path | None) -> Path:
    """A folder with no cases but this job's, so that those of another model never stand beside."""
    marker = f".job-{job_digests(blockers.first.runner, blockers.first.case, None)[0]}"

    def is_free(folder: Path) -> bool:
        return (folder / marker).exists() or not any(folder.glob(f"*/{CASE_FILE}"))

    folder = free_folder(output, f"{name}-cases", is_free)
    folder.mkdir(parents=True, exist_ok=True)
    for earlier in folder.glob(".job-*"):
        earlier.unlink()
    (folder / marker).touch()
    return folder
