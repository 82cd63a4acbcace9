"""Have we seen it? Groups the failures of many sources, and keeps one reduced case for each bug."""

import functools
import shutil
import threading
import time
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple, TypeVar

from triage.core.case import Case
from triage.core.outcome import Failure
from triage.corpus import cluster, results, shipping
from triage.corpus.checking import STEP_SECONDS, check
from triage.corpus.dedup import title_by_cause
from triage.corpus.entries import SAME, Entry, read_corpus, read_entry, with_result
from triage.corpus.filing import Filed, add_origin, file_case
from triage.corpus.gathering import Member, Opened, gather, gather_suite, open_one
from triage.corpus.grouping import Exemplar, Sighting, cause_of, first_run
from triage.corpus.results import Addition, Batch
from triage.corpus.shipping import Bundle, Shipment, files_in, pack, unpack
from triage.execution.options import DEFAULT_OPTIONS, Options
from triage.projects.table import DEFAULT, project_of, toolchain_for
from triage.reduction.problem import for_candidates
from triage.report.templating import render
from triage.reproduction.attempts import Occurrence
from triage.reproduction.sources import SourceName
from triage.sources.folder import case_file
from triage.sources.folder.claim import job_digests
from triage.sources.folder.record import CASE_FILE
from triage.system import process
from triage.system.errors import (
    CancelledError,
    DoesNotFailError,
    MachineError,
    OutOfTimeError,
    TriageError,
)
from triage.system.files import lock_for, write_atomically
from triage.system.progress import bar, silent, with_heartbeat
from triage.workflows.reduce import reduce

T = TypeVar("T")
_OUT_OF_TIME = OutOfTimeError("--max-time ran out.", "Run the same command again to go on.")


def add(
    source: SourceName,
    corpus: Path,
    options: Options = DEFAULT_OPTIONS,
    *,
    others: Sequence[SourceName] = (),
    name: str | None = None,
    flags: str | None = None,
    suite: Path | None = None,
    max_time: float | None = None,
    scheduler: str | None = None,
) -> Batch:
    """Files the source and any `others`. A call that was cut short resumes where it was.

    A folder stands for each source in it, a log for each failure, and with a `suite` the source is
    the folder of its tests. `flags` are for the models that have no command.
    """
    if (corpus.exists() and not corpus.is_dir()) or (corpus / CASE_FILE).exists():
        raise TriageError(f"{corpus} cannot be a corpus.", "Name a folder to hold case folders.")
    if suite and flags is not None:
        raise TriageError("A suite's config has its flags.", "Leave --flags out.")
    options = replace(options, deadline=max_time and time.monotonic() + max_time)
    if suite:
        options = replace(options, timeout=options.timeout or STEP_SECONDS)
        found = gather_suite(suite, [source, *others])
    else:
        found = gather([source, *others], options, has_flags=flags is not None)
    if name and len(found.members) > 1:
        raise TriageError("--name names one case.", "Give it with one SOURCE only.")
    options = replace(options, is_brief=len(found.members) > 1)

    additions, tasks = _read(found.members, options, flags, name)
    for task in tasks:
        _resume(task, corpus, on_workers=bool(scheduler))
    _run_each_once(tasks, options, scheduler)
    _reduce_and_file(_grouped(tasks), corpus, options, scheduler)
    _finish(tasks, corpus)
    return Batch(corpus, tuple(additions), tuple(found.ignored), not found.is_batch)


@dataclass(frozen=True)
class _Checkpoint:
    """What a later call need not find out again about a source."""

    sighting: Sighting | None
    passes: tuple[str, str] | None
    """The cause and the next step of its `DoesNotFailError`."""
    case: str | None
    is_new: bool
    is_reduced: bool


@dataclass
class _Task:
    """A source that has been read, with what has become of it so far."""

    opened: Opened
    addition: Addition
    seen: Occurrence[Case] | None = None
    """Its first run, if this process made it."""
    checkpoint: Path | None = None

    def save(self) -> None:
        done, filed, problem = self.addition, self.addition.filed, self.addition.problem
        passes = (problem.cause, problem.next_step) if problem and done.does_not_fail else None
        case, is_new = (filed.entry.name, filed.is_new) if filed else (None, False)
        if self.checkpoint:
            stored = _Checkpoint(done.sighting, passes, case, is_new, done.is_reduced)
            results.remember(self.checkpoint, stored)


