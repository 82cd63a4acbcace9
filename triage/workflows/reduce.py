"""What is the smallest case that fails this way?"""

import math
import os
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from reducers.cache import Cache
from reducers.engine import Effort
from triage.corpus.known import Known, known_cases
from triage.diagnosis.findings import with_findings
from triage.diagnosis.handover import for_the_maintainer
from triage.errors import OutOfTimeError, TriageError
from triage.failure.model import Failure
from triage.folder import case_file
from triage.folder.claim import Claim, claimed
from triage.folder.job import job_digests
from triage.folder.record import WRITTEN_UP, Record
from triage.intake.programs import program_file
from triage.intake.source import Source
from triage.model.case import ToolCase
from triage.model.command import Command
from triage.options import DEFAULT_OPTIONS, Options
from triage.projects.arguments import IR_SUFFIXES
from triage.projects.iree.tools import OPTIMIZER
from triage.projects.table import toolchain_for
from triage.reduction.baseline_run import HeadStart, head_start, no_head_start
from triage.reduction.job import Job
from triage.reduction.parameters import with_needed_parameters
from triage.reduction.problem import Problem
from triage.reduction.session import Gain, Reduced, Session
from triage.report.case_folder import write_case, write_others
from triage.reproduction.plain import as_plain
from triage.reproduction.scripts import script_case, script_runner
from triage.reproduction.search import search
from triage.reproduction.sources import SourceName, open_source
from triage.reproduction.verdicts import failing
from triage.runner import Runner

_SECONDS_TO_VERIFY = 3.5
"""What `max_time` leaves, after the search, to check its result and write it down."""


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
    deadline = max_time and started + max_time
    options = replace(options, deadline=deadline and deadline + _SECONDS_TO_VERIFY)
    source, options = open_source(_as_bare_program(source) if test else source, options)
    with ExitStack() as stack:
        begun: HeadStart = no_head_start
        if source.typed_tool and options.jobs > 1 and not test:
            begun = stack.enter_context(head_start(_runner(source, options), source.cases[0]))
        job = _job(source, options, test)
        digests = job_digests(job.runner, job.case, test)
        claim = stack.enter_context(claimed(output, source.name, digests))
        # The folder is of this very job, so it gets the trust that the source has.
        is_own = bool(source.typed_tool or (source.script and source.script.trusted))
        as_stored = partial(job.as_stored, claim.path, allow_exec=options.allow_exec or is_own)
        if (stored := claim.stored()) and stored.finished:
            _check_finished(claim.path, stored, as_stored)
            return Reduction(claim.path, stored, seconds=time.monotonic() - started)
        effort = Effort(options.jobs, deadline)
        ops_before = stored.ops_before if stored else None
        draft = job.draft(source.origin, digests[0])
        draft = replace(draft, ops_before=ops_before, is_filed=source.is_filed)
        session = Session(draft, partial(write_case, claim.path), effort, options.progress, started)
        options.progress(f"checking the failure on {job.runner.toolchain.description}")
        try:
            reduced = _resume(session, claim, partial(job.problem, begun), as_stored)
            others = (
                _write_up(reduced, claim.path, options) if reduced and not effort.cut_short else ()
            )
        except OutOfTimeError:
            others = ()
            if not claim.stored():
                write_case(
                    claim.path,
                    replace(
                        draft,
                        case=with_needed_parameters(job.case),
                        own_data=("all of your input",),
                    ),
                )
        except KeyboardInterrupt:
            if not claim.stored():
                raise
            raise Interrupted(_result(claim, session)) from None
        done = _result(claim, session)
    known = known_cases(done.record.failure, reduced=done.folder) if done.record.failure else ()
    return replace(done, other_failures=others, known=tuple(known))


def _resume(
    session: Session,
    claim: Claim,
    original: Callable[[], Problem[Any, Any]],
    as_stored: Callable[[], Job | None],
) -> Reduced | None:
    """Replays the journal if there is one, which reaches the same result as one long run does.

    Without it, or if the stored case is the smaller one, the search goes on from that case.
    """
    if stored := claim.stored():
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


def _write_up(reduced: Reduced, folder: Path, options: Options) -> tuple[Failure, ...]:
    record, extras = for_the_maintainer(reduced, *with_findings(reduced, options))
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
    if test and source.script and (source.script.trusted or options.allow_exec):
        case = script_case(source, source.script)
        return Job(script_runner(case, options), case, test)
    seen = as_plain(failing(search(source, options)))
    return Job(seen.runner, seen.case, seen)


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
