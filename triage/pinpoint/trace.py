"""The phase, pass and dispatch of a failure, from one more run that prints as it goes.

MLIR's local reproducer names the pass too, but on some releases it crashes by itself.
"""

import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from triage import process
from triage.failure.model import Failure
from triage.kinds.table import kind_of
from triage.model.blame import Blame
from triage.model.command import Command
from triage.pinpoint import phases
from triage.pinpoint.dumps import Dump, dumps_of
from triage.projects.iree.tools import dispatch_in
from triage.runner import Runner
from triage.toolchain import forms

_CODE_GENERATION = ("executable-configurations", "executable-targets", "hal", None)
_PLACE = re.compile(r'"([^"]*)":(\d+):\d+')
# These carry the location of the whole function, or of wherever a constant was first used.
_SCAFFOLDING = re.compile(
    r'"(?:hal|flow|stream|util|func|builtin|iree_\w+)\.|(?i:constant)"|^\s*[}^]'
)


def trace(runner: Runner, program: Path, command: Command, failure: Failure) -> Blame:
    """Finds where the failure is. `lines` are those that went into the dispatch, if it has one."""
    is_reported = kind_of(failure).is_reported_by_a_pass
    when = "--mlir-print-ir-after-failure" if is_reported else "--mlir-print-ir-before-all"
    dumping = phases.dumping(runner.toolchain, command)
    printing = dumping.setting(when, forms.LOCATIONS)
    with process.scratch() as folder, closing(dumps_of(runner, program, printing, folder)) as dumps:
        # The passes around a failed one are reported as failed after it.
        dump = next(dumps, None) if is_reported else _last_begun(dumps, failure)
        phase = phases.first_undumped(runner.toolchain, dumping, folder)
    phase = phase or phases.first_to_fail(runner, program, command)
    if dump is None:
        return Blame(phase, pass_name=failure.pass_name)
    only = _only_dispatch(dump) if phase in _CODE_GENERATION else None
    # After linking, only LLVM's own message tells the dispatches apart.
    dispatch = only or (dispatch_in(failure.excerpt) if kind_of(failure).is_fatal else None)
    return Blame(phase, dispatch, dump.pass_name, lines=_lines(dump, program) if only else ())


def _last_begun(dumps: Iterator[Dump], failure: Failure) -> Dump | None:
    """A pass can die after running others, so the one that the stack names comes first."""
    on_the_stack, last, named = (failure.pass_name or "").removesuffix("Pass"), None, None
    for last in dumps:
        if last.pass_class.removesuffix("Pass") == on_the_stack:
            named = last
    # Printing takes time, so a limit may have come before the place where it is stuck.
    return named if kind_of(failure).is_runaway and on_the_stack else named or last


def _only_dispatch(dump: Dump) -> str | None:
    if any('"util.func"' in line for line in dump.lines):  # The host's code: the whole program.
        return None
    names = {name for line in dump.lines if "sym_name" in line and (name := dispatch_in(line))}
    numbers = {re.sub(r"(?<=_dispatch_)(\d+).*", r"\1", name) for name in names}
    return max(names, key=len) if len(numbers) == 1 else None


def _lines(dump: Dump, program: Path) -> tuple[int, ...]:
    working = (line for line in dump.lines if not _SCAFFOLDING.search(line))
    places = (place for line in working for place in _PLACE.findall(line))
    return tuple(sorted({int(line) for file, line in places if Path(file).name == program.name}))
