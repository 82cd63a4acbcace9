"""Does it still fail? Every case of a corpus, on chosen releases and targets."""

import functools
import threading
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from importlib import metadata
from pathlib import Path

from triage.core.case import ToolCase
from triage.core.outcome import Stage
from triage.corpus import cluster, results, shipping
from triage.corpus.checking import check
from triage.corpus.entries import CANNOT_RUN, Corpus, Entry, age, read_corpus
from triage.corpus.filing import record_results
from triage.corpus.results import CaseResult, Cell, Column, Sweep
from triage.execution.options import DEFAULT_OPTIONS, Options
from triage.projects.iree import find
from triage.projects.iree.tools import COMPILER, RUNTIME
from triage.projects.releases import DEFAULT_DOWNLOADS, Downloads
from triage.projects.table import DEFAULT, project_of, toolchain_for
from triage.projects.toolchain import Toolchain
from triage.reproduction.variants import Variant
from triage.system import process
from triage.system.errors import MachineError, TriageError
from triage.system.progress import silent

_Outcomes = Generator[tuple[int, CaseResult | Exception], None, None]


@dataclass(frozen=True)
class _Task:
    """A case in a column. `chosen` is the column's `--toolchain`, or None for the one at hand."""

    entry: Entry
    column: Column
    chosen: str | None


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
    """Runs the cases, by default on the tools at hand and their own targets. `only` has globs."""
    started = time.monotonic()
    corpus = _chosen(read_corpus(folder), only)
    names: list[str | None] = [*dict.fromkeys(DEFAULT.target_named(name).name for name in targets)]
    builds = _builds(toolchains, corpus)
    columns = tuple(Column(release, name) for release in builds for name in names or [None])
    tasks = [_Task(entry, c, builds[c.release]) for c in columns for entry in corpus.entries]
    cells: dict[tuple[str, Column], Cell] = {}
    for cell in _cells(tasks, options, fresh=fresh, scheduler=scheduler):
        cells[cell.entry.name, cell.column] = cell
        options.progress(f"{len(cells)} of {len(tasks)}: {cell.entry.name} on {cell.column}")
    rows = (tuple(cells[entry.name, column] for column in columns) for entry in corpus.entries)
    return Sweep(corpus, columns, tuple(rows), time.monotonic() - started)


def update(done: Sweep) -> None:
    """Records what the sweep found, except where this machine could not tell."""
    for entry, row in zip(done.corpus.entries, done.rows, strict=True):
        told = (cell for cell in row if not cell.finding.unsupported)
        record_results(entry.folder, [(c.release, c.column.target, c.finding.result) for c in told])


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


def _builds(names: Sequence[str], corpus: Corpus) -> dict[str, str | None]:
    """Each value of `--toolchain` by its column's name, which is the version of its first tool."""
    tools = dict.fromkeys(entry.tool for entry in corpus.entries) or [COMPILER]
    in_order = sorted(tools, key=lambda tool: not project_of(tool).releases)
    builds: dict[str, str | None] = {}
    for name in names or [""]:
        if not (version := find.pip_version(name)):
            found = [_toolchain(tool, name, DEFAULT_DOWNLOADS) for tool in in_order]
            versions = [each.version for each in found if isinstance(each, Toolchain)]
            if name and not versions:
                toolchain_for(in_order[0], name, DEFAULT_DOWNLOADS)  # It raises, and says why.
            version = next(iter(versions), "PATH")
        builds[name if version in builds else version] = name or None
    return dict(sorted(builds.items(), key=lambda item: age(item[0])))


def _toolchain(tool: str, chosen: str | None, downloads: Downloads) -> Toolchain | CaseResult:
    try:
        return toolchain_for(tool, chosen, downloads)
    except TriageError as error:
        return CaseResult.lacking(str(error))


