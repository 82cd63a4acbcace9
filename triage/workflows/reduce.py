"""What is the smallest case that fails this way?"""

import math
import os
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from reducers.engine import Cache, Effort
from triage.core.case import ToolCase
from triage.core.command import Command
from triage.core.failure.model import Failure
from triage.corpus.known import Known, known_cases
from triage.diagnosis.findings import with_findings
from triage.diagnosis.handover import for_the_maintainer
from triage.execution.options import DEFAULT_OPTIONS, Options
from triage.execution.runner import Runner
from triage.execution.timing import lenient
from triage.projects.arguments import IR_SUFFIXES
from triage.projects.iree.tools import OPTIMIZER
from triage.projects.table import toolchain_for
from triage.reduction.aiming import aimed_by_its_command
from triage.reduction.baseline_run import HeadStart, head_start, no_head_start
from triage.reduction.job import Job
from triage.reduction.parameters import with_needed_parameters
from triage.reduction.problem import Problem
from triage.reduction.session import Gain, Reduced, Session
from triage.report.case_folder import write_case, write_others
from triage.reproduction.controls import what_works
from triage.reproduction.plain import as_plain
from triage.reproduction.scripts import refuse_compiler_options, script_case, script_runner
from triage.reproduction.search import search
from triage.reproduction.sources import SourceName, open_source
from triage.reproduction.verdicts import failing
from triage.sources.folder import case_file
from triage.sources.folder.claim import Claim, claimed, job_digests
from triage.sources.folder.record import WRITTEN_UP, Record, our_files
from triage.sources.programs import program_file
from triage.sources.source import Source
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
    with ExitStack() as stack:
        options = clock.applied_to(options, stack.enter_context(with_heartbeat(options.progress)))
        source, options = open_source(_as_bare_program(source) if test else source, options)
        begun: HeadStart = no_head_start
        if source.typed_tool and options.jobs > 1 and not options.slow:
            begun = stack.enter_context(head_start(_runner(source, options), source.cases[0]))
        job = _job(source, options, test)
        clock.stopwatch.lap("original")
        return reduce_job(job, source, options, output, clock, begun)


def reduce_job(
    job: Job,
    source: Source,
    options: Options,
    output: Path | None,
    clock: Clock,
    begun: HeadStart = no_head_start,
    ops_before: int | None = None,
) -> Reduction:
    """Reduces a failure of `source` that has been seen. `ops_before` is for a part of a model."""
    digests = job_digests(job.runner, job.case, job.test)
    with claimed(output, source.name, digests) as claim:
        as_stored = partial(replace(job, runner=lenient(job.runner)).as_stored, claim.path)
        if (stored := claim.stored()) and stored.finished:
            _check_finished(claim.path, stored, as_stored)
            return Reduction(claim.path, stored, seconds=time.monotonic() - clock.started)
        effort = Effort(options.jobs, clock.deadline)
        draft = job.draft(source.origin, digests[0])
        ops_before = (stored.ops_before if stored else None) or ops_before
        draft = replace(draft, ops_before=ops_before, is_filed=source.is_filed)
        save = partial(write_case, claim.path)
        session = Session(draft, save, effort, options.progress, clock.started, clock.stopwatch)
        others: tuple[Failure, ...] = ()

        def original() -> Problem[Any, Any]:
            # The test has not yet been seen to accept it.
            problem = job.problem(begun) if job.test else None
            if not claim.stored():
                case = with_needed_parameters(job.case)
                if isinstance(case, ToolCase):  # Only a model that we have built is handed over.
                    case = replace(case, model=None)
                save(replace(draft, case=case, own_data=_EVERYTHING))
            options.progress(
                f"waiting for the failure to repeat on {job.runner.toolchain.description}"
            )
            return aimed_by_its_command(problem, begun) if problem else job.problem(begun)

        try:
            reduced = _resume(session, claim, original, as_stored)
            if reduced and not effort.cut_short:
                others = _write_up(reduced, claim.path, options, clock.stopwatch)
        except OutOfTimeError:
            if not claim.stored():
                raise
        except KeyboardInterrupt:
            if not claim.stored():
                raise
            raise Interrupted(_result(claim, session)) from None
        except TriageError as refusal:
            if not stored and not session.history and not isinstance(refusal, MachineError):
                _take_back(claim)
            raise
        done = _result(claim, session)
    known = known_cases(done.record.failure, reduced=done.folder) if done.record.failure else ()
    clock.stopwatch.lap("writing")
    return replace(done, other_failures=others, known=tuple(known), stages=clock.stopwatch.laps)


def _take_back(claim: Claim) -> None:
    """Removes the copy of an original that has turned out to be no case."""
    stored = claim.stored()
    paths = [claim.path / name for name in (our_files(stored, claim.path) if stored else ())]
    for path in sorted({*paths, *(path.parent for path in paths)} - {claim.path}, reverse=True):
        with suppress(OSError):  # It was never written, or its owner has put something into it.
            path.rmdir() if path.is_dir() else path.unlink()


def _resume(
    session: Session,
    claim: Claim,
    original: Callable[[], Problem[Any, Any]],
    as_stored: Callable[[], Job | None],
) -> Reduced | None:
    """Replays the journal if there is one, which reaches the same result as one long run does.

    Without it, or if the stored case is the smaller one, the search goes on from that case.
    """
    if (stored := claim.stored()) and (stored.size or stored.ops_after):
        session.saved_size = stored.size or (stored.ops_after or math.inf, math.inf)
    if claim.journal.exists():
        session.effort.cache = Cache(claim.journal)
        if (reduced := session.run(original())) or session.effort.cut_short:
            return reduced
        claim.journal.unlink()
        session.effort.cache = Cache()
    if job := as_stored():
        return session.run(job.problem(), goes_on=True)
    session.saved_size = None  # It has been damaged.
    return session.run(original())


def _write_up(
    reduced: Reduced, folder: Path, options: Options, stopwatch: Stopwatch
) -> tuple[Failure, ...]:
    findings = with_findings(reduced, options, stopwatch)
    record, extras = for_the_maintainer(reduced, *findings, options.checkout)
    stopwatch.lap("blame")
    others = reduced.problem.oracle.other_failures()
    write_others(folder, others)
    write_case(folder, replace(record, finished=True), extras)
    return tuple(failure for _, failure in others)


def _check_finished(folder: Path, stored: Record, as_stored: Callable[[], Job | None]) -> None:
    gone = [name for name in WRITTEN_UP if not (folder / name).is_file()]
    if gone or not (stored.lacks or as_stored()):
        raise TriageError(
            f"{folder} was finished, but has been changed since: "
            f"{f'{gone[0]} is gone' if gone else 'its case no longer fails this way'}.",
            "Remove it to reduce again, or give another -o.",
        )


def _job(source: Source, options: Options, test: Path | None) -> Job:
    if test and source.cases:
        return Job(_runner(source, options), source.cases[0], test)
    if test and source.script and options.trust.may_run_code:
        case = script_case(source, source.script)
        refuse_compiler_options(case, options)
        return Job(script_runner(case, options), case, test)
    seen = as_plain(failing(state := search(source, options)))
    return Job(seen.runner, seen.case, seen, tuple(what_works(state)))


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
    return Reduction(
        claim.path, case_file.load(claim.path), *calls, seconds, tuple(session.history)
    )
