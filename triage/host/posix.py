"""What POSIX alone offers, for systems that have no file of their own."""

import contextlib
import os
import signal

import psutil


class Posix:
    def forbid_core_dump(self, pid: int) -> None:
        """Does nothing: POSIX cannot limit another process."""

    def abort(self, pid: int) -> None:
        with contextlib.suppress(OSError):
            os.kill(pid, signal.SIGABRT)

    def kill_tree(self, pid: int) -> None:
        with contextlib.suppress(OSError):
            os.killpg(pid, signal.SIGKILL)

    def memory(self) -> int:
        return psutil.virtual_memory().total

    def limiting_memory(self, size: int) -> list[str]:
        return ["sh", "-c", f'ulimit -d {size >> 10} && exec "$@"', "sh"]