def _cells(
    tasks: Sequence[_Task], options: Options, *, fresh: bool, scheduler: str | None
) -> Iterator[Cell]:
    """Those that an earlier sweep finished, and then the others as they finish."""
    settings = (metadata.version("iree-triage"), options.timeout, options.memory, options.python)
    identify = functools.cache(_identity)
    digests: dict[str, str] = {}
    pending, places = [], []
    for task in tasks:
        entry, column = task.entry, task.column
        version, stamp = identify(entry.tool, task.chosen)
        release = column.release if project_of(entry.tool).releases else version
        try:
            digest = digests[entry.name] = digests.get(entry.name) or results.digest_of(entry)
        except OSError as error:
            yield Cell.of(entry, column, release, _trouble(error))
            continue
        place = results.place_for(
            "findings", case=digest, column=column, tools=stamp, settings=settings
        )
        if not fresh and (finding := results.recall(place, CaseResult)):
            yield replace(Cell.of(entry, column, release, finding), cached=True)
        else:
            pending.append(task)
            places.append((place, release))
    run = functools.partial(_on_workers, scheduler) if scheduler else _on_local_cores
    with closing(run(pending, options)) as outcomes:
        for index, outcome in outcomes:
            task, (place, release) = pending[index], places[index]
            # What a script does depends on packages that we cannot take a digest of.
            is_ir = isinstance(task.entry.record.case, ToolCase)
            finding = outcome if isinstance(outcome, CaseResult) else _trouble(outcome)
            if is_ir and finding is outcome and not finding.unsupported:
                results.remember(place, finding)
            yield Cell.of(task.entry, task.column, release, finding)


def _identity(tool: str, chosen: str | None) -> tuple[str, list[object]]:
    """The tool's version, and what changes when it is rebuilt or another takes its place."""
    if release := find.pip_version(chosen or ""):
        return release, [release]
    if isinstance(build := _toolchain(tool, chosen, DEFAULT_DOWNLOADS), CaseResult):
        return "unknown", []
    binaries = (*build.binaries(tool), *build.binaries(RUNTIME))
    return build.version, [
        (path, path.stat().st_size, path.stat().st_mtime_ns) for path in binaries
    ]


def _trouble(error: Exception) -> CaseResult:
    """Only a case that is unfit to run is at fault itself."""
    is_the_cases = isinstance(error, TriageError) and not isinstance(error, MachineError)
    said = (
        str(error) if isinstance(error, TriageError | OSError) else f"iree-triage failed: {error!r}"
    )
    return CaseResult(CANNOT_RUN, said, unsupported=not is_the_cases)


def _on_local_cores(tasks: Sequence[_Task], options: Options) -> _Outcomes:
    needed = dict.fromkeys((task.entry.tool, task.chosen) for task in tasks)
    ready = {key: _toolchain(*key, options.downloads) for key in needed}

    def run(task: _Task, cancel: threading.Event) -> CaseResult:
        if isinstance(toolchain := ready[task.entry.tool, task.chosen], CaseResult):
            return toolchain
        own = replace(options, cancel=cancel)
        return check(task.entry.folder, toolchain, task.column.target, own)

    return cluster.on_cores(run, tasks, options.jobs)


def _on_workers(scheduler: str, tasks: Sequence[_Task], options: Options) -> _Outcomes:
    pack = functools.cache(lambda folder: shipping.pack(shipping.files_in(folder)))
    sent, jobs = replace(options, progress=silent), []
    for task in tasks:
        entry, target = task.entry, task.column.target
        release = cluster.release_for_workers(task.chosen or find.for_typed(COMPILER))
        arguments = (pack(entry.folder), entry.name, entry.tool, release, target, sent)
        jobs.append(cluster.Task(_check_bundle, arguments, _gpu(entry, target)))
    return cluster.on_cluster(scheduler, jobs)


def _gpu(entry: Entry, target: str | None) -> str | None:
    case, failure = entry.record.case, entry.record.failure
    if not failure or failure.stage is not Stage.RUN or not isinstance(case, ToolCase):
        return None
    return cluster.gpu_for(Variant(DEFAULT.target_named(target)).of(case) if target else case)


def _check_bundle(
    bundle: shipping.Bundle,
    name: str,
    tool: str,
    release: str,
    target: str | None,
    options: Options,
) -> CaseResult:
    """Runs on a worker."""
    if isinstance(toolchain := _toolchain(tool, release, options.downloads), CaseResult):
        return toolchain
    with process.scratch() as scratch:
        return check(shipping.unpack(bundle, scratch / name), toolchain, target, options)
