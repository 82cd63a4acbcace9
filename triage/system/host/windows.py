"""Windows. A process and all that it starts are held in a job object, which dies with us."""

import _winapi
import contextlib
import ctypes
import msvcrt
import sys
import time
from collections.abc import Collection, Iterator, Mapping
from ctypes import wintypes
from pathlib import Path
from typing import Any

import psutil

assert sys.platform == "win32"  # Has mypy pass over the rest on other systems.

# The names are those of <winbase.h> and <winnt.h>.
_CREATE_SUSPENDED = 0x4
_PROCESS_TERMINATE, _PROCESS_SET_QUOTA = 0x1, 0x100
_JOB_OBJECT_EXTENDED_LIMIT_INFORMATION = 9
_JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION, _JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE = 0x400, 0x2000
_PEEK_SECONDS = 0.002

_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel32.CreateJobObjectW.restype = wintypes.HANDLE


class _ExtendedLimits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION on 64 bits, of which only the flags are set."""

    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("sizes_and_counters", ctypes.c_uint64 * 15),
    )


class Windows:
    executable_suffix = ".exe"
    has_shell = can_fork = False

    def detached(self) -> Mapping[str, Any]:
        return {"creationflags": _winapi.CREATE_NEW_PROCESS_GROUP}

    def to_supervise(self) -> Mapping[str, Any]:
        """Suspended, so that it can start nothing before it is in its job."""
        return {"creationflags": _winapi.CREATE_NEW_PROCESS_GROUP | _CREATE_SUSPENDED}

    @contextlib.contextmanager
    def supervising(self, pid: int) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            process = _winapi.OpenProcess(_PROCESS_TERMINATE | _PROCESS_SET_QUOTA, False, pid)
            stack.callback(_winapi.CloseHandle, process)
            # Should a call below fail, it must not stay suspended for ever.
            stack.callback(_kernel32.TerminateProcess, wintypes.HANDLE(process), 1)
            job = _checked(_kernel32.CreateJobObjectW(None, None))
            stack.callback(_winapi.CloseHandle, job)
            _hold(wintypes.HANDLE(job), wintypes.HANDLE(process))
            psutil.Process(pid).resume()
            yield

    def variables(self, temporary: Path) -> dict[str, str]:
        return dict.fromkeys(("TMP", "TEMP", "TMPDIR"), str(temporary))

    def readable(self, pipes: Collection[int], seconds: float) -> list[int]:
        """Peeks now and then, since `select` takes only sockets here."""
        deadline = time.monotonic() + seconds
        while not (ready := list(filter(_is_readable, pipes))) and time.monotonic() < deadline:
            time.sleep(_PEEK_SECONDS)
        return ready

    def abort(self, pid: int) -> None:
        """Kills it. There is no signal at which LLVM would print its stack."""
        with contextlib.suppress(psutil.Error):
            psutil.Process(pid).kill()

    def memory(self) -> int:
        return psutil.virtual_memory().total


def _hold(job: wintypes.HANDLE, process: wintypes.HANDLE) -> None:
    """Puts the process into the job, where a crash shows no dialog and closing the job kills it."""
    limits = _ExtendedLimits(
        flags=_JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION | _JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
    )
    kind, size = _JOB_OBJECT_EXTENDED_LIMIT_INFORMATION, ctypes.sizeof(limits)
    _checked(_kernel32.SetInformationJobObject(job, kind, ctypes.byref(limits), size))
    _checked(_kernel32.AssignProcessToJobObject(job, process))


def _checked(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


def _is_readable(pipe: int) -> bool:
    try:
        return bool(_winapi.PeekNamedPipe(msvcrt.get_osfhandle(pipe))[0])
    except BrokenPipeError:
        return True
