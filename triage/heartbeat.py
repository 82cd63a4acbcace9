"""Keeps progress alive while one long step is waited for."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from triage.progress import Progress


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
