"""The phase, pass and dispatch of a failure, from one more run that prints as it goes.

MLIR's local reproducer names the pass too, but on some releases it crashes by itself.
"""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from triage import process
from triage.failure.model import Failure
from triage.kinds.table import kind_of
from triage.model.blame import Blame
from triage.model.command import Command
from triage.pinpoint import dispatch_lines, phases
from triage.pinpoint.dispatch_lines import PHASES_OF_ONE_DISPATCH, names_in, number_of
from triage.pinpoint.dumps import WITHOUT_REGIONS, Dump, dumps_of
from triage.projects.iree.tools import COMPILE_TO, dispatch_in
from triage.runner import Runner
from triage.toolchain import forms

_CODE_GENERATION = (*PHASES_OF_ONE_DISPATCH, "hal", None)


def trace(runner: Runner, program: Path, command: Command, failure: Failure) -> Blame:
    """Finds where the failure is. `lines` are those that went into the dispatch, if it has one."""
    is_reported = kind_of(failure).is_reported_by_a_pass
    brief = () if is_reported else runner.toolchain.known(command.tool, WITHOUT_REGIONS)
    when = "--mlir-print-ir-after-failure" if is_reported else "--mlir-print-ir-before-all"
    dumping = phases.dumping(runner.toolchain, command)
    printing = dumping.setting(when, *(brief or [forms.LOCATIONS]))
    with process.scratch() as folder, closing(dumps_of(runner, program, printing, folder)) as dumps:
        # The passes around a failed one are reported as failed after it.
        dump, within = (next(dumps, None), None) if is_reported else _last_begun(dumps, failure)
        phase = phases.first_undumped(runner.toolchain, dumping, folder)
    phase = phase or phases.first_to_fail(runner, program, command)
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
    return Blame(phase, dispatch, dump.pass_name, lines=lines)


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
