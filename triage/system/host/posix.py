"""Linux and macOS. A process leads a group of its own, which is signalled as a whole."""

import contextlib
import os
import resource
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


# By the controllers in a line of /proc/self/cgroup: version 2 names none.
_MEMORY_LIMITS = {"": "memory.max", "memory": "memory.limit_in_bytes"}


class Linux(Posix):
    def forbid_core_dump(self, pid: int) -> None:
        with contextlib.suppress(OSError):
            resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0))

    def abort(self, pid: int) -> None:
        """Signals the busiest thread, so that the stack is not that of one that waits."""
        running = []
        for stat in Path(f"/proc/{pid}/task").glob("*/stat"):
            with contextlib.suppress(OSError):
                state, *numbers = stat.read_text().rpartition(") ")[2].split()
                running += [(int(numbers[10]), int(stat.parent.name))] if state == "R" else []
        super().abort(max(running, default=(0, pid))[1])

    def memory(self) -> int:
        return min([super().memory(), *container_limits(Path("/"))])


def container_limits(root: Path) -> Iterator[int]:
    """The memory limits of our control group and of those around it."""
    groups = root / "proc/self/cgroup"
    for line in groups.read_text().splitlines() if groups.exists() else ():
        _, controllers, group = line.split(":", 2)
        if name := _MEMORY_LIMITS.get(controllers):
            for folder in (Path(group), *Path(group).parents):
                # An unlimited group says `max`, and a container sees only its own folder.
                with contextlib.suppress(FileNotFoundError, PermissionError, ValueError):
                    yield int((root / f"sys/fs/cgroup/{controllers}{folder}" / name).read_text())


class MacOS(Posix):
    # Apple's frameworks may abort in the child of a fork, which would pass for the script's crash.
    can_fork = False

    def variables(self, temporary: Path) -> dict[str, str]:
        # Else the system's crash reporter examines and files each crash of a reduction.
        return super().variables(temporary) | {"LLVM_DISABLE_CRASH_REPORT": "1"}
