"""How long work tells its caller what it is doing, and where its time goes."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

Progress = Callable[[str], None]


def silent(_status: str) -> None:
    """The default for library users."""


def counted(number: int, noun: str) -> str:
    """Such as `1 call` or `1,200 calls`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def bar(done: int, total: int, width: int = 20) -> str:
    """Such as `[#####---------------] 5 of 20`."""
    return f"[{'#' * (width * done // max(total, 1)):-<{width}}] {done:,} of {total:,}"


@contextmanager
def with_heartbeat(progress: Progress, seconds: float = 5.0) -> Iterator[Progress]:
    """`progress`, which is told a status again, with its age, while no other follows it."""
    latest, done = ("", time.monotonic()), threading.Event()

    def tell(status: str) -> None:
        nonlocal latest
        latest = status, time.monotonic()
        progress(status)

    def repeat() -> None:
        while not done.wait(seconds):
            status, since = latest
            if status and (age := time.monotonic() - since) >= seconds:
                progress(f"{status} ({age:.0f} s so far)")

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield tell
    finally:
        done.set()
        thread.join()


@dataclass(frozen=True)
class Lap:
    """The time of one stage. `cpu_seconds` are ours and those of the tools that ended in it."""

    seconds: float = 0.0
    cpu_seconds: float = 0.0


def _now() -> Lap:
    return Lap(time.monotonic(), sum(os.times()[:4]))


@dataclass
class Stopwatch:
    """Adds up the time of each named stage."""

    laps: dict[str, Lap] = field(default_factory=dict)
    _last: Lap = field(default_factory=_now)
    _started: float = field(default_factory=time.monotonic)

    @property
    def seconds(self) -> float:
        """The time since it was made."""
        return time.monotonic() - self._started

    def lap(self, stage: str) -> None:
        """Adds the time since the last lap to that stage."""
        before, last, now = self.laps.get(stage, Lap()), self._last, _now()
        self.laps[stage] = Lap(
            round(before.seconds + now.seconds - last.seconds, 3),
            round(before.cpu_seconds + now.cpu_seconds - last.cpu_seconds, 3),
        )
        self._last = now
