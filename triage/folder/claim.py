"""Chooses the folder for a reduction, and keeps other runs out of it."""

import contextlib
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from triage.errors import TriageError
from triage.folder import case_file
from triage.folder.record import Record

_LOCK = ".lock"


@dataclass(frozen=True)
class Claim:
    """`journal` holds the answers so far; it is removed once the reduction is finished."""

    path: Path
    job: str

    @property
    def journal(self) -> Path:
        return self.path / f".journal-{self.job}"

    def stored(self) -> Record | None:
        """What the same command has left here."""
        with contextlib.suppress(TriageError, OSError):
            if (record := case_file.load(self.path)).job == self.job:
                return record
        return None

    def is_free(self) -> bool:
        if not self.path.is_dir():
            return not self.path.exists() and not self.path.is_symlink()
        is_empty = all(entry.name == _LOCK for entry in self.path.iterdir())
        return is_empty or self.journal.exists() or self.stored() is not None


@contextlib.contextmanager
def claimed(chosen: Path | None, name: str, job: str) -> Iterator[Claim]:
    """The folder that the user chose, else NAME-reduced, numbered if that holds something else."""
    numbers = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    paths = [chosen] if chosen else (Path(f"{name}-reduced{number}") for number in numbers)
    if not (claim := next(filter(Claim.is_free, (Claim(path, job) for path in paths)), None)):
        raise TriageError(
            f"{chosen} already holds something other than this reduction.",
            "Give -o a new or empty folder.",
        )
    is_new = not claim.path.exists()
    claim.path.mkdir(parents=True, exist_ok=True)
    lock = FileLock(claim.path / _LOCK, timeout=0)
    try:
        lock.acquire()
    except Timeout as error:
        raise TriageError(
            f"Another iree-triage is writing {claim.path}.", "Wait for it, or give another -o."
        ) from error
    try:
        for leftover in claim.path.rglob(".*.partial"):
            leftover.unlink()
        claim.journal.touch()
        yield claim
    finally:
        stored = claim.stored()
        if claim.journal.exists() and (not claim.journal.stat().st_size or _is_done(stored)):
            claim.journal.unlink()
        (claim.path / _LOCK).unlink(missing_ok=True)
        lock.release()
        if is_new and not any(claim.path.iterdir()):
            claim.path.rmdir()


def _is_done(record: Record | None) -> bool:
    return record is not None and record.finished
