"""The first run of a program, and the ops that its failure points the first candidates to.

It shows that the failure repeats, that it survives printing, and where it is.
"""

import threading
from collections.abc import Collection, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from reducers.mlir.ir import Module, Op
from reducers.mlir.passes.window import aimed_at
from reducers.mlir.schedule import schedule
from reducers.model import Pass, Schedule
from triage.core.case import ToolCase
from triage.core.kinds.table import kind_of
from triage.core.outcome import Failure
from triage.execution.pinpoint import trace
from triage.execution.pinpoint.dumps import split_dumps
from triage.execution.pinpoint.lines import (
    PHASES_OF_ONE_DISPATCH,
    dump_for,
    innermost_lines_in,
    pointed_at,
    printing_each_dispatch,
)
from triage.execution.pinpoint.model_ops import ops_at
from triage.execution.runner import Runner
from triage.execution.steps import invalidity
from triage.projects import mlir_driver
from triage.projects.table import project_of
from triage.reduction.forms import generic_form
from triage.reduction.problem import Problem
from triage.system import process

# Two compiles at once need twice the memory.
_LARGEST_FOR_A_HEAD_START = 64 << 20
Suspects = tuple[frozenset[int], ...]
"""Sets of ops that a failure points at, the likeliest first. Ops go by the ids of their results."""
_LAST_SECONDS = 2


@dataclass(frozen=True)
class Printing:
    """A way to print the program, with the flags that make it cheaper to compile."""

    program: Module
    flags: tuple[str, ...]


@dataclass(frozen=True)
class BaselineRun:
    """What that run showed."""

    failure: Failure | None
    phase: str | None = None
    suspects: Suspects = ()


@dataclass(frozen=True)
class HeadStart:
    """The printing and the baseline run of a case, begun while its original was running."""

    key: tuple[object, ToolCase] | None = None
    module: Future[Module | None] = field(default_factory=Future)
    run: Future[BaselineRun | None] = field(default_factory=Future)
    cancel: threading.Event = field(default_factory=threading.Event)

    def generic_form(self, runner: Runner, case: ToolCase) -> Module | None:
        """The program as a tree. It is printed now, unless that was begun."""
        return self.module.result() if self.key else generic_form(runner, case)

    def baseline_run(self, runner: Runner) -> BaselineRun | None:
        """Waits, within the runner's limit, for the baseline run, if one was begun."""
        try:
            is_wanted = self.key and not self.cancel.is_set()
            return self.run.result(runner.limits.seconds) if is_wanted else None
        except TimeoutError:
            return None
        finally:
            self.cancel.set()


_HEAD_START: ContextVar[HeadStart | None] = ContextVar("head start", default=None)


def begun_for(runner: Runner, case: ToolCase) -> HeadStart:
    """What `head_start` has begun for this case on this toolchain, which may be nothing."""
    begun = _HEAD_START.get()
    if begun and begun.key != (runner.toolchain, case):
        begun.cancel.set()
    return begun if begun and begun.key == (runner.toolchain, case) else HeadStart()


def printings_of(runner: Runner, case: ToolCase, module: Module | None) -> list[Printing]:
    """The ways to print and run the program, the cheapest first."""
    single = runner.toolchain.known(case.command.tool, mlir_driver.SINGLE_THREADED)
    programs = (module, replace(module, prints_locations=True)) if module else ()
    return [
        Printing(program, flags) for program in programs for flags in dict.fromkeys((single, ()))
    ]


def baseline_run(
    runner: Runner, case: ToolCase, printing: Printing, *, is_slice: bool = False
) -> BaselineRun:
    """Compiles the program, printed this way. The failure of a slice counts only if it verifies."""
    command = trace.dumping_phases(runner.toolchain, case.command.setting(*printing.flags))
    # With threads, the last dispatch that was printed need not be the one that failed.
    if mlir_driver.SINGLE_THREADED in printing.flags and not is_slice:
        command = printing_each_dispatch(runner.toolchain, command)
    with process.scratch() as folder:
        printing.program.write(path := folder / case.stored_name)
        outcome = runner.compile(path, command, folder)
        failure = outcome.failure
        if not failure or (is_slice and invalidity(runner, replace(case, program=path), failure)):
            return BaselineRun(None)
        phase = trace.first_undumped_phase(runner.toolchain, command, folder)
    lines, runtime = pointed_at(failure, path), project_of(command.tool).runtime
    named = runtime.dispatch_in(failure.excerpt) if runtime else None
    groups = (lines[:1], lines, _lines_of_its_dispatch(named, phase, outcome.log, path))
    suspects = (printing.program.ops_at(set(each)) for each in groups)
    return BaselineRun(failure, phase, as_suspects(*suspects))


