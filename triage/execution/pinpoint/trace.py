"""The phase, pass and dispatch of a failure, from one more run that prints as it goes.

MLIR's local reproducer names the pass too, but on some releases it crashes by itself.
"""

import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from triage.core.blame import Blame, RootCause
from triage.core.case import ToolCase
from triage.core.command import Command
from triage.core.failure.model import Failure
from triage.core.kinds.table import kind_of
from triage.execution.pinpoint import dispatch_lines
from triage.execution.pinpoint.cause import root_cause
from triage.execution.pinpoint.dispatch_lines import PHASES_OF_ONE_DISPATCH, names_in, number_of
from triage.execution.pinpoint.dumps import WITHOUT_REGIONS, Dump, dumps_of
from triage.execution.runner import Runner
from triage.projects import mlir_driver
from triage.projects.iree.tools import (
    COMPILE_FROM,
    COMPILE_MODE,
    COMPILE_TO,
    COMPILER,
    DUMP_PHASES,
    dispatch_in,
)
from triage.projects.toolchain import Toolchain
from triage.system import process

_DUMP_FOLDER = "phases"


def dumping_phases(toolchain: Toolchain, command: Command) -> Command:
    """`command` leaving a file for each phase that it completes, if this release can."""
    if not phases_of(toolchain, command) or not toolchain.known(COMPILER, DUMP_PHASES):
        return command
    quiet = toolchain.known(COMPILER, *mlir_driver.WITHOUT_WEIGHTS)
    return command.setting(f"{DUMP_PHASES}={_DUMP_FOLDER}", *quiet)


def first_undumped_phase(toolchain: Toolchain, command: Command, folder: Path) -> str | None:
    """The phase that failed, after a `dumping_phases` command has failed in `folder`."""
    if command.value(DUMP_PHASES) != _DUMP_FOLDER:
        return None
    phases = phases_of(toolchain, command)
    done = {path.suffixes[-2][1:] for path in (folder / _DUMP_FOLDER).glob("*.*.mlir")}
    completed = max((index + 1 for index, phase in enumerate(phases) if phase in done), default=0)
    return phases[min(completed, len(phases) - 1)]


def first_phase_to_fail(runner: Runner, program: Path, command: Command) -> str | None:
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


_CODE_GENERATION = (*PHASES_OF_ONE_DISPATCH, "hal", None)


def cause_of(runner: Runner, case: ToolCase, failure: Failure) -> RootCause | None:
    """The cause of a failed compile, from a few more runs and no reduction.

    None if no pass was running. `cause.with_culprit` makes a failure's signature go by it.
    """
    return trace(runner, case.program, case.command, failure).cause


def trace(runner: Runner, program: Path, command: Command, failure: Failure) -> Blame:
    """Finds where the failure is. `lines` are those that went into the dispatch, if it has one."""
    is_reported = kind_of(failure).is_reported_by_a_pass
    brief = () if is_reported else runner.toolchain.known(command.tool, WITHOUT_REGIONS)
    when = "--mlir-print-ir-after-failure" if is_reported else "--mlir-print-ir-before-all"
    dumping = dumping_phases(runner.toolchain, command)
    printing = dumping.setting(when, *(brief or [mlir_driver.LOCATIONS]))
    with process.scratch() as folder, closing(dumps_of(runner, program, printing, folder)) as dumps:
        # The passes around a failed one are reported as failed after it.
        dump, within = (next(dumps, None), None) if is_reported else _last_begun(dumps, failure)
        phase = first_undumped_phase(runner.toolchain, dumping, folder)
    phase = phase or first_phase_to_fail(runner, program, command)
    if dump is None:
        return Blame(phase, pass_name=failure.pass_name)
    only = _only_dispatch(dump) if phase in _CODE_GENERATION else None
    only = within if brief and phase in PHASES_OF_ONE_DISPATCH else only
    # After linking, only LLVM's own message tells the dispatches apart.
    dispatch = only or (dispatch_in(failure.excerpt) if kind_of(failure).is_fatal else None)
    source = _source_of(runner, program, command, only) if only and brief else dump
    if source and brief and only:
        dispatch = max(names_in(source), key=len)
    lines = dispatch_lines.lines_in(source, program) if source and only else ()
    cause = root_cause(runner, ToolCase(program, command), failure, dump)
    return Blame(phase, dispatch, dump.pass_name, cause, lines=lines)


def _last_begun(dumps: Iterator[Dump], failure: Failure) -> tuple[Dump | None, str | None]:
    """The pass, and the last dispatch that was named by then.

    A pass can die after running others, so the one that the stack names comes first.
    """
    on_the_stack = (failure.pass_name or "").removesuffix("Pass")
    last: tuple[Dump | None, str | None] = (None, None)
    named = last
    for dump in dumps:
        last = dump, _only_dispatch(dump) or last[1]
        if dump.pass_class.removesuffix("Pass") == on_the_stack:
            named = last
    # Printing takes time, so a limit may have come before the place where it is stuck.
    return named if named[0] or (kind_of(failure).is_runaway and on_the_stack) else last


def _only_dispatch(dump: Dump) -> str | None:
    if any('"util.func"' in line for line in dump.lines):  # The host's code: the whole program.
        return None
    names = names_in(dump)
    return max(names, key=len) if len(set(map(number_of, names))) == 1 else None


def _source_of(runner: Runner, program: Path, command: Command, dispatch: str) -> Dump | None:
    """The dispatch with its locations, from a run that ends before any code is generated."""
    early = command.setting(f"{COMPILE_TO}={PHASES_OF_ONE_DISPATCH[0]}")
    printing = dispatch_lines.printing_each_dispatch(runner.toolchain, early)
    with process.scratch() as folder, closing(dumps_of(runner, program, printing, folder)) as dumps:
        return dispatch_lines.dump_for(dumps, dispatch)