def _read(
    members: Sequence[Member], options: Options, flags: str | None, name: str | None
) -> tuple[list[Addition], list[_Task]]:
    """An addition for each member, and a task for each that can be read."""
    additions, tasks = list[Addition](), list[_Task]()
    for member in members:
        options.progress(f"{bar(len(additions), len(members))} reading {member}")
        # Until a stage has dealt with it, a source is one that the time did not reach.
        additions.append(addition := Addition(str(member), problem=_OUT_OF_TIME))
        try:
            _check_time(options)
            opened = open_one(member, options, flags)
            addition.origin = opened.origin
            tasks.append(_Task(replace(opened, name=name or opened.name), addition))
        except Exception as error:  # One bad source never stops the rest.
            addition.problem = _problem(error)
    return additions, tasks


def _resume(task: _Task, corpus: Path, *, on_workers: bool) -> None:
    """Takes over what a call that was cut short found, with these files, tools and options."""
    source, options, done = task.opened.source, task.opened.options, task.addition
    try:
        chosen = None if on_workers else options.toolchain
        runner = options.runner(toolchain_for(source.tool, chosen, options.downloads))
        job = job_digests(runner, source.cases[0], None)[0]
    except (TriageError, OSError, IndexError):  # Its first run will say what is amiss.
        return
    told = [case.command for case in source.cases], source.claimed, source.version
    asked = options.toolchain, options.against, options.allow_exec, options.slow
    where = corpus.absolute(), done.origin, task.opened.listed_in
    task.checkpoint = results.place_for("batches", where=where, job=job, told=told, asked=asked)
    if stored := results.recall(task.checkpoint, _Checkpoint):
        done.sighting = stored.sighting
        if stored.passes:
            done.problem = DoesNotFailError(*stored.passes)
        elif stored.case and (corpus / stored.case / CASE_FILE).exists():
            done.filed = Filed(read_entry(corpus / stored.case), stored.is_new)
            done.problem, done.is_reduced = None, stored.is_reduced


def _run_each_once(tasks: Sequence[_Task], options: Options, scheduler: str | None) -> None:
    new = [[task] for task in tasks if task.addition.is_out_of_time and not task.addition.sighting]
    for task, result in _results(_first_runs, new, "running each once", options, scheduler):
        task.addition.sighting, task.seen = result
        task.save()


def _grouped(tasks: Sequence[_Task]) -> list[list[_Task]]:
    """The commonest causes first, each with its smallest source first."""
    groups, counts = defaultdict[object, list[tuple[int, _Task]]](list), Counter[object]()
    for task in tasks:
        if task.addition.is_out_of_time and (seen := task.addition.sighting):
            key = seen.cause or id(task), seen.release
            groups[key].append((seen.size, task))
            # Wrong results all look alike, so the size of their group says nothing.
            counts[key] = len(groups[key]) if seen.is_telling else 1
    in_order = (sorted(groups[key], key=itemgetter(0)) for key, _ in counts.most_common())
    return [[task for _, task in group] for group in in_order]


def _reduce_and_file(
    groups: Sequence[list[_Task]], corpus: Path, options: Options, scheduler: str | None
) -> None:
    known = defaultdict[str | None, list[Entry]](list)
    # A source that is given alone is always reduced, since it may give a smaller case.
    for entry in read_corpus(corpus).entries if options.is_brief and corpus.exists() else ():
        if entry.record.failure:
            known[cause_of(entry.record.failure, entry.record.case)].append(entry)

    def cases_like(task: _Task) -> dict[str, Bundle]:
        entries = known[task.addition.sighting.cause] if task.addition.sighting else ()
        return {entry.name: pack(files_in(entry.folder)) for entry in entries}

    folders = {entry.name: entry.folder for entries in known.values() for entry in entries}
    doing = "reducing one of each cause"
    settled = _results(_settle, groups, doing, options, scheduler, cases_like)
    for task, (key, bundle, next_failure) in settled:
        done = task.addition
        if next_failure and done.sighting:
            note = f"Without that cause, it fails in another way: {title_by_cause(next_failure)}"
            done.sighting = replace(done.sighting, notes=(*done.notes, note))
        if bundle:
            with process.scratch() as folder:
                done.filed = file_case(corpus, read_entry(unpack(bundle, folder)), task.opened.name)
            folders[key] = done.filed.entry.folder
            done.is_reduced = not _is_finished_case(task.opened)
        else:
            done.filed = add_origin(folders[key], done.origin)
        done.problem = None
        task.save()


