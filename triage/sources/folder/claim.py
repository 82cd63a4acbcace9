"""Chooses and locks the folder for a reduction, and tells whether a command made a folder."""

import contextlib
import hashlib
import itertools
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from triage.core.case import Build, Case, Command, Reference, Tensor, flag_name
from triage.execution.runner import Runner
from triage.projects.flag_roles import files_read, with_paths
from triage.projects.iree.calls import command_of
from triage.projects.iree.tools import COMPILER
from triage.sources.folder import case_file
from triage.sources.folder.record import CASE_FILE, Record, our_files
from triage.sources.scripts.workspace import files_named
from triage.system.errors import TriageError
from triage.system.process import settle


def job_digests(runner: Runner, case: Case, test: Path | None) -> list[str]:
    """The job's digest, and then what release 581ac35 may have recorded for it."""
    steps = [case.command, *([command_of(case.call)] if case.call else [])]
    files = [
        case.program,
        *(path for step in steps for path in files_read(step)),
        *files_named(case),
        *(path for name, path in case.files if name in case.command.flags),
    ]
    contents = b"".join(map(_digest, filter(Path.is_file, [*files, *([test] if test else [])])))
    held = (each for each in (case.call.inputs if case.call else ()) if isinstance(each, Tensor))
    contents += b"".join(hashlib.sha1(each.array.tobytes()).digest() for each in held)
    steps = [with_paths(step, dict.fromkeys(files, "")) for step in steps]
    binaries = runner.toolchain.binaries(case.command.tool)
    build = [(path.name, path.stat().st_size) for path in binaries]
    if not runner.toolchain.is_release:
        build += [(path.name, path.stat().st_mtime_ns) for path in binaries]
    reference = case.call.reference if case.call else None
    fields = {
        "steps": [[step.tool, *step.flags] for step in steps],
        "reference": reference and reference.name,
        "other_build": isinstance(reference, Build)
        and [reference.compile.flags, reference.toolchain],
        "prefix": case.call and case.call.launcher.prefix,
        "build": build,
        "seconds": runner.limits.seconds,
        "memory": runner.limits.memory,
        "rtol": runner.tolerance.rtol,
        "atol": runner.tolerance.atol,
    }
    texts = [json.dumps(fields), *_as_581ac35_spelled_it(steps, reference, build, runner)]
    return [hashlib.sha256(text.encode() + contents).hexdigest()[:16] for text in texts]


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha1").digest()


def _as_581ac35_spelled_it(
    steps: Sequence[Command], reference: Reference | None, build: object, runner: Runner
) -> Iterator[str]:
    """The texts that it may have hashed. It kept run flags as typed, so each order is tried."""

    def spelled(tool: str, flags: Iterable[str]) -> str:
        return f"Command(tool={tool!r}, flags={tuple(flags)!r})"

    first, *run = steps
    limits, tolerance, other = runner.limits, runner.tolerance, "None"
    if isinstance(reference, Build):
        other = f"({spelled(COMPILER, reference.compile.flags)}, {reference.toolchain!r})"
    groups = [list(same) for step in run for _, same in itertools.groupby(step.flags, flag_name)]
    for order in itertools.islice(itertools.permutations(groups), 720):
        later = "".join(f", {spelled(step.tool, itertools.chain(*order))}" for step in run)
        yield (
            f"([{spelled(first.tool, first.flags)}{later}], {other}, {build!r}, "
            f"Limits(seconds={limits.seconds!r}, memory={limits.memory!r}, output={1 << 30}), "
            f"Tolerance(rtol={tolerance.rtol!r}, atol={tolerance.atol!r}, margin=1.0))"
        )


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

    def remove_case(self) -> None:
        """Removes the files of the stored case, and leaves those that its owner has added."""
        stored = self.stored()
        paths = [self.path / name for name in (our_files(stored, self.path) if stored else ())]
        for path in sorted({*paths, *(path.parent for path in paths)} - {self.path}, reverse=True):
            with contextlib.suppress(OSError):  # It was never written, or is not empty.
                path.rmdir() if path.is_dir() else path.unlink()


def free_folder(chosen: Path | None, default: str, is_free: Callable[[Path], bool]) -> Path:
    """The folder that the user chose, else `default`, numbered if that holds something else."""
    numbers = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    paths = [chosen] if chosen else (Path(f"{default}{number}") for number in numbers)
    if not (folder := next(filter(is_free, paths), None)):
        cause = f"{chosen} already holds something other than this command's files."
        raise TriageError(cause, "Give -o a new or empty folder.")
    return folder


def folder_for_all(chosen: Path | None, name: str, job: str) -> Path:
    """Makes the folder for `reduce --all`. It holds no cases of another job, which would mix."""
    marker = f".job-{job}"

    def is_free(folder: Path) -> bool:
        return (folder / marker).exists() or not any(folder.glob(f"*/{CASE_FILE}"))

    folder = free_folder(chosen, f"{name}-cases", is_free)
    folder.mkdir(parents=True, exist_ok=True)
    for earlier in folder.glob(".job-*"):
        earlier.unlink()
    (folder / marker).touch()
    return folder


@contextlib.contextmanager
def claimed(chosen: Path | None, name: str, jobs: Sequence[str]) -> Iterator[Claim]:
    """Locks the folder that the user chose, or else NAME-reduced, for this job."""
    folder = free_folder(chosen, f"{name}-reduced", lambda path: Claim(path, jobs).is_free())
    claim = Claim(folder, jobs)
    is_new = not claim.path.exists()
    claim.path.mkdir(parents=True, exist_ok=True)
    lock = FileLock(claim.path / _LOCK, timeout=0)
    try:
        lock.acquire()
    except Timeout as error:
        cause = f"Another iree-triage is writing {folder}."
        raise TriageError(cause, "Wait for it, or give another -o.") from error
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
