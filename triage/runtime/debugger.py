"""Gets the stack of a run-time crash. iree-run-module prints none itself."""

import shutil
from collections.abc import Sequence

from triage import process
from triage.failure.frames import read_frames
from triage.failure.model import Frame

_DEBUGGERS = {
    "gdb": [
        "-nx",
        "-batch",
        "-iex",
        "set debuginfod enabled off",
        "-ex",
        "set startup-with-shell off",
        "-ex",
        "run",
        "-ex",
        "bt 40",
        "--args",
    ],
    "lldb": ["--no-lldbinit", "--batch", "-o", "run", "-k", "bt 40", "-k", "quit", "--"],
}


def stack_of(argv: Sequence[str], limits: process.Limits) -> tuple[Frame, ...]:
    """Empty if there is no debugger, or the crash does not happen under it."""
    for name, options in _DEBUGGERS.items():
        if debugger := shutil.which(name):
            return read_frames(process.run([debugger, *options, *argv], limits=limits).stdout)
    return ()
