"""Does it still fail? Every case of a corpus, on chosen releases and targets."""

import functools
import threading
import time
from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from dataclasses import replace
from fnmatch import fnmatchcase
from importlib import metadata
from pathlib import Path

from triage import process
from triage.corpus import cluster, file_bundle, sweep_cache
from triage.corpus.checking import check
from triage.corpus.entries import Corpus, Entry, read_corpus
from triage.corpus.filing import record_results
from triage.corpus.history import CANNOT_RUN, age
from triage.corpus.results import Cell, Column, Finding, Sweep
from triage.errors import TriageError
from triage.failure.model import Stage
from triage.model.case import COMPILER, RUNTIME
from triage.options import DEFAULT_OPTIONS, Options
from triage.progress import silent
from triage.projects.iree import find
from triage.projects.iree.targets import target_named
from triage.toolchain.model import Toolchain
from triage.workflows.matrix import Variant

_Task = tuple[Entry, Column]
_Outcomes = Generator[tuple[int, Finding | Exception], None, None]
_Builds = Mapping[str, Toolchain | None]
"""By the name that results are recorded under. None for a release, which is fetched when needed."""


def sweep(
    folder: Path,
    options: Options = DEFAULT_OPTIONS,
    *,
    toolchains: Sequence[str] = (),
    targets: Sequence[str] = (),
    only: Sequence[str] = (),
    fresh: bool = False,
    scheduler: str | None = None,
) -> Sweep:
    """By default on the compiler at hand, and on each case's own target. `only` holds globs."""
    started = time.monotonic()
    corpus, builds = _chosen(read_corpus(folder), only), _builds(toolchains)
    names: list[str | None] = [*dict.fromkeys(target_named(name).name for name in targets)]
    columns = tuple(Column(release, name) for release in builds for name in names or [None])
    tasks = [(entry, column) for column in columns for entry in corpus.entries]
    cells: dict[tuple[str, Column], Cell] = {}
    for cell in _cells(tasks, builds, options, fresh=fresh, scheduler=scheduler):
        cells[cell.entry.name, cell.column] = cell
        options.progress(f"{len(cells)} of {len(tasks)}: {cell.entry.name} on {cell.column}")
    rows = (tuple(cells[entry.name, column] for column in columns) for entry in corpus.entries)
    return Sweep(corpus, columns, tuple(rows), time.monotonic() - started)


def update(done: Sweep) -> None:
    """Records what the sweep found, except where this machine could not tell."""
    for entry, row in zip(done.corpus.entries, done.rows, strict=True):
        told = [cell for cell in row if not cell.finding.unsupported]
        results = [(cell.column.release, cell.column.target, cell.finding.result) for cell in told]
        record_results(entry.folder, results)


def _chosen(corpus: Corpus, patterns: Sequence[str]) -> Corpus:
    def is_chosen(name: str) -> bool:
        return not patterns or any(fnmatchcase(name, pattern) for pattern in patterns)

    entries = tuple(entry for entry in corpus.entries if is_chosen(entry.name))
    damaged = tuple(each for each in corpus.damaged if is_chosen(each.name))
    if not entries and not damaged:
        raise TriageError(
            f"{corpus.folder} has no case{' like ' if patterns else ''}{' or '.join(patterns)}.",
            "See `iree-triage corpus list`, or add one with `iree-triage corpus add SOURCE`.",
        )
    return Corpus(corpus.folder, entries, damaged)


def _builds(names: Sequence[str]) -> _Builds:
    builds: dict[str, Toolchain | None] = {}
    for name in names or [""]:
        if release := find.pip_version(name):
            builds[release] = None
            continue
        build = find.resolve(name) if name else find.for_typed(COMPILER)
        builds[name if build.version in builds else build.version] = build
    return dict(sorted(builds.items(), key=lambda item: age(item[0])))


