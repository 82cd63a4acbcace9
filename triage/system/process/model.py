"""The limits that a process runs under, how it ended, and whether the machine was at fault."""

import errno
import os
import re
import shutil
import signal
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from triage.system.errors import MachineError

_FREE_SPACE = "Free some space, or point TMPDIR at a folder that has some."
_FREE_MEMORY = "Stop other work, or give fewer jobs with -j."
_FIXES = {
    errno.ENOSPC: _FREE_SPACE,
    errno.EDQUOT: _FREE_SPACE,
    errno.EFBIG: "Free some space, or raise the limit on a file's size (ulimit -f).",
    errno.EMFILE: "Raise the limit on open files (ulimit -n).",
    errno.ENFILE: "Close some programs: the system has too many open files.",
}
_MEMORY_FIXES = {errno.EAGAIN: _FREE_MEMORY, errno.ENOMEM: _FREE_MEMORY}
# LLVM and Python put the system's words after a colon or a bracket; IR that is echoed does not.
_MESSAGES = {code: re.compile(rf"[:\])] {os.strerror(code)}\b(?!\")") for code in _FIXES}
_FROM_OUTSIDE = ("SIGHUP", "SIGINT", "SIGQUIT", "SIGKILL", "SIGTERM", "SIGUSR1", "SIGUSR2")
_SIGNALS = {-each: each.name for each in signal.Signals} | {0xC000013A: "SIGINT"}  # On Windows.
_AT_A_LIMIT = {
    "SIGXFSZ": _FIXES[errno.EFBIG],
    "SIGXCPU": "Raise the limit on CPU time (ulimit -t).",
}
# What the shell says when the linker that the compiler has started is killed.
_CHILD_KILLED = re.compile(r"^(?:Killed|Terminated)$", re.MULTILINE)
_LEAST_ROOM = 1 << 16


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


class TransientError(MachineError):
    """A fault that may well be over by the next try."""


def as_fault(error: OSError) -> MachineError | None:
    """The machine's fault behind an error of our own, if there is one."""
    fix = {**_FIXES, **_MEMORY_FIXES}.get(error.errno or 0)
    return MachineError(f"{error.filename or 'A file'}: {error.strerror}.", fix) if fix else None


def fault_in(done: Finished, tool: str, scratch: Path, *, was_large: bool) -> MachineError | None:
    """The machine's fault that made a run fail, if one did.

    SIGKILL for a tool that `was_large` comes from the OOM killer, and counts as its own failure.
    """
    if done.status == 0 or done.stopped:
        return None
    name = _SIGNALS.get(done.status, "")
    if name in _AT_A_LIMIT:
        return MachineError(f"{tool} reached a limit of this machine ({name}).", _AT_A_LIMIT[name])
    is_killed = name in _FROM_OUTSIDE and not (name == "SIGKILL" and was_large)
    if is_killed or _CHILD_KILLED.search(done.stderr):
        return TransientError(
            f"{tool} was killed from outside{f' ({name})' if is_killed else ''}.",
            "Find what kills it, such as a watchdog or a lack of memory, and try again.",
        )
    # A write to a mapped file on a full disk is a SIGBUS, with no words.
    is_full = shutil.disk_usage(scratch).free < _LEAST_ROOM
    said = (code for code, words in _MESSAGES.items() if words.search(done.stderr))
    if code := errno.ENOSPC if is_full else next(said, None):
        return TransientError(f"{tool} could not do its work: {os.strerror(code)}.", _FIXES[code])
    return None
