"""One run of the whole program as candidates will be run.

It shows that the failure repeats, that it survives printing, and in which phase it is.
"""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace

from reducers.mlir.module import Module
from triage import process
from triage.failure.model import Failure
from triage.kinds.table import kind_of
from triage.model.case import ToolCase
from triage.pinpoint import phases
from triage.pinpoint.lines import pointed_at
from triage.reduction.forms.ir import generic_form
from triage.runner import Runner
from triage.toolchain import forms

# Two compiles at once need twice the memory.
_LARGEST_FOR_A_HEAD_START = 64 << 20


@dataclass(frozen=True)
class Printing:
    """A way to print the program, with the flags that make it cheaper to compile."""

    program: Module
    flags: tuple[str, ...]


@dataclass(frozen=True)
class BaselineRun:
    """What that run showed. `lines` are those of the printed program that the failure names."""

    failure: Failure | None
    phase: str | None = None
    lines: frozenset[int] = frozenset()


HeadStart = Callable[[Runner, ToolCase], BaselineRun | None]
"""Waits, within the runner's limit, for the baseline run of this case, if one was begun."""


def no_head_start(_runner: Runner, _case: ToolCase) -> None:
    return None


def printings_of(runner: Runner, case: ToolCase, module: Module | None) -> list[Printing]:
    """The ways to print and run the program, the cheapest first."""
    single = runner.toolchain.known(case.command.tool, forms.SINGLE_THREADED)
    programs = (module, replace(module, prints_locations=True)) if module else ()
    return [
        Printing(program, flags) for program in programs for flags in dict.fromkeys((single, ()))
    ]


def baseline_run(runner: Runner, case: ToolCase, printing: Printing) -> BaselineRun:
    """Compiles the whole program, printed this way."""
    command = phases.dumping(runner.toolchain, case.command.setting(*printing.flags))
    with process.scratch() as folder:
        printing.program.write(path := folder / case.stored_name)
        if not (failure := runner.compile(path, command, folder).failure):
            return BaselineRun(None)
        phase = phases.first_undumped(runner.toolchain, command, folder)
        return BaselineRun(failure, phase, frozenset(pointed_at(failure, path)))


@contextmanager
def head_start(runner: Runner, case: ToolCase) -> Iterator[HeadStart]:
    """Makes the baseline run on a spare core while the caller runs the original."""
    # The original must not reach a limit because it had company.
    has_limits = runner.limits.seconds or runner.limits.memory
    if has_limits or case.call or case.program.stat().st_size > _LARGEST_FOR_A_HEAD_START:
        yield no_head_start
        return
    cancel = threading.Event()
    limits = replace(runner.limits, memory=process.default_memory() // 4)
    with ThreadPoolExecutor(1) as pool:
        begun = pool.submit(
            _first_baseline_run, replace(runner, limits=limits, cancel=cancel), case
        )

        def result(waiting: Runner, wanted: ToolCase) -> BaselineRun | None:
            try:
                is_it = (waiting.toolchain, wanted) == (runner.toolchain, case)
                return begun.result(waiting.limits.seconds) if is_it else None
            except TimeoutError:
                return None
            finally:
                cancel.set()

        try:
            yield result
        finally:
            cancel.set()


def _first_baseline_run(runner: Runner, case: ToolCase) -> BaselineRun | None:
    for printing in printings_of(runner, case, generic_form(runner, case))[:1]:
        seen = baseline_run(runner, case, printing)
        if not (seen.failure and kind_of(seen.failure).is_runaway):  # Our own limit tells nothing.
            return seen
    return None
