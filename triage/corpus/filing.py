"""Writes to a corpus: one folder for each bug, with its smallest case and every origin."""

import filecmp
import itertools
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from triage.corpus.dedup import is_one_bug, marks_of
from triage.corpus.entries import Entry, history_of, read_corpus, read_entry, with_result
from triage.corpus.shipping import files_in
from triage.projects.flag_roles import is_file
from triage.sources.folder import case_file
from triage.sources.folder.record import CASE_FILE, Record, our_files
from triage.system import process
from triage.system.files import lock_for, write_atomically

_LONGEST_NAME = 60
_OTHER_BUGS = "others/"
_INCOMING = ".incoming-"


@dataclass(frozen=True)
class Filed:
    """The case that now stands for a bug."""

    entry: Entry
    is_new: bool
    is_smaller: bool = False
    """It has taken the place of a larger case of the same bug."""
    related: tuple[str, ...] = ()


def file_case(corpus: Path, newcomer: Entry, name: str) -> Filed:
    """Copies `newcomer` in as `name`, unless the corpus has its bug already."""
    corpus.mkdir(parents=True, exist_ok=True)
    with lock_for(corpus.resolve()):
        _clear_away_leftovers(corpus)
        entries = read_corpus(corpus).entries
        twin = next((entry for entry in entries if is_one_bug(entry, newcomer)), None)
        files = {
            n: p for n, p in files_in(newcomer.folder).items() if not n.startswith(_OTHER_BUGS)
        }
        is_smaller = twin is not None and _size(newcomer) < _size(twin) and _fits(files, twin)
        if twin is None:  # It is made out of sight, and then takes its place whole.
            hidden = Path(tempfile.mkdtemp(prefix=_INCOMING, dir=corpus)) / "new"
            _copy(files, newcomer.record, hidden)
            hidden.rename(folder := _free_folder(corpus, name))
            hidden.parent.rmdir()
        elif is_smaller:
            stale = our_files(twin.record, folder := twin.folder) - files.keys()
            with process.staged(folder) as new:
                _copy(files, _succeeding(twin, newcomer), new)
            for path in filter(Path.is_file, map(folder.joinpath, stale)):
                path.unlink()
        else:
            folder = twin.folder
            _save(twin, replace(twin.record, origins=_origins(twin, newcomer)))
        kept = read_entry(folder)
    marks = marks_of(kept)
    near = (entry.name for entry in entries if entry is not twin and marks & marks_of(entry))
    return Filed(kept, twin is None, is_smaller, tuple(near))


def add_origin(folder: Path, origin: str) -> Filed:
    """Records that one more source has the case's bug."""
    with lock_for(folder.parent.resolve()):
        entry = read_entry(folder)
        origins = tuple(dict.fromkeys([*entry.record.origins, origin]))
        _save(entry, record := replace(entry.record, origins=origins))
    return Filed(Entry(folder, record), is_new=False)


def record_results(folder: Path, results: Iterable[tuple[str, str | None, str]]) -> None:
    """Writes results into the case's record. Each comes after its release and its target."""
    with lock_for(folder.parent.resolve()):
        entry = updated = read_entry(folder)
        for release, target, result in results:
            updated = Entry(folder, with_result(updated, release, target, result))
        _save(entry, updated.record)


def _save(entry: Entry, record: Record) -> None:
    if record != entry.record:
        write_atomically(entry.folder / CASE_FILE, case_file.dumps(record))


def _size(entry: Entry) -> tuple[float, float]:
    program = entry.record.case.program
    if not program.is_file():
        return float("inf"), float("inf")
    return entry.record.ops_after or float("inf"), program.stat().st_size


def _origins(*entries: Entry) -> tuple[str, ...]:
    return tuple(dict.fromkeys(origin for entry in entries for origin in entry.record.origins))


def _succeeding(old: Entry, new: Entry) -> Record:
    """The new case with the history of its bug, which the next sweep puts to the test."""
    for release, result in history_of(old).items():
        if release not in history_of(new, old.target):
            new = Entry(new.folder, with_result(new, release, old.target, result))
    return replace(new.record, origins=_origins(old, new))


def _free_folder(corpus: Path, name: str) -> Path:
    stem = "-".join(re.findall(r"[a-z0-9]+", name.lower()))[:_LONGEST_NAME].strip("-") or "case"
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    taken = {path.name for path in corpus.iterdir()}
    return corpus / next(name for name in names if name not in taken)


def _fits(files: Mapping[str, Path], twin: Entry) -> bool:
    """Whether none of the files would take the place of one that the owner has added."""
    added = files.keys() - our_files(twin.record, twin.folder)
    taken = (name for name in added if os.path.lexists(twin.folder / name))
    return all(
        is_file(twin.folder / n) and filecmp.cmp(twin.folder / n, files[n], False) for n in taken
    )


def _copy(files: Mapping[str, Path], record: Record, folder: Path) -> None:
    for name, path in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, folder / name)
    write_atomically(folder / CASE_FILE, case_file.dumps(record))


def _clear_away_leftovers(corpus: Path) -> None:
    """Of runs that were killed. Release 581ac35 moved a case aside to replace it."""
    for hidden in corpus.glob(f"{_INCOMING}*"):
        for old in hidden.glob("old/*"):
            if not (corpus / old.name).exists():
                old.rename(corpus / old.name)
        shutil.rmtree(hidden, ignore_errors=True)
