"""Have we seen it? Groups the failures of many sources, and keeps one reduced case for each bug."""

import hashlib
import json
import shutil
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock

from triage.core.case import Case
from triage.corpus import cluster, shipping
from triage.corpus.checking import STEP_SECONDS, check
from triage.corpus.entries import Entry, read_corpus, read_entry
from triage.corpus.file_bundle import Bundle, files_in, pack, unpack
from triage.corpus.filing import Filed, add_origin, file_case
from triage.corpus.gathering import Member, Opened, gather, gather_suite, open_one
from triage.corpus.grouping import Exemplar, Sighting, cause_of, first_run
from triage.corpus.history import SAME, with_result
from triage.corpus.results import Addition, Batch
from triage.execution.options import DEFAULT_OPTIONS, Options
from triage.projects.table import DEFAULT, project_of, toolchain_for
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
from triage.system.files import cache_folder, write_atomically
from triage.system.progress import bar, silent
from triage.workflows.reduce import reduce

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
    _check_request(corpus, name=name, is_many=bool(others or suite), flags=flags, suite=suite)
    options = replace(options, deadline=max_time and time.monotonic() + max_time)
    if suite:
        options = replace(options, timeout=options.timeout or STEP_SECONDS)
        found = gather_suite(suite, [source, *others])
    else:
        found = gather([source, *others], options, has_flags=flags is not None)
    work = _Work(corpus, replace(options, is_brief=found.is_batch), scheduler)

    work.read(found.members, flags, None if found.is_batch else name)
    work.run_each_once()
    work.reduce_one_of_each(work.groups())
    additions = work.finish()

    if not found.is_batch and (problem := additions[0].problem):
        raise problem
    return Batch(corpus, additions, tuple(found.ignored))


def _check_request(
    corpus: Path, *, name: str | None, is_many: bool, flags: str | None, suite: Path | None
) -> None:
    if (corpus.exists() and not corpus.is_dir()) or (corpus / CASE_FILE).exists():
        raise TriageError(f"{corpus} cannot be a corpus.", "Name a folder to hold case folders.")
    if name and is_many:
        raise TriageError("--name names one case.", "Give it with one SOURCE only.")
    if suite and flags is not None:
        raise TriageError("A suite's config has its flags.", "Leave --flags out.")


@dataclass(frozen=True)
class _Task:
    """A source that has been read, and its first run. `seen` never leaves this process."""

    opened: Opened
    sighting: Sighting | None = None
    seen: Occurrence[Case] | None = None


@dataclass(frozen=True)
class _Checkpoint:
    """What a later call need not find out again about a source."""

    sighting: Sighting | None = None
    passes: tuple[str, str] | None = None
    case: str | None = None
    is_new: bool = False
    is_smaller: bool = False
    is_reduced: bool = False


_Result = _Task | Bundle | int | str | Exception
"""A first run; or a new case, the place of the source whose case it shares, or a corpus's case."""
_Stage = Callable[[Sequence[_Task], Mapping[str, Bundle]], Iterator[_Result]]