def as_suspects(*groups: Collection[Op]) -> Suspects:
    """The groups of ops by their results' ids, without those that are empty or repeated."""
    ids = (frozenset(value.id for op in ops for value in op.results) for ops in groups)
    return tuple(dict.fromkeys(filter(None, ids)))


def _lines_of_its_dispatch(
    named: str | None, phase: str | None, log: str, program: Path
) -> tuple[int, ...]:
    if not named and phase not in PHASES_OF_ONE_DISPATCH:
        return ()
    dump = dump_for(split_dumps(log.splitlines()), named)
    return innermost_lines_in(dump, program) if dump else ()


@contextmanager
def head_start(runner: Runner, case: ToolCase) -> Iterator[None]:
    """Makes the baseline run on a spare core while the caller runs the original."""
    # The original must not reach a limit because it had company.
    has_limits = runner.limits.seconds or runner.limits.memory or runner.limits.cpu_seconds
    if has_limits or case.call or case.program.stat().st_size > _LARGEST_FOR_A_HEAD_START:
        yield
        return
    limits = replace(runner.limits, memory=process.default_memory() // 4)
    with process.Pool(1) as pool:
        spare = replace(runner, limits=limits, cancel=pool.cancel)
        module = pool.submit(generic_form, spare, case)
        run = pool.submit(lambda: _first_baseline_run(spare, case, module.result()))
        token = _HEAD_START.set(HeadStart((runner.toolchain, case), module, run, pool.cancel))
        try:
            yield
        finally:
            _HEAD_START.reset(token)


def _first_baseline_run(
    runner: Runner, case: ToolCase, module: Module | None
) -> BaselineRun | None:
    for printing in printings_of(runner, case, module)[:1]:
        seen = baseline_run(runner, case, printing)
        if not (seen.failure and kind_of(seen.failure).is_runaway):  # Our own limit tells nothing.
            return seen
    return None


def suspects_of(failure: Failure, module: Module) -> Suspects:
    """The op at the original's own location, and then with it the calls that led there."""
    places = failure.locations
    return as_suspects(ops_at(module, places[:1]), ops_at(module, places))


def aimed_schedule(suspects: Suspects) -> Schedule[Module]:
    """All passes in their order, after the slices around each set of suspects."""
    plain = schedule(lambda _module, _op: False)
    return replace(plain, opening=(*map(_aim, suspects), *plain.opening))


def slices(module: Module, suspects: Suspects) -> Iterator[Module]:
    """The first candidates of `aimed_schedule`, as the engine will make them."""
    for aim in map(_aim, suspects):
        made = (aim.apply(module, [site]) for site in aim.sites(module))
        yield from (each for each in made if each and each.size < module.size)


def aimed_by_its_command(problem: Problem[Any, Any]) -> Problem[Any, Any]:
    """A problem with the user's own test, aimed where the case's command fails, if it does."""
    case, runner = problem.case, problem.runner
    if not (
        isinstance(case, ToolCase) and case.command.flags and isinstance(problem.start, Module)
    ):
        return problem
    if (begun := begun_for(runner, case)).key:
        # It has had the time of two tests, so a longer one is a hang.
        seen = begun.baseline_run(runner.within(_LAST_SECONDS))
    else:
        # The limit for candidates is five times what the test takes. This is worth only one.
        runner = runner.within(runner.limits.seconds and runner.limits.seconds / 5)
        seen = baseline_run(runner, case, printings_of(runner, case, problem.start)[0])
    return replace(problem, schedule=aimed_schedule(seen.suspects)) if seen else problem


def _aim(ids: frozenset[int]) -> Pass[Module, Any]:
    return aimed_at(lambda _module, op: any(value.id in ids for value in op.results))
