"""Whole cases as jobs, for this machine's cores or for the workers of a Dask scheduler."""

import logging
import queue
import threading
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, as_completed
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from triage.core.case import Case
from triage.projects.table import DEFAULT, project_of
from triage.projects.toolchain import Toolchain
from triage.system import process
from triage.system.errors import MachineError, TriageError

T = TypeVar("T")
_Item = TypeVar("_Item")
_CONNECT_SECONDS = 10
_WAIT_FOR_WORKER_SECONDS = 20


class NoWorkerError(MachineError):
    """No worker can take the job, which says nothing about its case."""


@dataclass(frozen=True)
class Task(Generic[T]):
    """A function for a worker to call. `device` is the GPU's driver that it needs, if any."""

    function: Callable[..., T]
    arguments: tuple[object, ...]
    device: str | None = None


def gpu_for(case: Case) -> str | None:
    """The driver of the GPU that the case runs on, if it runs on one."""
    runtime = project_of(case.command.tool).runtime
    return runtime.gpu_for(case.command, case.call) if runtime else None


def release_for_workers(toolchain: Toolchain | str) -> str:
    name = toolchain if isinstance(toolchain, str) else toolchain.version
    is_release = isinstance(toolchain, str) or toolchain.is_release
    if is_release and DEFAULT.releases and (release := DEFAULT.releases.pip_version(name)):
        return release
    raise TriageError(
        f"Workers fetch their own toolchains, and {name} is not a release.",
        "Name a release with --toolchain, or leave --scheduler out.",
    )


def on_cores(
    work: Callable[[_Item, threading.Event], T], items: Sequence[_Item], jobs: int
) -> Generator[tuple[int, T | Exception], None, None]:
    """Each item's index and outcome, as they finish. Closing it sets the event that `work` got."""
    with process.Pool(jobs) as pool:
        indices = {pool.submit(work, item, pool.cancel): at for at, item in enumerate(items)}
        for future in as_completed(indices):
            error = future.exception()
            yield indices[future], error if isinstance(error, Exception) else future.result()


def on_cluster(
    address: str, jobs: Sequence[Task[T]], deadline: float | None = None
) -> Generator[tuple[int, T | Exception], None, None]:
    """Each job's index and outcome, as they finish, until the deadline.

    Dask reruns what a lost worker had.
    """
    with _connect(address) as client:
        finished: queue.SimpleQueue[int] = queue.SimpleQueue()
        devices = {job.device for job in jobs}
        executors = {
            device: client.get_executor(resources={device: 1} if device else None, pure=False)
            for device in devices
        }
        pending: dict[int, Future[T]] = {}
        for index, job in enumerate(jobs):
            pending[index] = executors[job.device].submit(job.function, *job.arguments)
            pending[index].add_done_callback(lambda _, index=index: finished.put(index))  # type: ignore[misc]
        roster = _Roster(client)
        while pending and not (deadline and time.monotonic() > deadline):
            try:
                if future := pending.pop(index := finished.get(timeout=1), None):
                    yield index, _outcome(future)
            except queue.Empty:
                unserved = roster.unserved({jobs[index].device for index in pending})
                for index in [index for index in pending if jobs[index].device in unserved]:
                    pending.pop(index).cancel()
                    yield index, _no_worker(jobs[index].device)


class _Roster:
    """Knows when to stop waiting for a worker: they join late, and come back after dying."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._missed_since: dict[str | None, float] = {}

    def unserved(self, devices: set[str | None]) -> set[str | None]:
        if self._client.status != "running":
            raise TriageError("The scheduler is gone.", "Start it, and run this again to resume.")
        now, workers = time.monotonic(), self._client.scheduler_info(n_workers=-1)["workers"]
        served = {device for each in workers.values() for device in (None, *each["resources"])}
        self._missed_since = {each: self._missed_since.get(each, now) for each in devices - served}
        waits = self._missed_since.items()
        return {device for device, since in waits if now - since > _WAIT_FOR_WORKER_SECONDS}


def _connect(address: str) -> Any:
    try:
        from distributed import Client
        from distributed.comm.addressing import resolve_address
    except ImportError as error:
        raise TriageError(
            "--scheduler needs Dask.", "Run: pip install 'dask[distributed]'"
        ) from error
    # Dask logs a traceback for what we report in a sentence.
    for logger in ("distributed", "distributed.client"):
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    try:
        resolve_address(address)  # A client that is given a malformed one hangs as it closes.
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise TriageError(
            f"No Dask scheduler answers at {address}.",
            "Start one with `dask scheduler`, and give its address, as in tcp://HOST:8786.",
        ) from error


def _outcome(future: Future[T]) -> T | Exception:
    from distributed import KilledWorker

    try:
        return future.result()
    except KilledWorker:
        return NoWorkerError("Each worker that took it died.", "Give the workers more memory.")
    except Exception as error:
        if future.cancelled():
            raise TriageError(
                "The scheduler dropped the work.", "Check it, and run this again to resume."
            ) from error
        return error


def _no_worker(device: str | None) -> NoWorkerError:
    if device:
        return NoWorkerError(
            f"No worker declares the device {device}.",
            f"Start one with `dask worker ADDRESS --resources {device}=1`.",
        )
    return NoWorkerError("The scheduler has no workers.", "Start one with `dask worker ADDRESS`.")
