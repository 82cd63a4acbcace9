"""Runs a process to its end under its limits, and again if the machine got in its way."""

import contextlib
import functools
import logging
import os
import re
import shlex
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from triage.system.errors import CancelledError, OutOfTimeError, TriageError
from triage.system.host.table import HOST
from triage.system.process import model
from triage.system.process.model import Finished, Limits, Stop, TransientError, as_fault
from triage.system.process.temporary import JANITOR, scratch

KEPT_OUTPUT = 2 << 20
_POLL_SECONDS = 0.02
_CHECK_LIMITS_SECONDS = 0.1
_LIST_CHILDREN_SECONDS = 1.0
_STACK_DUMP_SECONDS = 3.0
_LEFTOVER_OUTPUT_SECONDS = 1.0

_resident: dict[int, int] = {}
"""The bytes that each running tool has, by its pid."""


class PreemptedError(TransientError):
    """The jobs together need more memory than there is, and this one was the largest."""


@functools.cache
def default_memory() -> int:
    """What all running tools may use together: three quarters of the machine's or container's."""
    return HOST.memory() * 3 // 4


class Pool(ThreadPoolExecutor):
    """Threads for work that starts tools, which are to be given `cancel`.

    Leaving the `with` block stops those tools, and drops the work that has not begun.
    """

    def __init__(self, jobs: int, cancel: threading.Event | None = None) -> None:
        super().__init__(jobs)
        self.cancel = cancel or threading.Event()

    def __exit__(self, *_error: object) -> None:
        self.cancel.set()
        self.shutdown(cancel_futures=True)


class _Capture:
    """The start and the end of a stream: the first error is in one, the stack in the other."""

    def __init__(self) -> None:
        self.size = 0
        self._head = bytearray()
        self._tail = bytearray()

    def add(self, chunk: bytes) -> None:
        self.size += len(chunk)
        (self._head if len(self._head) < KEPT_OUTPUT else self._tail).extend(chunk)
        del self._tail[:-KEPT_OUTPUT]

    def text(self) -> str:
        gap = b"\n[...]\n" if self.size > len(self._head) + len(self._tail) else b""
        return (self._head + gap + self._tail).decode(errors="replace").replace("\r\n", "\n")


@dataclass
class _Monitor:
    """Reads one process's output and holds it to its limits. `check` raises to end it.

    One that `is_preemptible` is ended if it is the largest when the jobs run out of memory.
    """

    child: subprocess.Popen[bytes]
    limits: Limits
    check: Callable[[], None]
    is_preemptible: bool
    out: _Capture = field(default_factory=_Capture)
    err: _Capture = field(default_factory=_Capture)
    peak: int = 0
    cpu_seconds: float = 0.0
    _children: Sequence[psutil.Process] = ()
    _listed: float = 0.0
    _last_seconds: dict[int, float] = field(default_factory=dict)

    def wait(self) -> Stop | None:
        """Waits for the process, and gives the limit that it reached, if any."""
        streams = ((self.child.stdout, self.out), (self.child.stderr, self.err))
        try:
            return self._follow({pipe.fileno(): capture for pipe, capture in streams if pipe})
        finally:
            _resident.pop(self.child.pid, None)

    def _follow(self, pipes: dict[int, _Capture]) -> Stop | None:
        started = checked = time.monotonic()
        stopped, give_up = None, float("inf")
        while (now := time.monotonic()) < give_up:
            ended = self.child.poll() is not None
            # A grandchild may hold the pipes open, so do not wait for them to close.
            if not self._read(pipes, 0 if ended else _POLL_SECONDS) and ended:
                break
            self.check()
            if stopped or now - checked < _CHECK_LIMITS_SECONDS:
                continue
            checked = now
            if self.out.size + self.err.size > self.limits.output:
                return Stop.OUTPUT
            if ended:
                give_up = min(give_up, now + _LEFTOVER_OUTPUT_SECONDS)
            elif stopped := self._exceeded(now - started):
                HOST.abort(self.child.pid)
                give_up = now + _STACK_DUMP_SECONDS
        return stopped

    def _read(self, pipes: dict[int, _Capture], wait: float) -> bool:
        """Takes what has been written, waiting up to `wait` seconds for something to happen."""
        if not pipes:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.child.wait(wait)
            return False
        ready = HOST.readable(pipes, wait)
        for pipe in ready:
            if chunk := os.read(pipe, 1 << 16):
                pipes[pipe].add(chunk)
            else:
                del pipes[pipe]
        return bool(ready)

    def _exceeded(self, elapsed: float) -> Stop | None:
        if self.limits.seconds is not None and elapsed > self.limits.seconds:
            return Stop.TIME
        memory = _resident[self.child.pid] = self._measure(elapsed)
        if self.limits.cpu_seconds is not None and self.cpu_seconds > self.limits.cpu_seconds:
            return Stop.CPU
        if memory > (self.limits.memory or default_memory()):
            return Stop.MEMORY
        sizes = list(_resident.values())
        if self.is_preemptible and memory == max(sizes) and memory < sum(sizes) > default_memory():
            raise PreemptedError("The jobs together ran out of memory.", "Give fewer with -j.")
        return None

    def _measure(self, elapsed: float) -> int:
        """Updates `peak` and `cpu_seconds`, and gives the resident bytes of the process tree."""
        memory, seconds = 0, 0.0
        with contextlib.suppress(psutil.Error):
            leader = psutil.Process(self.child.pid)
            # Finding children reads the machine's whole table of processes.
            has_limit = self.limits.memory or self.limits.cpu_seconds
            if has_limit or elapsed > self._listed + _LIST_CHILDREN_SECONDS:
                self._listed, self._children = elapsed, leader.children(recursive=True)
            for each in (leader, *self._children):
                with contextlib.suppress(psutil.Error):
                    times = each.cpu_times()
                    memory += each.memory_info().rss
                    seconds += sum(times[:4])
                    self._last_seconds[each.pid] = times.user + times.system
        self.peak = max(self.peak, memory)
        # Only Linux adds an ended child's time to its parent's, so the last sample of each is kept.
        self.cpu_seconds = max(self.cpu_seconds, seconds, sum(self._last_seconds.values()))
        return memory


