"""What running tools needs of an operating system, and the host for each `sys.platform`."""

import platform
import sys
from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Protocol


class Host(Protocol):
    """How to start, read, limit and end a process together with all that it starts."""

    executable_suffix: str
    has_shell: bool
    """Whether there is a POSIX shell to run `repro.sh`."""
    can_fork: bool
    """Whether a Python that has imported a framework may fork."""

    def detached(self) -> Mapping[str, Any]:
        """The arguments of `Popen` that keep the terminal's Ctrl-C from a process."""

    def to_supervise(self) -> Mapping[str, Any]:
        """The arguments of `Popen` for a process that is then given to `supervising`."""

    def supervising(self, pid: int) -> AbstractContextManager[None]:
        """Keeps crashes from writing cores or showing dialogs, and at the end kills the tree."""

    def variables(self, temporary: Path) -> dict[str, str]:
        """What a tool gets in its environment, so that its temporary files go into this folder."""

    def readable(self, pipes: Collection[int], seconds: float) -> list[int]:
        """The pipes that have bytes or are closed, after waiting up to `seconds` for one."""

    def abort(self, pid: int) -> None:
        """Has the process die, and first print where it is if the system has a way to ask."""

    def memory(self) -> int:
        """The bytes that we and our tools may use together."""


HOST: Host
if sys.platform == "win32":
    from triage.system.host.windows import Windows

    HOST = Windows()
else:
    from triage.system.host.posix import Linux, MacOS, Posix

    HOST = {"linux": Linux, "darwin": MacOS}.get(sys.platform, Posix)()


def host_description() -> str:
    return f"{platform.system()} {platform.machine()}"
