"""Collects a running process's output, and holds it to its limits."""

import contextlib
import functools
import os
import selectors
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import psutil

from triage.host.table import HOST
from triage.process.faults import DisturbedError
from triage.process.model import Limits, Stop, Usage

KEPT_OUTPUT = 2 << 20
_POLL_SECONDS = 0.02
_CHECK_LIMITS_SECONDS = 0.1
_STACK_DUMP_SECONDS = 3.0
_LEFTOVER_OUTPUT_SECONDS = 1.0

_resident: dict[int, int] = {}
"""The bytes that each running tool has, by its pid."""


class CrowdedError(DisturbedError):
    """The jobs together need more memory than there is, and this one was the largest."""


@functools.cache
def default_memory() -> int:
    """What all running tools may use together: three quarters of the machine's or container's."""
    return HOST.memory() * 3 // 4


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


@dataclass
class Watch:
    """The watch on one process. `check` raises to end it; one that `gives_way` can be crowded."""

    child: subprocess.Popen[bytes]
    limits: Limits
    check: Callable[[], None]
    gives_way: bool
    out: _Capture = field(default_factory=_Capture)
    err: _Capture = field(default_factory=_Capture)
    peak: int = 0
    cpu_seconds: float = 0.0

    def until_the_end(self) -> Stop | None:
        """Waits for the process, and gives the limit that it reached, if any."""
        with selectors.DefaultSelector() as selector:
            for stream, capture in ((self.child.stdout, self.out), (self.child.stderr, self.err)):
                if stream:
                    selector.register(stream, selectors.EVENT_READ, capture)
            try:
                return self._follow(selector)
            finally:
                _resident.pop(self.child.pid, None)

    def _follow(self, selector: selectors.BaseSelector) -> Stop | None:
        started = checked = time.monotonic()
        stopped, give_up = None, float("inf")
        while (now := time.monotonic()) < give_up:
            ended = self.child.poll() is not None
            # A grandchild may hold the pipes open, so do not wait for them to close.
            if not self._read(selector, 0 if ended else _POLL_SECONDS) and ended:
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

    def _read(self, selector: selectors.BaseSelector, wait: float) -> bool:
        """Takes what has been written, waiting up to `wait` seconds for something to happen."""
        if not selector.get_map():
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.child.wait(wait)
            return False
        ready = selector.select(wait)
        for key, _ in ready:
            if chunk := os.read(key.fd, 1 << 16):
                key.data.add(chunk)
            else:
                selector.unregister(key.fileobj)
        return bool(ready)

    def _exceeded(self, elapsed: float) -> Stop | None:
        if self.limits.seconds is not None and elapsed > self.limits.seconds:
            return Stop.TIME
        used = _tree_usage(self.child.pid)
        own = _resident[self.child.pid] = used.memory
        self.peak, self.cpu_seconds = max(self.peak, own), max(self.cpu_seconds, used.cpu_seconds)
        if self.limits.cpu_seconds is not None and self.cpu_seconds > self.limits.cpu_seconds:
            return Stop.CPU
        if own > (self.limits.memory or default_memory()):
            return Stop.MEMORY
        sizes = list(_resident.values())
        if self.gives_way and own == max(sizes) and own < sum(sizes) > default_memory():
            raise CrowdedError("The jobs together ran out of memory.", "Give fewer with -j.")
        return None


def _tree_usage(pid: int) -> Usage:
    seconds, size = 0.0, 0
    with contextlib.suppress(psutil.Error):
        leader = psutil.Process(pid)
        for each in (leader, *leader.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                seconds += sum(each.cpu_times()[:4])  # With that of the children that have ended.
                size += each.memory_info().rss
    return Usage(seconds, size)
