"""What a sweep finds."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

from triage.corpus.entries import Corpus, Entry
from triage.corpus.history import CANNOT_RUN, Standing, Status, history_of, standing


@dataclass(frozen=True)
class Finding:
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
    finding: Finding
    standing: Standing
    cached: bool = False

    @classmethod
    def of(
        cls, entry: Entry, column: Column, release: str, finding: Finding, *, cached: bool = False
    ) -> Self:
        """The cell, with the finding judged against the case's record."""
        judged = standing(history_of(entry, column.target), release, finding.result)
        if finding.unsupported:
            judged = Standing(Status.CANNOT_RUN, expected=judged.expected)
        return cls(entry, column, release, finding, judged, cached)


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
        counted = Counter(cell.standing.status for cell in self.cells)
        return {status: counted[status] for status in Status if counted[status]}

    @property
    def unanswered(self) -> list[str]:
        """The releases on which nothing at all could be tried."""
        tried = {cell.column.release for cell in self.cells if not cell.finding.unsupported}
        return [r for r in dict.fromkeys(c.release for c in self.columns) if r not in tried]
