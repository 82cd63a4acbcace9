"""What POSIX alone offers. A process leads a group of its own, which is killed as one."""

import contextlib
import os
import select
import signal
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import psutil


class Posix:
    executable_suffix = ""
    has_shell = can_fork = True

    def detached(self) -> Mapping[str, Any]:
        return {"start_new_session": True}

    to_supervise = detached

    @contextlib.contextmanager
    def supervising(self, pid: int) -> Iterator[None]:
        try:
            self.forbid_core_dump(pid)
            yield
        finally:
            # For a group with only dead members, Linux says ESRCH and macOS says EPERM.
            with contextlib.suppress(OSError):
                os.killpg(pid, signal.SIGKILL)

    def forbid_core_dump(self, pid: int) -> None:
        """Does nothing: POSIX cannot limit another process."""

    def variables(self, temporary: Path) -> dict[str, str]:
        return {"TMPDIR": str(temporary)}

    def readable(self, pipes: Collection[int], seconds: float) -> list[int]:
        watched = select.poll()
        for pipe in pipes:
            watched.register(pipe, select.POLLIN)
        return [pipe for pipe, _ in watched.poll(seconds * 1000)]

    def abort(self, pid: int) -> None:
        with contextlib.suppress(OSError):
            os.kill(pid, signal.SIGABRT)

    def memory(self) -> int:
        return psutil.virtual_memory().total