def _finish(tasks: Sequence[_Task], corpus: Path) -> None:
    """Gives each addition its case as that now is, and drops what is no longer needed to resume."""
    entry_in = functools.cache(read_entry)
    is_whole = not any(isinstance(t.addition.problem, MachineError | OutOfTimeError) for t in tasks)
    for task in tasks:
        if filed := task.addition.filed:
            task.addition.filed = replace(filed, entry=entry_in(filed.entry.folder))
        if is_whole and task.checkpoint:
            task.checkpoint.unlink(missing_ok=True)
    if any(task.addition.filed for task in tasks) and not (corpus / "lit.cfg.py").exists():
        write_atomically(corpus / "lit.cfg.py", render("corpus.lit.cfg.py"))


_Stage = Callable[[Sequence[_Task], Mapping[str, Bundle]], list[T | Exception]]
"""The work on a group, given the corpus's cases that are like it. It has a result for each task."""


def _results(
    stage: _Stage[T],
    groups: Sequence[list[_Task]],
    doing: str,
    options: Options,
    scheduler: str | None,
    cases_like: Callable[[_Task], Mapping[str, Bundle]] = lambda _task: {},
) -> Iterator[tuple[_Task, T]]:
    """Runs the stage on each group, here or on workers. An error becomes its task's problem."""
    total, done = sum(map(len, groups)), 0

    def here(group: list[_Task], cancel: threading.Event) -> list[T | Exception]:
        jobs, progress = max(1, options.jobs // len(groups)), options.progress
        for task in group:
            own = replace(task.opened.options, cancel=cancel, jobs=jobs)
            own = replace(own, progress=progress if len(groups) == 1 else silent)
            task.opened = replace(task.opened, options=own)
        return stage(group, cases_like(group[0]))

    def job(group: list[_Task]) -> cluster.Task[list[T | Exception]]:
        shipped = [(shipping.ship(task.opened), task.addition) for task in group]
        seen = group[0].addition.sighting
        gpu = shipping.gpu_of(group[0].opened, seen.failure if seen else None)
        return cluster.Task(_on_a_worker, (stage, shipped, cases_like(group[0])), gpu)

    if scheduler and groups:
        outcomes = cluster.on_cluster(scheduler, list(map(job, groups)), options.deadline)
    else:
        outcomes = cluster.on_cores(here, groups, options.jobs)
    with closing(outcomes), with_heartbeat(options.progress if total > 1 else silent) as progress:
        progress(f"{bar(done, total)} {doing}")
        for at, outcome in outcomes:
            results = [outcome] * len(groups[at]) if isinstance(outcome, Exception) else outcome
            for task, result in zip(groups[at], results, strict=True):
                if isinstance(result, Exception):
                    task.addition.problem = _problem(result)
                    task.save()
                else:
                    yield task, result
            done += len(results)
            progress(f"{bar(done, total)} {doing}")


def _on_a_worker(
    stage: _Stage[T], shipped: Sequence[tuple[Shipment, Addition]], known: Mapping[str, Bundle]
) -> list[T | Exception]:
    with process.scratch() as folder:
        tasks = [
            _Task(shipping.receive(shipment, folder / str(at)), addition)
            for at, (shipment, addition) in enumerate(shipped)
        ]
        return stage(tasks, known)


def _first_runs(
    tasks: Sequence[_Task], _known: object
) -> list[tuple[Sighting, Occurrence[Case] | None] | Exception]:
    """A run is of use only in the process that made it, and a worker's has no `cancel`."""
    _check_time(options := tasks[0].opened.options)
    sighting, seen = first_run(tasks[0].opened)
    return [(sighting, seen if options.cancel else None)]


class _Settled(NamedTuple):
    """The key of a source's case, the case's files if it is new, and any failure behind it."""

    key: str
    files: Bundle | None = None
    next_failure: Failure | None = None


def _settle(tasks: Sequence[_Task], known: Mapping[str, Bundle]) -> list[_Settled | Exception]:
    """Reduces each source that no case so far accounts for, which is mostly only the first."""
    cases, results = dict(known), list[_Settled | Exception]()
    exemplars: dict[str, Exemplar | None] = {}

    def settle(task: _Task) -> _Settled:
        opened, sighting = task.opened, task.addition.sighting
        assert sighting
        _check_time(opened.options)
        if cases:
            seen = task.seen or first_run(opened)[1]
            runner = for_candidates(seen.runner, seen.outcome.seconds)
            seen = replace(seen, runner=replace(runner, cancel=opened.options.cancel))
            for key, bundle in cases.items():
                if key not in exemplars:
                    exemplars[key] = _exemplar(bundle, seen)
                if not (exemplar := exemplars[key]):
                    continue
                if (found := exemplar.check(seen, sighting.failure)).is_member:
                    return _Settled(key, next_failure=found.next_failure)
                if found.rest:  # Reducing the whole could end at the case that we have.
                    source = replace(opened.source, cases=(found.rest,), script=None)
                    opened = replace(opened, source=source)
        with _workbench(opened) as folder:
            cases[key := uuid.uuid4().hex] = _as_case(opened, sighting, folder)
        return _Settled(key, cases[key])

    for task in tasks:
        try:
            results.append(settle(task))
        except CancelledError:
            raise
        except Exception as error:
            results.append(error)
    return results


def _exemplar(bundle: Bundle, seen: Occurrence[Case]) -> Exemplar | None:
    try:
        return Exemplar(read_entry(unpack(bundle, process.lasting_scratch())), seen.runner)
    except (MachineError, OutOfTimeError):
        raise
    except TriageError:
        return None


def _check_time(options: Options) -> None:
    if options.deadline and time.monotonic() > options.deadline:
        raise _OUT_OF_TIME


@contextmanager
def _workbench(opened: Opened) -> Iterator[Path]:
    """A folder that is ours until the source is reduced, and that outlasts an interruption."""
    commands = [case.command for case in opened.source.cases]
    where = Path.cwd(), opened.origin, opened.options.toolchain
    folder = results.place_for("reductions", where=where, commands=commands).with_suffix("")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with lock_for(folder):
        yield folder
        shutil.rmtree(folder, ignore_errors=True)


def _as_case(opened: Opened, sighting: Sighting, workbench: Path) -> Bundle:
    """A finished case folder, which also records what our own wheels do with it."""
    source, options, results = opened.source, opened.options, {}
    if source.folder and _is_finished_case(opened):
        folder, results = source.folder, {sighting.release: SAME}
    else:
        # With no folder chosen, `reduce` finds the one that it left under this name, if any.
        left = options.deadline and max(options.deadline - time.monotonic(), 0.01)
        done = reduce(replace(source, name=str(workbench / "case")), options, max_time=left)
        if not done.record.finished:
            raise _OUT_OF_TIME
        folder = done.folder
    entry, own = read_entry(folder), DEFAULT.installed(DEFAULT.compiler)
    releases = project_of(entry.record.case.command.tool).releases
    if releases and own.version not in (entry.record.toolchain, *results):
        options.progress(f"running it on {own.description}")
        # A script that has come this far has had the user's consent.
        options = replace(options, allow_exec=options.allow_exec or bool(source.script))
        with suppress(TriageError):
            if not (latest := check(folder, own, None, options)).unsupported:
                results[own.version] = latest.result
    for release, result in results.items():
        entry = Entry(folder, with_result(entry, release, None, result))
    origins = read_entry(source.folder).record.origins if source.folder else ()
    record = replace(entry.record, origins=origins or (opened.origin,))
    if not origins and "://" not in opened.origin:
        record = replace(record, own_data=(*record.own_data, "the names of its sources"))
    text = case_file.dumps(record)
    return {**pack(files_in(folder)), CASE_FILE: (text.encode(), False)}


def _is_finished_case(opened: Opened) -> bool:
    folder, options = opened.source.folder, opened.options
    return bool(folder and case_file.load(folder).finished and not (options.run or options.against))


def _problem(error: Exception) -> TriageError:
    if isinstance(error, TriageError):
        return _OUT_OF_TIME if isinstance(error, OutOfTimeError) else error
    if isinstance(error, OSError):
        return TriageError(f"{error}.", "Check the path, its permissions and the free space.")
    return TriageError(f"iree-triage failed on it: {error!r}.", "Please report this.")
