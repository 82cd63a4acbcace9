"""Have we seen it? Reproduces and reduces sources, and keeps one case for each bug."""

import hashlib
import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock

from triage.corpus import cluster, file_bundle, shipping
from triage.corpus.checking import check
from triage.corpus.entries import Entry, read_entry
from triage.corpus.filing import Filed, file_case
from triage.corpus.gathering import Opened, gather, is_collection, open_one
from triage.corpus.history import SAME, with_result
from triage.execution.options import DEFAULT_OPTIONS, Options
from triage.projects.iree import find
from triage.projects.table import project_of
from triage.report.templating import render
from triage.reproduction.search import search
from triage.reproduction.sources import SourceName
from triage.reproduction.verdicts import failing
from triage.sources.folder import case_file
from triage.sources.folder.record import CASE_FILE
from triage.system import process
from triage.system.errors import DoesNotFailError, TriageError
from triage.system.files import cache_folder, write_atomically
from triage.workflows.reduce import reduce
from triage.workflows.repro import prefixed

_Outcomes = Iterator[tuple[int, file_bundle.Bundle | Exception]]


@dataclass(frozen=True)
class Addition:
    """What became of one source: it was `filed`, or else there was a `problem`."""

    origin: str
    filed: Filed | None = None
    problem: TriageError | None = None

    @property
    def does_not_fail(self) -> bool:
        return isinstance(self.problem, DoesNotFailError)


def add(
    source: SourceName,
    corpus: Path,
    options: Options = DEFAULT_OPTIONS,
    *,
    others: Sequence[SourceName] = (),
    name: str | None = None,
    flags: str | None = None,
    scheduler: str | None = None,
) -> list[Addition]:
    """Files the source and any `others`. An interrupted call resumes where it was.

    A folder stands for each source in it. `flags` are for the models that have no command.
    """
    _check_destination(corpus)
    if not others and not is_collection(source):
        opened = open_one(source, options, flags, found=False)
        additions = _add_all([replace(opened, name=name or opened.name)], corpus, scheduler)
        if problem := additions[0].problem:
            raise problem
        return additions
    if name and others:
        raise TriageError("--name names one case.", "Give it with one SOURCE only.")
    readable, unreadable = [], []
    for member, found in [each for given in (source, *others) for each in _members(given, flags)]:
        options.progress(f"reading {member}")
        try:
            readable.append(open_one(member, options, flags, found=found))
        except Exception as error:  # One bad source never stops the rest.
            origin = "/".join(Path(str(member)).parts[-2:]) if found else str(member)
            unreadable.append(Addition(origin, problem=_problem(error)))
    return _add_all(readable, corpus, scheduler) + unreadable


def _members(source: SourceName, flags: str | None) -> list[tuple[SourceName, bool]]:
    """The sources in a folder, else the source itself; each with whether we found it."""
    if not is_collection(source):
        return [(source, False)]
    if not (paths := list(gather(Path(str(source)), has_flags=flags is not None))):
        raise TriageError(
            f"{source} holds no report, model or case folder.",
            "Reports end in .md, .txt or .log, and models in .mlir or .mlirbc.",
        )
    return [(path, True) for path in paths]


def _check_destination(corpus: Path) -> None:
    if (corpus.exists() and not corpus.is_dir()) or (corpus / CASE_FILE).exists():
        raise TriageError(f"{corpus} cannot be a corpus.", "Name a folder to hold case folders.")


def _add_all(sources: Sequence[Opened], corpus: Path, scheduler: str | None) -> list[Addition]:
    """Filed in the order given, so that the corpus is the same however the work was shared out."""
    additions: list[Addition] = []
    waiting: dict[int, file_bundle.Bundle | Exception] = {}
    for index, outcome in _on_workers(scheduler, sources) if scheduler else _here(sources):
        waiting[index] = outcome
        while (turn := len(additions)) in waiting:
            additions.append(_file(sources[turn], waiting.pop(turn), corpus))
    if any(each.filed for each in additions) and not (corpus / "lit.cfg.py").exists():
        write_atomically(corpus / "lit.cfg.py", render("corpus.lit.cfg.py"))
    return additions


def _here(sources: Sequence[Opened]) -> _Outcomes:
    for index, opened in enumerate(sources):
        prefix = f"{index + 1} of {len(sources)}, {opened.origin}: " if len(sources) > 1 else ""
        options = replace(opened.options, progress=prefixed(opened.options.progress, prefix))
        try:
            with _workbench(opened) as folder:
                yield index, _as_case(replace(opened, options=options), folder)
        except Exception as error:
            yield index, error


def _on_workers(scheduler: str, sources: Sequence[Opened]) -> _Outcomes:
    jobs = [
        cluster.Job(_reduce_shipment, (shipping.ship(opened),), shipping.gpu_of(opened))
        for opened in sources
    ]
    for count, (index, outcome) in enumerate(cluster.on_cluster(scheduler, jobs), 1):
        sources[index].options.progress(f"{count} of {len(jobs)}: {sources[index].origin}")
        yield index, outcome


def _reduce_shipment(shipment: shipping.Shipment) -> file_bundle.Bundle:
    """Runs on a worker."""
    with process.scratch() as folder:
        return _as_case(shipping.receive(shipment, folder / "source"), folder / "workbench")


@contextmanager
def _workbench(opened: Opened) -> Iterator[Path]:
    """A folder that is ours until the source is filed, and that outlasts an interruption."""
    commands = [[case.command.tool, *case.command.flags] for case in opened.source.cases]
    key = json.dumps([str(Path.cwd()), opened.source.origin, commands, opened.options.toolchain])
    folder = cache_folder("reductions") / hashlib.sha256(key.encode()).hexdigest()[:32]
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        yield folder
        shutil.rmtree(folder, ignore_errors=True)


def _as_case(opened: Opened, workbench: Path) -> file_bundle.Bundle:
    """A finished case folder, which also records what our own wheels do with it."""
    source, options, results = opened.source, opened.options, {}
    if source.folder and case_file.load(source.folder).finished and not _is_changed_by(options):
        folder = source.folder
        results[failing(search(source, options)).runner.toolchain.version] = SAME
    else:
        # With no folder chosen, `reduce` finds the one that it left under this name, if any.
        folder = reduce(replace(source, name=str(workbench / "case")), options).folder
    entry, own = read_entry(folder), find.installed()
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
    text = case_file.dumps(replace(entry.record, origins=origins or (opened.origin,)))
    return {**file_bundle.pack(file_bundle.files_in(folder)), CASE_FILE: (text.encode(), False)}


def _is_changed_by(options: Options) -> bool:
    return bool(options.run or options.against)


def _file(opened: Opened, outcome: file_bundle.Bundle | Exception, corpus: Path) -> Addition:
    if isinstance(outcome, Exception):
        return Addition(opened.origin, problem=_problem(outcome))
    with process.scratch() as folder:
        newcomer = read_entry(file_bundle.unpack(outcome, folder))
        return Addition(opened.origin, file_case(corpus, newcomer, opened.name))


def _problem(error: Exception) -> TriageError:
    if isinstance(error, TriageError):
        return error
    if isinstance(error, OSError):
        return TriageError(f"{error}.", "Check the path, its permissions and the free space.")
    return TriageError(f"iree-triage failed on it: {error!r}.", "Please report this.")
