"""Linux, which has `/proc`, `prlimit` and control groups."""

import contextlib
import resource
from collections.abc import Iterator
from pathlib import Path

from triage.host.posix import Posix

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
