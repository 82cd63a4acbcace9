"""What are all the things that keep this model from compiling?"""

import re
import time
from dataclasses import dataclass, replace
from pathlib import Path

from triage.execution.options import DEFAULT_OPTIONS, Options
from triage.reduction.blockers import Blocker, Blockers
from triage.reduction.job import Job
from triage.reproduction.search import search
from triage.reproduction.sources import SourceName, open_source
from triage.reproduction.verdicts import failing_ir
from triage.sources.folder.claim import free_folder, job_digests
from triage.sources.folder.record import CASE_FILE
from triage.system.errors import MachineError, OutOfTimeError, TriageError
from triage.system.progress import Stopwatch, with_heartbeat
from triage.workflows.reduce import Clock, Reduction, reduce_job


@dataclass(frozen=True)
class Culprit:
    """One distinct failure. `count` is how often the model has the `op` that gives it."""

    reduction: Reduction
    op: str | None
    count: int


@dataclass(frozen=True)
class AllCases:
    """The answer of `reduce --all`. `rest` says what became of the model without the culprits."""

    folder: Path
    cases: tuple[Culprit, ...]
    rest_passes: bool
    rest: str
    seconds: float


def reduce_all(
    source: SourceName,
    options: Options = DEFAULT_OPTIONS,
    *,
    output: Path | None = None,
    max_time: float | None = None,
) -> AllCases:
    """Writes a case folder for each distinct failure into `output`. It resumes as `reduce` does."""
    clock, done = Clock(max_time), list[tuple[Reduction, Blocker]]()
    with with_heartbeat(options.progress) as progress:
        source, options = open_source(source, clock.applied_to(options, progress))
        blockers = Blockers(failing_ir(search(source, options)), options)
        folder = _folder_for(blockers, source.name, output)
        try:
            for number, blocker in enumerate(blockers, 1):
                name = re.sub(r"[^A-Za-z0-9_.]+", "-", f"{number}-{blocker.op or 'case'}")[:60]
                job = Job(blocker.small.runner, blocker.small.case, blocker.small)
                own = replace(clock, stopwatch=Stopwatch())
                case = reduce_job(
                    job, source, options, folder / name, own, ops_before=blocker.ops_before
                )
                done.append((case, blocker))
        except OutOfTimeError:
            if not done:  # The first failure still gets its folder.
                job = Job(blockers.first.runner, blockers.first.case, blockers.first)
                case = reduce_job(job, source, options, folder / "unreduced", clock)
                done.append((case, Blocker(blockers.first, None, 0, None)))
        except TriageError as error:
            if not done or isinstance(error, MachineError):
                raise
            blockers.rest = f"The next failure could not be reduced. {error}"
    cases = tuple(Culprit(case, blocker.op, blocker.count) for case, blocker in done)
    seconds = time.monotonic() - clock.started
    return AllCases(folder, cases, blockers.rest_passes, blockers.rest, seconds)


def _folder_for(blockers: Blockers, name: str, output: Path | None) -> Path:
    """A folder with no cases but this job's, so that those of another model never stand beside."""
    marker = f".job-{job_digests(blockers.first.runner, blockers.first.case, None)[0]}"

    def is_free(folder: Path) -> bool:
        return (folder / marker).exists() or not any(folder.glob(f"*/{CASE_FILE}"))

    folder = free_folder(output, f"{name}-cases", is_free)
    folder.mkdir(parents=True, exist_ok=True)
    for earlier in folder.glob(".job-*"):
        earlier.unlink()
    (folder / marker).touch()
    return folder
