"""What running tools needs of an operating system."""

from typing import Protocol


class Host(Protocol):
    """How to limit and end a process that was started as the leader of its own group."""

    def forbid_core_dump(self, pid: int) -> None:
        """Keeps a crash from writing a core: a reduction would write hundreds."""

    def abort(self, pid: int) -> None:
        """Asks the process to print where it is, and to die."""

    def kill_tree(self, pid: int) -> None:
        """Ends the process and all that it has started."""

    def memory(self) -> int:
        """The bytes that we and our tools may use together."""

    def limiting_memory(self, size: int) -> list[str]:
        """What to put before a command in `repro.sh` so that it gets at most `size` bytes."""