@dataclass
class _Work:
    """One call of `add`. Sources go by their number, which is their place in `additions`."""

    corpus: Path
    options: Options
    scheduler: str | None
    additions: list[Addition] = field(default_factory=list)
    tasks: dict[int, _Task] = field(default_factory=dict)
    """Those that are still to be filed."""
    checkpoints: dict[int, Path] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)

    def read(self, members: Sequence[Member], flags: str | None, name: str | None) -> None:
        """Opens each source, and takes over what an earlier call found out about it."""
        for number, member in enumerate(members):
            self.options.progress(f"{bar(number, len(members))} reading {member}")
            self.additions.append(Addition(str(member), problem=_OUT_OF_TIME))
            try:
                _check_time(self.options)
                opened = open_one(member, self.options, flags)
                self.tasks[number] = _Task(replace(opened, name=name or opened.name))
                self.additions[number] = Addition(opened.origin, problem=_OUT_OF_TIME)
                self._resume(number)
            except Exception as error:  # One bad source never stops the rest.
                self._take(number, error, ())

    def run_each_once(self) -> None:
        new = [[number] for number, task in self.tasks.items() if not task.sighting]
        self._carry_out(_run_once, new, "running each source once")

    def groups(self) -> list[list[int]]:
        """The commonest causes first, each with its smallest source first."""
        sightings = {n: task.sighting for n, task in self.tasks.items() if task.sighting}
        groups = defaultdict(list)
        for number, seen in sorted(sightings.items(), key=lambda each: each[1].size):
            groups[seen.cause or number, seen.release].append(number)
        # Wrong results all look alike, so the size of their group says nothing.
        counts = {n: len(g) if sightings[n].is_telling else 1 for g in groups.values() for n in g}
        return sorted(groups.values(), key=lambda group: (-counts[group[0]], min(group)))

    def reduce_one_of_each(self, groups: Sequence[Sequence[int]]) -> None:
        known = defaultdict[str, list[Entry]](list)
        for entry in read_corpus(self.corpus).entries if self.corpus.exists() else ():
            if entry.record.failure:
                known[cause_of(entry.record.failure, entry.record.case)].append(entry)

        def cases_like(group: Sequence[int]) -> dict[str, Bundle]:
            # A source that is given alone is reduced, since it may give a smaller case.
            seen = self.tasks[group[0]].sighting if len(self.additions) > 1 else None
            entries = known[seen.cause] if seen and seen.cause else ()
            return {entry.name: pack(files_in(entry.folder)) for entry in entries}

        self._carry_out(_reduce_group, groups, "reducing one source for each cause", cases_like)

    def finish(self) -> tuple[Addition, ...]:
        """The additions, each with its case as that now is."""
        folders = {each.filed.entry.folder for each in self.additions if each.filed}
        if folders and not (self.corpus / "lit.cfg.py").exists():
            write_atomically(self.corpus / "lit.cfg.py", render("corpus.lit.cfg.py"))
        if not any(each.is_out_of_time for each in self.additions):
            for path in self.checkpoints.values():
                path.unlink(missing_ok=True)
        entries = {folder: read_entry(folder) for folder in folders}
        return tuple(
            replace(each, filed=replace(each.filed, entry=entries[each.filed.entry.folder]))
            if each.filed
            else each
            for each in self.additions
        )

    def _carry_out(
        self,
        stage: _Stage,
        groups: Sequence[Sequence[int]],
        doing: str,
        cases_like: Callable[[Sequence[int]], Mapping[str, Bundle]] = lambda _group: {},
    ) -> None:
        """Gives each group to the stage, here or on a worker, and takes the results."""
        total, done, options = sum(map(len, groups)), 0, self.options

        def take(group: Sequence[int], results: Iterator[_Result]) -> None:
            nonlocal done
            for number, result in zip(group, results, strict=True):
                with self.lock:
                    self._take(number, result, group)
                    done += 1
                    options.progress(f"{bar(done, total)} {doing}")

        def here(group: Sequence[int]) -> None:
            shared = {
                "cancel": pool.cancel,
                "jobs": max(1, options.jobs // len(groups)),
                "progress": options.progress if total == 1 else silent,
            }
            tasks = [_with_options(self.tasks[number], **shared) for number in group]
            take(group, stage(tasks, cases_like(group)))

        options.progress(f"{bar(0, total)} {doing}")
        if self.scheduler and groups:
            jobs = [_job(stage, [self.tasks[n] for n in each], cases_like(each)) for each in groups]
            for at, outcome in cluster.on_cluster(self.scheduler, jobs, options.deadline):
                results = [outcome] * len(groups[at]) if isinstance(outcome, Exception) else outcome
                take(groups[at], iter(results))
        elif groups:
            with process.Pool(options.jobs) as pool:
                list(pool.map(here, groups))

    def _take(self, number: int, result: _Result, group: Sequence[int]) -> None:
        """Records what a stage found out about a source, and files it if that was the last."""
        addition = self.additions[number]
        if isinstance(result, _Task):
            self.tasks[number] = replace(result, opened=self.tasks[number].opened)
            addition = replace(addition, sighting=result.sighting)
        elif isinstance(result, Exception):
            self.tasks.pop(number, None)
            addition = replace(addition, problem=_problem(result))
        else:
            opened = self.tasks[number].opened
            is_reduced = isinstance(result, Mapping) and not _is_finished_case(opened)
            filed = self._file(opened, result, group)
            addition = replace(addition, filed=filed, problem=None, is_reduced=is_reduced)
        self.additions[number] = addition
        if (path := self.checkpoints.get(number)) and (checkpoint := _checkpoint_of(addition)):
            with suppress(OSError):  # A full cache costs only time.
                write_atomically(path, msgspec.json.encode(checkpoint))

    def _file(self, opened: Opened, result: Bundle | int | str, group: Sequence[int]) -> Filed:
        if isinstance(result, int):
            twin = self.additions[group[result]].filed
            assert twin
            return add_origin(twin.entry.folder, opened.origin)
        if isinstance(result, str):
            return add_origin(self.corpus / result, opened.origin)
        with process.scratch() as folder:
            return file_case(self.corpus, read_entry(unpack(result, folder)), opened.name)

    def _resume(self, number: int) -> None:
        opened = self.tasks[number].opened
        try:
            self.checkpoints[number] = path = self._checkpoint_file(opened)
            stored = msgspec.json.decode(path.read_bytes(), type=_Checkpoint)
        except (TriageError, OSError, IndexError, msgspec.DecodeError):
            return
        if stored.passes:
            self._take(number, DoesNotFailError(*stored.passes), ())
            return
        self.tasks[number] = _Task(opened, stored.sighting)
        self.additions[number] = replace(self.additions[number], sighting=stored.sighting)
        if stored.case and (self.corpus / stored.case / CASE_FILE).exists():
            filed = Filed(read_entry(self.corpus / stored.case), stored.is_new, stored.is_smaller)
            sighting = self.tasks.pop(number).sighting
            self.additions[number] = Addition(
                opened.origin, filed, None, sighting, stored.is_reduced
            )

    def _checkpoint_file(self, opened: Opened) -> Path:
        """Its name changes with the source, its files, the toolchain and the options."""
        source, options = opened.source, opened.options
        chosen = None if self.scheduler else options.toolchain
        runner = options.runner(toolchain_for(source.tool, chosen, options.downloads))
        job = job_digests(runner, source.cases[0], None)[0]
        told = [[case.command for case in source.cases], source.claimed, source.version]
        asked = [options.toolchain, options.against, options.allow_exec, options.slow]
        key = repr([self.corpus.absolute(), opened.origin, opened.listed_in, job, told, asked])
        return cache_folder("batches") / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.json"


def _checkpoint_of(addition: Addition) -> _Checkpoint | None:
    if isinstance(problem := addition.problem, DoesNotFailError):
        return _Checkpoint(passes=(problem.cause, problem.next_step))
    if not (filed := addition.filed):
        return _Checkpoint(addition.sighting) if addition.sighting else None
    how = filed.is_new, filed.is_smaller, addition.is_reduced
    return _Checkpoint(addition.sighting, None, filed.entry.name, *how)


def _with_options(task: _Task, **changes: Any) -> _Task:
    opened = replace(task.opened, options=replace(task.opened.options, **changes))
    seen = task.seen and replace(
        task.seen, runner=replace(task.seen.runner, cancel=opened.options.cancel)
    )
    return _Task(opened, task.sighting, seen)


def _job(stage: _Stage, tasks: Sequence[_Task], known: Mapping[str, Bundle]) -> cluster.Job[Any]:
    shipped = [(shipping.ship(task.opened), task.sighting) for task in tasks]
    gpu = next(filter(None, (shipping.gpu_of(task.opened) for task in tasks)), None)
    return cluster.Job(_on_a_worker, (stage, shipped, known), gpu)


def _on_a_worker(
    stage: _Stage,
    shipped: Sequence[tuple[shipping.Shipment, Sighting | None]],
    known: Mapping[str, Bundle],
) -> list[_Result]:
    with process.scratch() as folder:
        tasks = [
            _Task(shipping.receive(shipment, folder / str(at)), sighting)
            for at, (shipment, sighting) in enumerate(shipped)
        ]
        results = list(stage(tasks, known))
    return [replace(each, seen=None) if isinstance(each, _Task) else each for each in results]


def _run_once(tasks: Sequence[_Task], _known: Mapping[str, Bundle]) -> Iterator[_Result]:
    for task in tasks:
        yield _or_its_error(lambda task: _Task(task.opened, *first_run(task.opened)), task)


def _reduce_group(tasks: Sequence[_Task], known: Mapping[str, Bundle]) -> Iterator[_Result]:
    """Reduces each source that no case so far accounts for. Mostly that is only the first."""
    cases: dict[int | str, Bundle] = {**known}  # type: ignore[dict-item]
    exemplars: dict[int | str, Exemplar | None] = {}

    def settle(task: _Task) -> _Result:
        opened = task.opened
        if cases and task.sighting:
            seen = task.seen or first_run(opened)[1]
            for name, bundle in cases.items():
                if name not in exemplars:
                    exemplars[name] = _exemplar(bundle, seen)
                if not (exemplar := exemplars[name]):
                    continue
                found = exemplar.check(seen, task.sighting.failure)
                if found.is_member:
                    return name
                if found.rest:  # Reducing the whole could end at the case that we have.
                    source = replace(opened.source, cases=(found.rest,), script=None)
                    opened = replace(opened, source=source)
        with _workbench(opened) as folder:
            return _as_case(replace(task, opened=opened), folder)

    for at, task in enumerate(tasks):
        if isinstance(result := _or_its_error(settle, task), Mapping):
            cases[at] = result
        yield result


def _exemplar(bundle: Bundle, seen: Occurrence[Case]) -> Exemplar | None:
    try:
        return Exemplar(read_entry(unpack(bundle, process.lasting_scratch())), seen.runner)
    except (MachineError, OutOfTimeError):
        raise
    except TriageError:
        return None


def _or_its_error(work: Callable[[_Task], _Result], task: _Task) -> _Result:
    try:
        _check_time(task.opened.options)
        return work(task)
    except CancelledError:
        raise
    except Exception as error:
        return error


def _check_time(options: Options) -> None:
    if options.deadline and time.monotonic() > options.deadline:
        raise _OUT_OF_TIME


@contextmanager
def _workbench(opened: Opened) -> Iterator[Path]:
    """A folder that is ours until the source is reduced, and that outlasts an interruption."""
    commands = [[case.command.tool, *case.command.flags] for case in opened.source.cases]
    key = json.dumps([str(Path.cwd()), opened.origin, commands, opened.options.toolchain])
    folder = cache_folder("reductions") / hashlib.sha256(key.encode()).hexdigest()[:32]
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        yield folder
        shutil.rmtree(folder, ignore_errors=True)


def _as_case(task: _Task, workbench: Path) -> Bundle:
    """A finished case folder, which also records what our own wheels do with it."""
    source, options, results = task.opened.source, task.opened.options, {}
    if source.folder and task.sighting and _is_finished_case(task.opened):
        folder, results = source.folder, {task.sighting.release: SAME}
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
    record = replace(entry.record, origins=origins or (task.opened.origin,))
    if not origins and "://" not in task.opened.origin:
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
