"""Reduces a failure to its smallest case, or a model to one case for each of its failures."""

import math
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from reducers.engine import Cache, Effort
from triage.core.blame import Blame
from triage.core.case import Case, Command, ToolCase
from triage.core.kinds.table import kind_of
from triage.core.outcome import Failed, Failure
from triage.corpus.dedup import Known, known_cases
from triage.diagnosis.findings import for_the_maintainer, with_findings
from triage.execution.options import DEFAULT_OPTIONS, Options
from triage.execution.runner import Runner
from triage.projects.arguments import IR_SUFFIXES
from triage.projects.iree.tools import OPTIMIZER
from triage.projects.table import toolchain_for
from triage.reduction import forms, own_data
from triage.reduction.blockers import Blocker, Blockers
from triage.reduction.confirming import Reduced
from triage.reduction.job import Gain, Job
from triage.reduction.problems import compile_failure
from triage.report.case_folder import write_case
from triage.reproduction import controls, plain, scripts, verdicts
from triage.reproduction.search import search, search_with_avoided
from triage.reproduction.sources import SourceName, open_source
from triage.sources.folder import case_file
from triage.sources.folder.claim import Claim, claimed, folder_for_all, job_digests
from triage.sources.folder.record import WRITTEN_UP, Record
from triage.sources.source import Source, program_file
from triage.system.errors import MachineError, OutOfTimeError, TriageError
from triage.system.progress import Lap, Stopwatch

_SECONDS_TO_CONFIRM = 3.5
"""What tools get beyond `max_time`, so that the result can be confirmed and written."""


@dataclass(frozen=True)
class Reduction:
    """The answer of `reduce`. `record` is what `folder` holds, with paths relative to it."""

    folder: Path
    record: Record
    blame: Blame
    """The record's, with the names and lines of the user's model, which the folder does not get."""
    oracle_calls: int
    speculative_calls: int
    seconds: float
    history: tuple[Gain, ...]
    stages: Mapping[str, Lap]
    """Where the time went."""
    other_failures: tuple[Failure, ...] = ()
    known: tuple[Known, ...] = ()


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
    stopwatch = Stopwatch()
    with options.running(max_time and max_time + _SECONDS_TO_CONFIRM) as options:
        source, options = open_source(_as_bare_program(source) if test else source, options)
        with _head_start(source, options):
            job = replace(_reproduce(source, options, test), stopwatch=stopwatch)
            stopwatch.lap("original")
            return _reduce(job, options, output, source.name)


def _reduce(job: Job, options: Options, output: Path | None, name: str) -> Reduction:
    """Claims a folder, searches, diagnoses the result and writes it."""
    digests = job_digests(job.runner, job.original.case, job.original.test)
    others: tuple[Failure, ...] = ()
    with claimed(output, name, digests) as claim:
        stored = claim.stored()
        ops = (stored and stored.ops_before) or job.original.ops_before
        job.original = replace(job.original, job=digests[0], ops_before=ops)
        job.write = partial(write_case, claim.path)
        if stored and stored.finished:
            _check_finished(job, claim.path, stored)
        else:
            with _keeping_the_best(job, claim):
                reduced = _search(job, claim)
                if reduced and not job.effort.cut_short:
                    others = _finish(job, reduced, claim.path, options)
        done = _result(job, claim.path)
    known = known_cases(done.record.failure, reduced=done.folder) if done.record.failure else ()
    job.stopwatch.lap("writing")
    return replace(done, other_failures=others, known=tuple(known))


def _as_bare_program(source: SourceName) -> SourceName:
    """With the user's own test, a file of IR needs no command."""
    if not isinstance(source, str | os.PathLike) or Path(source).suffix not in IR_SUFFIXES:
        return source
    case = ToolCase(program_file(os.fspath(source)), Command(OPTIMIZER))
    return Source((case,), name=Path(source).stem, origin=Path(source).name)


def _runner(source: Source, options: Options) -> Runner:
    return options.runner(toolchain_for(source.tool, options.toolchain, options.downloads))


def _head_start(source: Source, options: Options) -> AbstractContextManager[None]:
    """Uses a spare core, unless the time of the original is being measured."""
    if source.typed_tool and options.jobs > 1 and not options.slow:
        return compile_failure.head_start(_runner(source, options), source.cases[0])
    return nullcontext()


def _reproduce(source: Source, options: Options, test: Path | None) -> Job:
    """Runs the source until it fails, unless the user's test is to judge it."""
    if test and source.cases:
        return _job(_runner(source, options), source.cases[0], test, source, options)
    if test and source.script and options.trust.may_run_code:
        case = scripts.script_case(source, source.script)
        scripts.refuse_compiler_options(case, options)
        return _job(scripts.script_runner(case, options), case, test, source, options)
    seen = plain.as_plain(verdicts.failing(state := search_with_avoided(source, options)))
    job = _job(seen.runner, seen.case, seen.outcome, source, options)
    return replace(job, original=replace(job.original, notes=tuple(controls.what_works(state))))


def _job(runner: Runner, case: Case, judge: Failed | Path, source: Source, options: Options) -> Job:
    toolchain = runner.toolchain
    record = Record(case, None, toolchain.version, toolchain.banner(), tolerance=runner.tolerance)
    record = replace(record, origins=(source.origin,), is_filed=source.is_filed)
    if isinstance(judge, Path):
        record = replace(record, test=judge)
    else:  # The excerpt and the locations are of the whole model, and so private.
        failure = replace(judge.failure, excerpt="", locations=())
        limits = kind_of(failure).exceeded_limits(runner.limits)
        record = replace(record, failure=failure, limits=limits, doubts=judge.doubts)
    effort = Effort(options.jobs, options.deadline and options.deadline - _SECONDS_TO_CONFIRM)
    return Job(runner, record, judge, effort, options.progress)


