"""Turns what a script gave to IREE into ordinary cases, with no Python left in them."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from triage import process
from triage.model.call import Approximate, Call, Datum
from triage.model.case import ToolCase
from triage.projects import arguments
from triage.projects.flag_roles import anchored
from triage.projects.iree import find, layout
from triage.projects.iree.calls import DEVICE, IGNORED, MODULE_FLAGS, call_of
from triage.projects.iree.tools import ADDED_BY_THE_PYTHON_API, COMPILER, RUNTIME
from triage.runner import Runner
from triage.runtime.entry import Entry, find_entry
from triage.runtime.values import Array, ValueType, spelled
from triage.scripts.observing import Event, array
from triage.toolchain.model import Toolchain


def is_call(step: Event) -> bool:
    return step.kind == "call" or arguments.tool_name(step.argv[0]) == RUNTIME


def toolchain_of(step: Event) -> Toolchain:
    """The one that the script itself used for a compile step."""
    if step.kind == "tool" and step.home:
        return find.for_typed(step.home)
    sites = Path(step.home or "").parents
    return next(filter(None, map(layout.in_site, sites)), None) or find.installed()


def compiled(step: Event) -> ToolCase | None:
    """The case of a compile step. None for one without IR, such as asking for the targets."""
    invocation = _parsed(step)
    program = step.program or next(filter(None, map(step.files.get, invocation.inputs)), None)
    if not program:
        return None
    flags = (
        f
        for f in invocation.command.flags
        if f not in ADDED_BY_THE_PYTHON_API and "/iree-lld" not in f
    )
    command = anchored(replace(invocation.command, flags=tuple(flags)), Path(step.cwd))
    return ToolCase(Path(program), command, origin="the IR that the script compiles")


def _parsed(step: Event) -> arguments.Invocation:
    def read_flag_file(name: str) -> str:
        with contextlib.suppress(OSError):
            return Path(step.cwd, name).read_text(errors="replace")
        return ""

    return arguments.parse(step.argv, read_flag_file, step.files.__contains__)


@dataclass(frozen=True)
class Captured:
    """A compile step with a call that may have been to its module. `results` are the script's."""

    compiled: ToolCase
    call: Call
    entry: Entry | None = None
    results: tuple[Array, ...] = ()

    @property
    def case(self) -> ToolCase:
        return replace(self.compiled, call=self.call)

    def gave(self, outputs: Sequence[Array]) -> bool:
        """Whether a replay has the script's results, and so is of the module that it called."""
        pairs = zip(self.results, outputs, strict=False)
        return all(_is_same(ours, theirs) for ours, theirs in pairs)

    def is_first_in(self, mismatch: Event) -> bool:
        """When two results are compared, the one that is under test is by custom the first."""
        return any(_is_same(result, array(mismatch.inputs[0])) for result in self.results)

    def expecting(self, mismatch: Event) -> Call | None:
        """The call with the expected value, if it was a result of this call that was compared."""
        one, other = map(array, mismatch.inputs)
        for seen, wanted in ((one, other), (other, one)):
            for position, result in enumerate(self.results):
                if _is_same(result, seen) and wanted.size in (1, result.size):
                    return self._with_expected(position, np.resize(wanted, result.shape))
        return None

    def _with_expected(self, position: int, value: Array) -> Call | None:
        if not (self.entry and (type_ := self.entry.results[position])):
            return None
        expected: list[Datum] = [IGNORED] * len(self.results)
        expected[position] = type_.holding(value)
        call = replace(self.call, expect=Approximate(tuple(expected)))
        return spelled(call, process.lasting_scratch())


def _is_same(one: Array, other: Array) -> bool:
    if one.size != other.size or other.dtype.kind in "SU":
        return False
    with np.errstate(all="ignore"):
        values = [each.astype(np.complex128).ravel() for each in (one, other)]
    return np.array_equal(values[0], values[1], equal_nan=True)


def calls(runner: Runner, call: Event, cases: Sequence[ToolCase]) -> Iterator[Captured]:
    """`call` after each of the compile steps that has its function."""
    for case in (each for each in cases if each.command.tool == COMPILER):
        if call.kind == "tool":
            run = _parsed(call).command.without(*MODULE_FLAGS)
            yield Captured(case, call_of(anchored(run, Path(call.cwd))))
            continue
        module = runner.outline(case)
        entry = module and find_entry(module, call.function)
        types = [each for each in entry.arguments if each] if entry else []
        if entry and len(types) == len(entry.arguments) == len(call.inputs):
            inputs = tuple(map(ValueType.holding, types, map(array, call.inputs)))
            device = (f"{DEVICE}={call.driver}",) if call.driver else ()
            made = spelled(Call(call.function, inputs, flags=device), process.lasting_scratch())
            yield Captured(case, made, entry, tuple(map(array, call.results)))