def _cells(
    tasks: Sequence[_Task], builds: _Builds, options: Options, *, fresh: bool, scheduler: str | None
) -> Iterator[Cell]:
    """Those that an earlier sweep finished, and then the others as they finish."""
    settings = (metadata.version("iree-triage"), options.timeout, options.memory, options.python)
    stamps = {release: _stamp(build) for release, build in builds.items()}
    digests: dict[str, str] = {}
    pending, places = [], []
    for entry, column in tasks:
        try:
            digest = digests[entry.name] = digests.get(entry.name) or sweep_cache.digest_of(entry)
        except OSError as error:
            yield Cell.of(entry, column, _trouble(error))
            continue
        place = sweep_cache.place_for(digest, column, stamps[column.release], settings)
        if not fresh and (finding := sweep_cache.recall(place)):
            yield Cell.of(entry, column, finding, cached=True)
        else:
            pending.append((entry, column))
            places.append(place)
    run = functools.partial(_on_workers, scheduler) if scheduler else _on_local_cores
    with closing(run(pending, builds, options)) as outcomes:
        for index, outcome in outcomes:
            # What a script does depends on packages that we cannot take a digest of.
            if isinstance(outcome, Finding) and not pending[index][0].record.case.is_script:
                sweep_cache.remember(places[index], outcome)
            finding = outcome if isinstance(outcome, Finding) else _trouble(outcome)
            yield Cell.of(*pending[index], finding)


def _stamp(build: Toolchain | None) -> list[tuple[str, int, int]]:
    """Changes when a build is rebuilt."""
    if build is None or (build.is_release and not build.typed):
        return []
    binaries = (*build.binaries(COMPILER), *build.binaries(RUNTIME))
    return [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in binaries]


def _trouble(error: Exception) -> Finding:
    if isinstance(error, cluster.NoWorkerError):
        return Finding.lacking(str(error))
    is_expected = isinstance(error, TriageError | OSError)
    return Finding(CANNOT_RUN, str(error) if is_expected else f"iree-triage failed: {error!r}")


def _on_local_cores(tasks: Sequence[_Task], builds: _Builds, options: Options) -> _Outcomes:
    releases = dict.fromkeys(column.release for _, column in tasks)
    ready = {release: builds[release] or _fetched(release, options) for release in releases}
    cancel = threading.Event()

    def run(entry: Entry, column: Column) -> Finding | Exception:
        if isinstance(toolchain := ready[column.release], Finding):
            return toolchain
        try:
            return check(entry.folder, toolchain, column.target, options, cancel)
        except Exception as error:  # One bad case never stops the rest.
            return error

    pool = ThreadPoolExecutor(options.jobs)
    try:
        indices = {pool.submit(run, *task): index for index, task in enumerate(tasks)}
        for future in as_completed(indices):
            yield indices[future], future.result()
    finally:
        cancel.set()
        pool.shutdown(cancel_futures=True)


def _fetched(release: str, options: Options) -> Toolchain | Finding:
    try:
        return find.resolve(release, options.downloads)
    except TriageError as error:
        return Finding.lacking(str(error))


def _on_workers(
    scheduler: str, tasks: Sequence[_Task], builds: _Builds, options: Options
) -> _Outcomes:
    releases = {name: cluster.release_for_workers(build or name) for name, build in builds.items()}
    pack = functools.cache(lambda folder: file_bundle.pack(file_bundle.files_in(folder)))
    sent = replace(options, progress=silent)
    jobs = [
        cluster.Job(
            _check_parcel,
            (pack(entry.folder), entry.name, releases[column.release], column.target, sent),
            _gpu(entry, column.target),
        )
        for entry, column in tasks
    ]
    yield from cluster.on_cluster(scheduler, jobs)


def _gpu(entry: Entry, target: str | None) -> str | None:
    case, failure = entry.record.case, entry.record.failure
    if not failure or failure.stage is not Stage.RUN:
        return None
    case = Variant(target_named(target)).of(case) if target else case
    return cluster.gpu_for(case.compile, case.run)


def _check_parcel(
    parcel: file_bundle.Parcel, name: str, release: str, target: str | None, options: Options
) -> Finding:
    """Runs on a worker."""
    if isinstance(toolchain := _fetched(release, options), Finding):
        return toolchain
    with process.scratch() as scratch:
        return check(file_bundle.unpack(parcel, scratch / name), toolchain, target, options)