def _search(job: Job, claim: Claim) -> Reduced | None:
    """Replays the journal if there is one, which reaches the same result as one long run does.

    Without it, or if the stored case is the smaller one, the search goes on from that case.
    """
    if (stored := claim.stored()) and (stored.size or stored.ops_after):
        job.size_to_beat = stored.size or (stored.ops_after or math.inf, math.inf)
    if claim.journal.exists():
        job.effort.cache = Cache(claim.journal)
        if (reduced := _search_the_original(job, claim)) or job.effort.cut_short:
            return reduced
        claim.journal.unlink()
        job.effort.cache = Cache()
    if resumed := job.on_stored_case(claim.path):
        return job.solve(resumed.problem(), is_stored=True)
    job.size_to_beat = None  # The stored case is damaged, so any result may replace it.
    return _search_the_original(job, claim)


def _search_the_original(job: Job, claim: Claim) -> Reduced | None:
    """Saves the original first, in case the run is cut short."""
    # The user's test must accept the original before it counts as a case.
    tested = job.problem() if job.original.test else None
    if not claim.stored():
        case = own_data.with_needed_parameters(job.original.case)
        if isinstance(case, ToolCase):  # Only a model that we have built is handed over.
            case = replace(case, model=None)
        job.write(replace(job.original, case=case, own_data=("all of your input",)))
    job.progress(f"waiting for the failure to repeat on {job.runner.toolchain.description}")
    return job.solve(compile_failure.aimed_by_its_command(tested) if tested else job.problem())


def _finish(job: Job, reduced: Reduced, folder: Path, options: Options) -> tuple[Failure, ...]:
    """Diagnoses and writes the result, and gives the other failures that the search has met."""
    findings = with_findings(reduced, options, job.stopwatch)
    job.saved, extras = for_the_maintainer(reduced, *findings, options)
    job.stopwatch.lap("blame")
    others = reduced.problem.oracle.other_failures()
    postable = filter(None, reduced.problem.runner.map(forms.without_own_data, others))
    write_case(folder, replace(job.saved, finished=True), extras, list(postable))
    return tuple(failure for _, failure in others)


@contextmanager
def _keeping_the_best(job: Job, claim: Claim) -> Iterator[None]:
    """Ends at the deadline or at Ctrl-C with the best case so far, if the folder has one."""
    was_empty = not claim.stored()
    try:
        yield
    except (OutOfTimeError, KeyboardInterrupt) as stop:
        if not claim.stored():
            raise
        if isinstance(stop, KeyboardInterrupt):
            raise Interrupted(_result(job, claim.path)) from None
    except TriageError as refusal:
        if was_empty and not job.history and not isinstance(refusal, MachineError):
            claim.remove_case()  # The original that was saved has turned out to be no case.
        raise


def _check_finished(job: Job, folder: Path, stored: Record) -> None:
    gone = [name for name in WRITTEN_UP if not (folder / name).is_file()]
    if gone or not (stored.lacks or job.on_stored_case(folder)):
        raise TriageError(
            f"{folder} was finished, but has been changed since: "
            f"{f'{gone[0]} is gone' if gone else 'its case no longer fails this way'}.",
            "Remove it to reduce again, or give another -o.",
        )


def _result(job: Job, folder: Path) -> Reduction:
    record, calls = case_file.load(folder), (job.effort.oracle_calls, job.effort.speculative_calls)
    blame, watch = (job.saved or record).blame, job.stopwatch
    return Reduction(folder, record, blame, *calls, watch.seconds, tuple(job.history), watch.laps)


@dataclass(frozen=True)
class AllCases:
    """The answer of `reduce --all`. `blockers` also says what the model does without them."""

    folder: Path
    cases: list[tuple[Blocker, Reduction]]
    blockers: Blockers
    seconds: float


def reduce_all(
    source: SourceName,
    options: Options = DEFAULT_OPTIONS,
    *,
    output: Path | None = None,
    max_time: float | None = None,
) -> AllCases:
    """Writes a case folder for each distinct failure into `output`. It resumes as `reduce` does."""
    stopwatch, cases = Stopwatch(), list[tuple[Blocker, Reduction]]()
    with options.running(max_time and max_time + _SECONDS_TO_CONFIRM) as options:
        source, options = open_source(source, options)
        first = verdicts.failing_ir(search(source, options))
        folder = folder_for_all(output, source.name, job_digests(first.runner, first.case, None)[0])
        blockers = Blockers(first, options)

        def add(blocker: Blocker, name: str) -> None:
            seen = blocker.small
            job = _job(seen.runner, seen.case, seen.outcome, source, options)
            job.original = replace(job.original, ops_before=blocker.ops_before)
            subfolder = folder / re.sub(r"[^A-Za-z0-9_.]+", "-", name)[:60]
            cases.append((blocker, _reduce(job, options, subfolder, source.name)))

        try:
            for number, blocker in enumerate(blockers, 1):
                add(blocker, f"{number}-{blocker.op or 'case'}")
        except OutOfTimeError:
            if not cases:  # The first failure still gets its folder.
                add(Blocker(first, None, 0, None), "unreduced")
        except TriageError as error:
            if not cases or isinstance(error, MachineError):
                raise
            blockers.rest = f"The next failure could not be reduced. {error}"
    return AllCases(folder, cases, blockers, stopwatch.seconds)
