"""The only place that starts a process: never through a shell, always under limits."""

from triage.process.faults import as_fault
from triage.process.model import Finished, Limits, Stop, Usage
from triage.process.running import run
from triage.process.temporary import keep_temps, lasting_scratch, scratch, settle, staged
from triage.process.watching import default_memory

__all__ = [
    "Finished",
    "Limits",
    "Stop",
    "Usage",
    "as_fault",
    "default_memory",
    "keep_temps",
    "lasting_scratch",
    "run",
    "scratch",
    "settle",
    "staged",
]
