"""The only place that starts a process: never through a shell, always under limits."""

import atexit
import contextlib
import os
import selectors
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import IO

import psutil

from triage import host
from triage.errors import TriageError

KEPT_OUTPUT = 2 << 20
_POLL_SECONDS = 0.02
_CHECK_LIMITS_SECONDS = 0.1
_STACK_DUMP_SECONDS = 3.0
_LEFTOVER_OUTPUT_SECONDS = 1.0


class Stop(StrEnum):
    """Why we ended a process that had not ended itself."""

    TIME = "time"
    MEMORY = "memory"
    OUTPUT = "output"
    CANCELLED = "cancelled"


@dataclass(frozen=True)
class Limits:
    """`memory` is resident bytes; by default, three quarters of the machine's."""

    seconds: float | None = None
    memory: int | None = None
    output: int = 1 << 30


NO_TIME_LIMIT = Limits()


@dataclass(frozen=True)
class Finished:
    """`status` is negative for a signal. Long output keeps its start and its end."""

    status: int
    stdout: str
    stderr: str
    seconds: float
    stopped: Stop | None = None

    @property
    def succeeded(self) -> bool:
        return self.status == 0 and self.stopped is None


class _Janitor:
    """Our end of janitor.py, started on first use."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._root: Path | None = None

    def root(self) -> Path:
        with self._lock:
            if self._root is None:
                self._root = Path(tempfile.mkdtemp(prefix="iree-triage-"))
                script = Path(__file__).with_name("janitor.py")
                self._process = subprocess.Popen(
                    [sys.executable, "-I", "-S", str(script), str(self._root)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    bufsize=0,
                    start_new_session=True,
                )
                atexit.register(self._dismiss)
            return self._root

    def tell(self, line: str) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError, ValueError):
            self._process.stdin.write(f"{line}\n".encode())

    def _dismiss(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(1)


_janitor = _Janitor()


def default_memory() -> int:
    return psutil.virtual_memory().total * 3 // 4


def lasting_scratch() -> Path:
    """A new folder that is removed when this program ends, however it ends."""
    return Path(tempfile.mkdtemp(dir=_janitor.root()))


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    """A new folder that is removed when the block ends."""
    folder = lasting_scratch()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def run(
    argv: Sequence[str | Path],
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: Path | None = None,
    stdout: Path | None = None,
    stderr: Path | None = None,
    limits: Limits = NO_TIME_LIMIT,
    cancel: threading.Event | None = None,
) -> Finished:
    """Runs `argv` in its own process group, by default in a scratch folder.

    `env` adds to our environment. Past a time or memory limit the process gets SIGABRT, which
    makes LLVM-based tools print where they are, and then SIGKILL.
    """
    with contextlib.ExitStack() as stack:
        temporary = stack.enter_context(scratch())
        source = stack.enter_context(stdin.open("rb")) if stdin else subprocess.DEVNULL
        sink = stack.enter_context(stdout.open("wb")) if stdout else subprocess.PIPE
        log = stack.enter_context(stderr.open("wb")) if stderr else subprocess.PIPE
        started = time.monotonic()
        try:
            child = subprocess.Popen(
                argv,
                cwd=cwd or temporary,
                env={**os.environ, "TMPDIR": str(temporary), **(env or {})},
                stdin=source,
                stdout=sink,
                stderr=log,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise TriageError(
                f"Cannot start {argv[0]}: {getattr(error, 'strerror', error)}.",
                "Check the path, and that it is an executable for this machine.",
            ) from error
        with child:
            try:
                _janitor.tell(f"+{child.pid}")
                host.forbid_core_dump(child.pid)
                out, err, stopped = _watch(child, limits, cancel)
            finally:
                with contextlib.suppress(OSError):
                    os.killpg(child.pid, signal.SIGKILL)
                _janitor.tell(f"-{child.pid}")
        return Finished(child.returncode, out, err, time.monotonic() - started, stopped)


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
        return (self._head + gap + self._tail).decode(errors="replace")


def _watch(
    child: subprocess.Popen[bytes], limits: Limits, cancel: threading.Event | None
) -> tuple[str, str, Stop | None]:
    out, err = _Capture(), _Capture()
    streams: list[tuple[IO[bytes] | None, _Capture]] = [(child.stdout, out), (child.stderr, err)]
    memory = limits.memory or default_memory()
    started = checked = time.monotonic()
    stopped, give_up = None, float("inf")
    with selectors.DefaultSelector() as selector:
        for stream, capture in streams:
            if stream:
                selector.register(stream, selectors.EVENT_READ, capture)
        while (now := time.monotonic()) < give_up:
            ended = child.poll() is not None
            # A grandchild may hold the pipes open, so do not wait for them to close.
            if not _read(selector, child, 0 if ended else _POLL_SECONDS) and ended:
                break
            if cancel and cancel.is_set():
                stopped, give_up = Stop.CANCELLED, now
            if stopped or now - checked < _CHECK_LIMITS_SECONDS:
                continue
            checked = now
            if out.size + err.size > limits.output:
                stopped, give_up = Stop.OUTPUT, now
            elif ended:
                give_up = min(give_up, now + _LEFTOVER_OUTPUT_SECONDS)
            elif stopped := _exceeded(child.pid, now - started, limits.seconds, memory):
                host.abort_busy_thread(child.pid)
                give_up = now + _STACK_DUMP_SECONDS
    return out.text(), err.text(), stopped


def _read(selector: selectors.BaseSelector, child: subprocess.Popen[bytes], wait: float) -> bool:
    """Takes what has been written, waiting up to `wait` seconds for something to happen."""
    if not selector.get_map():
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(wait)
        return False
    ready = selector.select(wait)
    for key, _ in ready:
        if chunk := os.read(key.fd, 1 << 16):
            key.data.add(chunk)
        else:
            selector.unregister(key.fileobj)
    return bool(ready)


def _exceeded(pid: int, elapsed: float, seconds: float | None, memory: int) -> Stop | None:
    if seconds is not None and elapsed > seconds:
        return Stop.TIME
    with contextlib.suppress(psutil.Error):
        if psutil.Process(pid).memory_info().rss > memory:
            return Stop.MEMORY
    return None
