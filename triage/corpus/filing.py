"""Writes to a corpus: one folder for each bug, with its smallest case and every origin."""

import hashlib
import itertools
import re
import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock

from triage.corpus.dedup import is_one_bug, marks_of
from triage.corpus.entries import Entry, read_corpus, read_entry
from triage.corpus.file_bundle import files_in
from triage.corpus.history import history_of, with_result
from triage.files import cache_folder, write_atomically
from triage.folder import case_file
from triage.folder.record import CASE_FILE, Record

_LONGEST_NAME = 60
_OTHER_BUGS = "others/"
_INCOMING, _OUTGOING = ".incoming-", "old"
_MADE_BY_REDUCING = re.compile(
    r"(?:inputs|expected|files|others)/.*|reduced\.\w+|pass\.mlir|llvm\.ll|test\.mlir"
)


@dataclass(frozen=True)
class Filed:
    entry: Entry
    is_new: bool
    is_smaller: bool = False
    """It has taken the place of a larger case of the same bug."""
    related: tuple[str, ...] = ()


def file_case(corpus: Path, newcomer: Entry, name: str) -> Filed:
    """Copies `newcomer` in as `name`, unless the corpus has its bug already."""
    corpus.mkdir(parents=True, exist_ok=True)
    with _lock(corpus):
        for leftover in corpus.glob(f"{_INCOMING}*"):  # Of a run that was killed.
            _clear_away(leftover)
        entries = read_corpus(corpus).entries
        twin = next((entry for entry in entries if is_one_bug(entry, newcomer)), None)
        is_smaller = twin is not None and _size(newcomer) < _size(twin)
        if twin is None:
            folder = _free_folder(corpus, name)
            _put(folder, files_in(newcomer.folder), newcomer.record)
        elif is_smaller:
            folder = twin.folder
            by_hand = {n: p for n, p in files_in(folder).items() if not _MADE_BY_REDUCING.match(n)}
            _put(folder, by_hand | files_in(newcomer.folder), _succeeding(twin, newcomer))
        else:
            folder = twin.folder
            _save(twin, replace(twin.record, origins=_origins(twin, newcomer)))
        kept = read_entry(folder)
    marks = marks_of(kept)
    near = (entry.name for entry in entries if entry is not twin and marks & marks_of(entry))
    return Filed(kept, twin is None, is_smaller, tuple(near))


def record_results(folder: Path, results: Iterable[tuple[str, str | None, str]]) -> None:
    """Each result comes after its release and its target."""
    with _lock(folder.parent):
        entry = updated = read_entry(folder)
        for release, target, result in results:
            updated = Entry(folder, with_result(updated, release, target, result))
        _save(entry, updated.record)


def _lock(corpus: Path) -> FileLock:
    """Kept in the cache, since a corpus is often in git."""
    folder = cache_folder("locks")
    folder.mkdir(parents=True, exist_ok=True)
    return FileLock(folder / hashlib.sha256(bytes(corpus.resolve())).hexdigest()[:32])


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


def _put(folder: Path, files: dict[str, Path], record: Record) -> None:
    """The folder is made out of sight, and then takes its place whole."""
    hidden = Path(tempfile.mkdtemp(prefix=_INCOMING, dir=folder.parent))
    new, old = hidden / "new", hidden / _OUTGOING / folder.name
    try:
        for name, path in files.items():
            if not name.startswith(_OTHER_BUGS):
                (new / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, new / name)
        write_atomically(new / CASE_FILE, case_file.dumps(record))
        if folder.exists():
            old.parent.mkdir()
            folder.rename(old)
        new.rename(folder)
    finally:
        _clear_away(hidden)


def _clear_away(hidden: Path) -> None:
    """A case that made room for one that never came goes back first."""
    for old in hidden.glob(f"{_OUTGOING}/*"):
        if not (hidden.parent / old.name).exists():
            old.rename(hidden.parent / old.name)
    shutil.rmtree(hidden, ignore_errors=True)
