"""The limits that a process runs under, and how it ended."""

from dataclasses import dataclass
from enum import StrEnum


class Stop(StrEnum):
    """The limit at which we ended a process."""

    TIME = "time"
    MEMORY = "memory"
    OUTPUT = "output"
    CPU = "cpu"


@dataclass(frozen=True)
class Limits:
    """What one process may use. `memory` is resident bytes, those of its children included."""

    seconds: float | None = None
    memory: int | None = None
    output: int = 1 << 30
    cpu_seconds: float | None = None


@dataclass(frozen=True)
class Usage:
    """The CPU time and the most memory of a process and its children, sampled while it ran."""

    cpu_seconds: float = 0.0
    memory: int = 0


@dataclass(frozen=True)
class Finished:
    """How a process ended. `status` is negative for a signal; long output loses its middle."""

    status: int
    stdout: str
    stderr: str
    seconds: float
    stopped: Stop | None = None
    usage: Usage = Usage()

    @property
    def succeeded(self) -> bool:
        return self.status == 0 and self.stopped is None
