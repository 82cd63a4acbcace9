"""What `corpus add` and a sweep find, and the cache of their earlier results."""

import contextlib
import hashlib
import json
import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

import msgspec

from triage.corpus.entries import CANNOT_RUN, Corpus, Entry, Standing, Status, history_of, standing
from triage.corpus.shipping import files_in
from triage.sources.folder import case_file
from triage.sources.folder.record import CASE_FILE, Record
from triage.system.errors import DoesNotFailError, OutOfTimeError, TriageError
from triage.system.files import cache_folder, write_atomically
from triage.system.progress import counted

if TYPE_CHECKING:  # A listing of the corpus imports neither.
    from triage.corpus.filing import Filed
    from triage.corpus.grouping import Sighting
T = TypeVar("T")


@dataclass
class Addition:
    """What became of one source: it was `filed`, or else there was a `problem`."""

    origin: str
    filed: "Filed | None" = None
    problem: TriageError | None = None
    sighting: "Sighting | None" = None
    """What its first run showed, if that was a failure."""
    is_reduced: bool = False
    """Whether a reduction was run on it, and not only on another source with its cause."""

    @property
    def does_not_fail(self) -> bool:
        return isinstance(self.problem, DoesNotFailError)

    @property
    def is_out_of_time(self) -> bool:
        return isinstance(self.problem, OutOfTimeError)

    @property
    def was_tried(self) -> bool:
        return bool(self.filed or self.sighting or self.does_not_fail or self.is_out_of_time)

    @property
    def notes(self) -> tuple[str, ...]:
        return self.sighting.notes if self.sighting else ()


@dataclass(frozen=True)
class Batch:
    """The answer of `corpus add`. `ignored` are the files that were taken for a test's data."""

    corpus: Path
    additions: tuple[Addition, ...]
    ignored: tuple[str, ...] = ()
    is_single: bool = False
    """Whether the user named one source, which stands for itself."""

    def tally(self, causes: int) -> str:
        """Such as `9 failures with 2 causes, 3 not failing.`"""
        failing = sum(bool(each.filed or each.sighting) for each in self.additions)
        passing = sum(each.does_not_fail and not each.sighting for each in self.additions)
        rest = {"not failing": passing, "not added": len(self.additions) - failing - passing}
        more = "".join(f", {count} {words}" for words, count in rest.items() if count)
        return f"{counted(failing, 'failure')} with {counted(causes, 'cause')}{more}."


@dataclass(frozen=True)
class CaseResult:
    """What one case did on one release and target. It is plain data, to be cached and sent."""

    result: str
    detail: str = ""
    evidence: str = ""
    """The log and the stack, if it is not the recorded failure."""
    notes: tuple[str, ...] = ()
    seconds: float = 0.0
    ran: bool = False
    unsupported: bool = False
    """This machine lacks a release, a device, room or consent: that says nothing of the case."""

    @classmethod
    def lacking(cls, why: str) -> Self:
        """The finding where this machine could not tell."""
        return cls(CANNOT_RUN, why, unsupported=True)


@dataclass(frozen=True)
class Column:
    """A toolchain and a target to try. `target` is None for each case's own."""

    release: str
    target: str | None = None

    def __str__(self) -> str:
        return f"{self.release} {self.target}" if self.target else self.release


@dataclass(frozen=True)
class Cell:
    """One case in one column. `release` is the version that the result is recorded under."""

    entry: Entry
    column: Column
    release: str
    finding: CaseResult
    standing: Standing
    cached: bool = False

    @classmethod
    def of(cls, entry: Entry, column: Column, release: str, finding: CaseResult) -> Self:
        """The cell, with the finding judged against the case's record."""
        judged = standing(history_of(entry, column.target), release, finding.result)
        if finding.unsupported:
            judged = Standing(Status.CANNOT_RUN, expected=judged.expected)
        return cls(entry, column, release, finding, judged)


@dataclass(frozen=True)
class Sweep:
    """A sweep's results: one row for each entry of the corpus, with one cell for each column."""

    corpus: Corpus
    columns: tuple[Column, ...]
    rows: tuple[tuple[Cell, ...], ...]
    seconds: float = 0.0

    @property
    def cells(self) -> list[Cell]:
        return [cell for row in self.rows for cell in row]

    @property
    def changes(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.standing.changed]

    @property
    def counts(self) -> dict[Status, int]:
        found = Counter(cell.standing.status for cell in self.cells)
        return {status: found[status] for status in Status if found[status]}

    @property
    def unanswered(self) -> list[str]:
        """The releases on which nothing at all could be tried."""
        tried = {cell.column.release for cell in self.cells if not cell.finding.unsupported}
        return [r for r in dict.fromkeys(c.release for c in self.columns) if r not in tried]


def digest_of(entry: Entry) -> str:
    """A digest of all that decides what a case does; not of its name, origins and results."""
    own = entry.record
    deciding = Record(own.case, own.failure, "", "", own.limits, own.tolerance, own.rate)
    digest = hashlib.sha256(case_file.dumps(deciding).encode())
    for name, path in files_in(entry.folder).items():
        if name != CASE_FILE:
            with path.open("rb") as file:
                digest.update(os.fsencode(name) + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def place_for(kind: str, **key: object) -> Path:
    """The file, in the cache's folder for its `kind`, for the result that these fields name."""
    digest = hashlib.sha256(json.dumps(key, default=str).encode()).hexdigest()
    return cache_folder(kind) / f"{digest[:32]}.json"


def recall(place: Path, type_: type[T]) -> T | None:
    """The result that is stored there. None if there is none, or it is damaged."""
    try:
        return msgspec.json.decode(place.read_bytes(), type=type_)
    except (OSError, msgspec.DecodeError):
        return None


def remember(place: Path, result: object) -> None:
    """Stores a dataclass. A full cache costs only time."""
    with contextlib.suppress(OSError):
        write_atomically(place, json.dumps(msgspec.to_builtins(result)))
