"""What every verb that takes a SOURCE can be told."""

import os
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from triage.core.case import Tolerance
from triage.execution.gate import STRANGER, Trust
from triage.execution.runner import Runner
from triage.execution.timing import TimingRunner
from triage.projects.releases import Downloads
from triage.projects.table import PROJECTS
from triage.projects.toolchain import Toolchain
from triage.system.process import Limits
from triage.system.progress import Progress, silent, with_heartbeat


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Options:
    """The settings of a verb, named as on the command line. `memory` is in bytes."""

    toolchain: str | None = None
    run: str | tuple[str, ...] | None = None
    """One run step, or several whose calls are made in order."""
    against: str | None = None
    target: str | None = None
    inputs: tuple[str, ...] = ()
    """The values of `--input`."""
    seed: int | None = None
    finite: bool = False
    timeout: float | None = None
    memory: int | None = None
    rtol: float | None = None
    atol: float | None = None
    jobs: int = field(default_factory=_cores)
    allow_exec: bool = False
    python: Path | None = None
    offline: bool = False
    find_links: tuple[str, ...] = ()
    nightlies: bool = False
    max_downloads: int = 4
    checkout: Path | None = None
    """A clone of IREE, in which to look up the source of a failure."""
    run_prefix: str | None = None
    """The value of `--runner`."""
    progress: Progress = silent
    deadline: float | None = None
    """When every tool is stopped, on the clock of `time.monotonic`. `max_time` sets it."""
    cancel: threading.Event | None = None
    """Stops every tool once it is set, for a verb that is one of several jobs."""
    is_brief: bool = False
    """Whether `reduce` leaves out the other targets and the tests of one pass, as a batch does."""
    slow: bool = False
    """Whether it is a failure to take far more time or memory than is usual."""
    cpu_seconds: float | None = None
    """A step that takes more CPU time is slow. The folder of a slow case sets it."""
    trust: Trust = STRANGER
    """What the source may do. Opening the source sets it."""

    @property
    def downloads(self) -> Downloads:
        pages = (each.releases.nightly_page for each in PROJECTS if each.releases)
        links = (*self.find_links, *(filter(None, pages) if self.nightlies else ()))
        return Downloads(self.offline, links, self.progress, self.deadline)

    @contextmanager
    def running(self, seconds: float | None) -> Iterator["Options"]:
        """The options for a verb that starts now: with a heartbeat, and a deadline if limited."""
        with with_heartbeat(self.progress) as progress:
            yield replace(self, progress=progress, deadline=seconds and time.monotonic() + seconds)

    def runner(self, toolchain: Toolchain) -> Runner:
        limits = Limits(self.timeout, self.memory, cpu_seconds=self.cpu_seconds)
        tolerance = Tolerance(self.rtol, self.atol)
        # Not resolved: the link is what makes it a virtual environment's.
        python = self.python and Path(shutil.which(self.python) or self.python).absolute()
        runner = Runner(toolchain, limits, tolerance, self.downloads, self.deadline, self.cancel)
        runner = replace(runner, python=python, jobs=self.jobs, trust=self.trust)
        return TimingRunner(**runner.settings, against=self.against) if self.slow else runner


DEFAULT_OPTIONS = Options()
