"""macOS, which has no `/proc`, and writes no core files unless it is told to."""

from pathlib import Path

from triage.host.posix import Posix


class MacOS(Posix):
    # Apple's frameworks may abort in the child of a fork, which would pass for the script's crash.
    can_fork = False

    def variables(self, temporary: Path) -> dict[str, str]:
        # Else the system's crash reporter examines and files each crash of a reduction.
        return super().variables(temporary) | {"LLVM_DISABLE_CRASH_REPORT": "1"}
