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
from triage.failure.model import RUNAWAYS, Failure
from triage.folder.record import REDUCED
from triage.model.case import Case
from triage.pinpoint import phases
from triage.pinpoint.lines import pointed_at
from triage.reduction.printing import generic_form
from triage.runner import SINGLE_THREADED, Runner
from triage.toolchain import forms

# Two compiles at once need twice the memory.
_LARGEST_FOR_A_HEAD_START = 64 << 20


@dataclass(frozen=True)
class Form:
    """A way to print the program, with the flags that make it cheaper to compile."""

    program: Module
    shortcuts: tuple[str, ...]


@dataclass(frozen=True)
class Rehearsal:
    """`lines` are those of the printed program that the failure points at."""

    failure: Failure | None
    phase: str | None = None
    lines: frozenset[int] = frozenset()


HeadStart = Callable[[Runner, Case], Rehearsal | None]
"""Waits, within the runner's limit, for a rehearsal of the case's first form that was begun."""


def no_head_start(_runner: Runner, _case: Case) -> None:
    return None


def forms_of(runner: Runner, case: Case, module: Module | None) -> list[Form]:
    """The cheapest first."""
    single = forms.known(runner.toolchain, case.compile.tool, SINGLE_THREADED)
    programs = (module, replace(module, prints_locations=True)) if module else ()
    return [Form(program, flags) for program in programs for flags in dict.fromkeys((single, ()))]


def rehearse(runner: Runner, case: Case, form: Form) -> Rehearsal:
    command = phases.dumping(runner.toolchain, case.compile.setting(*form.shortcuts))
    with process.scratch() as folder:
        form.program.write(path := folder / REDUCED)
        if not (failure := runner.compile(path, command, folder).failure):
            return Rehearsal(None)
        phase = phases.first_undumped(runner.toolchain, command, folder)
        return Rehearsal(failure, phase, frozenset(pointed_at(failure, path)))


@contextmanager
def head_start(runner: Runner, case: Case) -> Iterator[HeadStart]:
    """Rehearses on a spare core, while the caller sees whether the original fails at all."""
    # The original must not reach a limit because it had company.
    has_limits = runner.limits.seconds or runner.limits.memory
    if has_limits or case.run or case.program.stat().st_size > _LARGEST_FOR_A_HEAD_START:
        yield no_head_start
        return
    cancel = threading.Event()
    limits = replace(runner.limits, memory=process.default_memory() // 4)
    with ThreadPoolExecutor(1) as pool:
        begun = pool.submit(
            _rehearse_first_form, replace(runner, limits=limits, cancel=cancel), case
        )

        def result(waiting: Runner, wanted: Case) -> Rehearsal | None:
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


def _rehearse_first_form(runner: Runner, case: Case) -> Rehearsal | None:
    for form in forms_of(runner, case, generic_form(runner, case))[:1]:
        seen = rehearse(runner, case, form)
        if not (seen.failure and seen.failure.kind in RUNAWAYS):  # Our own limit tells nothing.
            return seen
    return None
