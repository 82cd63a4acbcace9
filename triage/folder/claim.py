"""Chooses the folder for a reduction, and keeps other runs out of it."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from triage.errors import TriageError
from triage.folder import case_file
from triage.folder.record import Record
from triage.process import settle

_LOCK = ".lock"


@dataclass(frozen=True)
class Claim:
    """A folder for one job. `jobs` has the job's digest, and then those of earlier releases."""

    path: Path
    jobs: Sequence[str]

    @property
    def journal(self) -> Path:
        """Holds the answers so far. It is removed once the reduction is finished."""
        return self.path / f".journal-{self.jobs[0]}"

    def stored(self) -> Record | None:
        """What the same command has left here."""
        with contextlib.suppress(TriageError, OSError):
            if (record := case_file.load(self.path)).job in self.jobs:
                return record
        return None

    def is_free(self) -> bool:
        """Whether it is new, is empty, or holds this job."""
        if not self.path.is_dir():
            return not self.path.exists() and not self.path.is_symlink()
        is_empty = all(entry.name == _LOCK for entry in self.path.iterdir())
        has_journal = any((self.path / f".journal-{job}").exists() for job in self.jobs)
        return is_empty or has_journal or self.stored() is not None


@contextlib.contextmanager
def claimed(chosen: Path | None, name: str, jobs: Sequence[str]) -> Iterator[Claim]:
    """The folder that the user chose, else NAME-reduced, numbered if that holds something else."""
    numbers = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    paths = [chosen] if chosen else (Path(f"{name}-reduced{number}") for number in numbers)
    if not (claim := next(filter(Claim.is_free, (Claim(path, jobs) for path in paths)), None)):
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
        settle(claim.path)
        if not claim.stored():
            claim.journal.touch()
        for job in jobs[1:]:  # Their keys are not ours.
            (claim.path / f".journal-{job}").unlink(missing_ok=True)
        yield claim
    finally:
        stored = claim.stored()
        is_empty = claim.journal.exists() and not claim.journal.stat().st_size
        if stored.finished if stored else is_empty:
            claim.journal.unlink(missing_ok=True)
        with contextlib.suppress(PermissionError):  # Windows removes it only at the release.
            (claim.path / _LOCK).unlink(missing_ok=True)
        lock.release()
        if is_new and not any(claim.path.iterdir()):
            claim.path.rmdir()
