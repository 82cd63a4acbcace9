"""The only place that starts a process: never through a shell, always under limits."""

from triage.system.process.faults import as_fault
from triage.system.process.model import Finished, Limits, Stop, Usage
from triage.system.process.running import Pool, default_memory, run
from triage.system.process.temporary import (
    keep_temps,
    lasting_scratch,
    scratch,
    scratch_root,
    settle,
    staged,
)

__all__ = [
    "Finished",
    "Limits",
    "Pool",
    "Stop",
    "Usage",
    "as_fault",
    "default_memory",
    "keep_temps",
    "lasting_scratch",
    "run",
    "scratch",
    "scratch_root",
    "settle",
    "staged",
]
