"""Gets the stack of a run-time crash. iree-run-module prints none itself."""

import shlex
from collections.abc import Sequence

from triage import process
from triage.failure.frames import read_frames
from triage.failure.model import Frame
from triage.runner import Runner
from triage.toolchain.lookup import which

_DEBUGGERS = {
    "gdb": "-nx -batch -iex 'set debuginfod enabled off' -ex 'set startup-with-shell off' "
    "-ex run -ex 'bt 40' --args",
    # After a crash lldb may go on with its -o commands, or turn to the -k ones.
    "lldb": "--no-lldbinit --batch -o run -o 'bt 40' -k 'bt 40' -k quit --",
}


def stack_of(argv: Sequence[str], runner: Runner) -> tuple[Frame, ...]:
    """The stack at which `argv` dies. Empty if there is no debugger, or it lives under one."""
    name = next(filter(which, _DEBUGGERS), None)
    if name is None:
        return ()
    with process.scratch() as folder:
        # Without a shell, gdb splits every argument at its spaces.
        (folder / "flags").write_text(
            "".join(f"{' '.join(flag.splitlines())}\n" for flag in argv[1:])
        )
        command = [name, *shlex.split(_DEBUGGERS[name]), argv[0], "--flagfile=flags"]
        patient = runner.within(60 + (runner.limits.seconds or 0))
        return read_frames(patient.start(command, cwd=folder).stdout)