_log = logging.getLogger(__name__)
_NO_TIME_LIMIT = Limits()
_TRIES = 3
_one_large_tool = threading.Lock()


def run(
    argv: Sequence[str | Path],
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: Path | None = None,
    stdout: Path | None = None,
    stderr: Path | None = None,
    limits: Limits = _NO_TIME_LIMIT,
    cancel: threading.Event | None = None,
    deadline: float | None = None,
) -> Finished:
    """Runs `argv` in its own process group, by default in a scratch folder.

    `env` adds to our environment. `stdout` and `stderr` may be one file. Past a time or memory
    limit the process gets SIGABRT, which makes LLVM-based tools print where they are, and then
    SIGKILL.

    What is not the tool's own doing is raised, so that it can never pass for its answer:
    `MachineError`, `CancelledError` once `cancel` is set, and `OutOfTimeError` at `deadline`.
    """
    activity = f"{Path(argv[0]).name} was still running"
    check = functools.partial(raise_if_stopped, activity, deadline, cancel)
    fault, streams = None, (stdin, stdout, stderr)
    for _ in range(_TRIES):
        check()
        runs_alone = isinstance(fault, PreemptedError)
        try:
            with _one_large_tool if runs_alone else contextlib.nullcontext():
                return _run_once(argv, cwd, env or {}, streams, limits, check, not runs_alone)
        except TransientError as error:
            _log.debug("no answer: %s", fault := error)
        except OSError as error:
            raise as_fault(error) or error from None
    raise fault or AssertionError


def raise_if_stopped(
    activity: str, deadline: float | None, cancel: threading.Event | None = None
) -> None:
    """Raises `CancelledError` once `cancel` is set, and `OutOfTimeError` at `deadline`."""
    if cancel and cancel.is_set():
        raise CancelledError
    if deadline and time.monotonic() > deadline:
        raise OutOfTimeError(
            f"--max-time ran out while {activity}.",
            "Give it more time; if a tool never ends, --timeout makes that the failure.",
        )


def _run_once(
    argv: Sequence[str | Path],
    cwd: Path | None,
    env: Mapping[str, str],
    streams: tuple[Path | None, Path | None, Path | None],
    limits: Limits,
    check: Callable[[], None],
    is_preemptible: bool,
) -> Finished:
    stdin, stdout, stderr = streams
    with contextlib.ExitStack() as stack:
        temporary = stack.enter_context(scratch())
        _log.debug("$ %s", _shell_line(argv, cwd or temporary, env, streams))
        source = stack.enter_context(stdin.open("rb")) if stdin else subprocess.DEVNULL
        sink = stack.enter_context(stdout.open("wb")) if stdout else subprocess.PIPE
        log = stack.enter_context(stderr.open("wb")) if stderr else subprocess.PIPE
        started = time.monotonic()
        try:
            child = subprocess.Popen(
                argv,
                cwd=cwd or temporary,
                env={**os.environ, **HOST.variables(temporary), **env},
                stdin=source,
                stdout=sink,
                stderr=subprocess.STDOUT if stderr and stderr == stdout else log,
                **HOST.to_supervise(),
            )
        except (OSError, ValueError) as error:
            raise (as_fault(error) if isinstance(error, OSError) else None) or TriageError(
                f"Cannot start {argv[0]}: {getattr(error, 'strerror', error)}.",
                "Check the path, and that it is an executable for this machine.",
            ) from error
        with child:
            try:
                with HOST.supervising(child.pid):
                    JANITOR.tell("+", child.pid)
                    stopped = (monitor := _Monitor(child, limits, check, is_preemptible)).wait()
            finally:
                JANITOR.tell("-", child.pid)
        seconds, tool = time.monotonic() - started, Path(argv[0]).name
        out, err = monitor.out.text(), monitor.err.text()
        usage = model.Usage(monitor.cpu_seconds, monitor.peak)
        done = Finished(child.returncode, out, err, seconds, stopped, usage)
        _log.debug("%s: %s after %.2f s", tool, stopped or f"status {done.status}", seconds)
        was_large = monitor.peak > default_memory() / 4
        if fault := model.fault_in(done, tool, temporary, was_large=was_large):
            raise fault
        return done


def _shell_line(
    argv: Sequence[str | Path], cwd: Path, env: Mapping[str, str], streams: Sequence[Path | None]
) -> str:
    """The command for a shell. An inherited variable or a URL may hold a password."""
    variables = (f"{k}={shlex.quote(v)}" for k, v in env.items() if k not in os.environ)
    marks = zip(("<", ">", "2>"), streams, strict=True)
    files = (f"{mark} {shlex.quote(str(path))}" for mark, path in marks if path)
    line = " ".join([*variables, shlex.join(map(str, argv)), *files])
    return f"(cd {shlex.quote(str(cwd))} && {re.sub(r'://[^/ ]*@', '://', line)})"
