"""The first phase of iree-compile that does not complete."""

import re
from pathlib import Path

from triage import process
from triage.model.command import Command
from triage.projects.iree.tools import COMPILE_FROM, COMPILE_MODE, COMPILE_TO, COMPILER, DUMP_PHASES
from triage.runner import Runner
from triage.toolchain import forms
from triage.toolchain.model import Toolchain

_DUMP_FOLDER = "phases"


def dumping(toolchain: Toolchain, command: Command) -> Command:
    """`command` leaving a file for each phase that it completes, if this release can."""
    if not phases_of(toolchain, command) or not toolchain.known(COMPILER, DUMP_PHASES):
        return command
    quiet = toolchain.known(COMPILER, *forms.WITHOUT_WEIGHTS)
    return command.setting(f"{DUMP_PHASES}={_DUMP_FOLDER}", *quiet)


def first_undumped(toolchain: Toolchain, command: Command, folder: Path) -> str | None:
    """The phase that failed, after a `dumping` command has failed in `folder`."""
    if command.value(DUMP_PHASES) != _DUMP_FOLDER:
        return None
    phases = phases_of(toolchain, command)
    done = {path.suffixes[-2][1:] for path in (folder / _DUMP_FOLDER).glob("*.*.mlir")}
    completed = max((index + 1 for index, phase in enumerate(phases) if phase in done), default=0)
    return phases[min(completed, len(phases) - 1)]


def first_to_fail(runner: Runner, program: Path, command: Command) -> str | None:
    """For releases that cannot dump their phases: stops after each in turn."""
    with process.scratch() as folder:
        for phase in phases_of(runner.toolchain, command):
            if runner.compile(program, command.setting(f"{COMPILE_TO}={phase}"), folder).failure:
                return phase
    return None


def phases_of(toolchain: Toolchain, command: Command) -> list[str]:
    """Those that `command` goes through, as the compiler's own help lists them."""
    if command.tool != COMPILER or command.value(COMPILE_MODE) not in (None, "std"):
        return []
    help_text = toolchain.help_text(COMPILER)
    listing = re.search(rf"{COMPILE_TO}=<value>.*\n((?: +=.*\n)+)", help_text)
    phases = re.findall(r"^ +=([\w-]+)", listing[1], re.MULTILINE) if listing else []
    start = command.value(COMPILE_FROM) or "start"
    return phases[phases.index(start) + 1 :] if start in phases else phases
