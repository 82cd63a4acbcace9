"""Gives a slow case a fixed limit, so that a plain shell can show its failure."""

import math
from dataclasses import replace

from triage import process
from triage.execution.timing import TimingRunner, lenient, times_of, untimed
from triage.failure.model import Stage
from triage.folder.record import Record
from triage.kinds.table import kind_of
from triage.model.call import Call
from triage.model.case import ToolCase
from triage.model.command import Command
from triage.process import Limits
from triage.projects.iree.tools import BENCHMARKER
from triage.runner import Runner
from triage.runtime.compiled import Compiled

_SECONDS_OF_CALLS = 5


def with_its_allowance(record: Record, runner: Runner) -> Record:
    """The record with the limit that its case exceeds, and a note on where that comes from."""
    runner, case, failure = lenient(runner), record.case, record.failure
    if not (isinstance(runner, TimingRunner) and isinstance(case, ToolCase) and failure):
        return record
    if failure.stage is Stage.RUN:
        is_slow = case.call and kind_of(failure).is_measured
        return (
            _with_repeated_calls(record, runner, case, case.call)
            if is_slow and case.call
            else record
        )
    if not (allowance := runner.allowance(case.program, case.command)):
        return record
    whole = Limits(runner.limits.seconds, allowance.memory, cpu_seconds=int(allowance.cpu_seconds))
    notes = record.notes
    if used := runner.usage_on_the_reference(case.program, case.command):
        figures = f"{max(used.cpu_seconds, 0.1):.1f} s of CPU time and {used.memory >> 20} MB"
        notes += (f"With {runner.against}, it compiles in about {figures}.",)
    return replace(record, limits=kind_of(failure).exceeded_limits(whole), notes=notes)


def _with_repeated_calls(
    record: Record, runner: TimingRunner, case: ToolCase, call: Call
) -> Record:
    """So many calls that this build is as far over the limit as the reference is under it."""
    with process.scratch() as folder:
        untimed(runner).compile(case.program, case.command, folder)
        module = Compiled(runner, case.program, case.command, folder, runner.outline(case))
        if not (times := times_of(runner, module, call)):
            return record
    count = math.ceil(_SECONDS_OF_CALLS / math.sqrt(times[0] * times[1]))
    flags = Command(BENCHMARKER, call.flags).setting(f"--benchmark_min_time={count}x").flags
    call = replace(
        call, expect=None, flags=flags, launcher=replace(call.launcher, tool=BENCHMARKER)
    )
    note = (
        f"A call takes {times[0] * 1e3:.3g} ms, and {times[1] * 1e3:.3g} ms with {runner.against}."
    )
    limits = Limits(cpu_seconds=_SECONDS_OF_CALLS)
    return replace(
        record, case=replace(case, call=call), limits=limits, notes=(*record.notes, note)
    )
