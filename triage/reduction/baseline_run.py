"""The first run of a program, and the ops that its failure points the first candidates to.

It shows that the failure repeats, that it survives printing, and where it is.
"""

import itertools
import threading
from collections.abc import Collection, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

from reducers.mlir.ir import Module, Op
from reducers.mlir.passes.window import aimed_at
from reducers.mlir.schedule import schedule
from reducers.model import Pass, Schedule
from triage.core.case import ToolCase
from triage.core.kinds.table import kind_of
from triage.core.outcome import Failure
from triage.execution.pinpoint import dumps, lines, trace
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
Printing = tuple[Module, tuple[str, ...]]
"""The program as it is to be printed, and the flags that make it cheaper to compile."""


@dataclass(frozen=True)
class BaselineRun:
    """What that run showed."""

    failure: Failure | None
    phase: str | None = None
    suspects: Suspects = ()


def printings_of(runner: Runner, case: ToolCase, module: Module | None) -> list[Printing]:
    """The ways to print and run the program, the cheapest first."""
    single = runner.toolchain.known(case.command.tool, mlir_driver.SINGLE_THREADED)
    programs = (module, replace(module, prints_locations=True)) if module else ()
    return list(itertools.product(programs, dict.fromkeys((single, ()))))


def run_printing(
    runner: Runner, case: ToolCase, printing: Printing, *, is_slice: bool = False
) -> BaselineRun:
    """Compiles the program, printed this way. The failure of a slice counts only if it verifies."""
    program, flags = printing
    command = trace.dumping_phases(runner.toolchain, case.command.setting(*flags))
    # With threads, the last dispatch that was printed need not be the one that failed.
    if mlir_driver.SINGLE_THREADED in flags and not is_slice:
        command = lines.printing_each_dispatch(runner.toolchain, command)
    with process.scratch() as folder:
        program.write(path := folder / case.stored_name)
        outcome = runner.compile(path, command, folder)
        failure = outcome.failure
        if not failure or (is_slice and invalidity(runner, replace(case, program=path), failure)):
            return BaselineRun(None)
        phase = trace.first_undumped_phase(runner.toolchain, command, folder)
    pointed, runtime = lines.pointed_at(failure, path), project_of(command.tool).runtime
    groups: list[Collection[int]] = [pointed[:1], pointed]
    dispatch = runtime.dispatch_in(failure.excerpt) if runtime else None
    if dispatch or phase in lines.PHASES_OF_ONE_DISPATCH:
        dump = lines.dump_for(dumps.split_dumps(outcome.log.splitlines()), dispatch)
        groups += [lines.innermost_lines_in(dump, path)] if dump else []
    return BaselineRun(failure, phase, _as_suspects(*(program.ops_at(set(g)) for g in groups)))


def _as_suspects(*groups: Collection[Op]) -> Suspects:
    """The groups of ops by their results' ids, without those that are empty or repeated."""
    ids = (frozenset(value.id for op in ops for value in op.results) for ops in groups)
    return tuple(dict.fromkeys(filter(None, ids)))


@dataclass(frozen=True)
class _HeadStart:
    """The printing and the baseline run of a case, begun while its original was running."""

    key: tuple[object, ToolCase]
    module: Future[Module | None]
    run: Future[BaselineRun | None]
    cancel: threading.Event


_HEAD_START: ContextVar[_HeadStart | None] = ContextVar("head start", default=None)


@contextmanager
def head_start(runner: Runner, case: ToolCase) -> Iterator[None]:
    """Begins `tree_of` and `baseline_run` on a spare core while the caller runs the original."""

    def first_run() -> BaselineRun | None:
        printings = printings_of(spare, case, module.result())
        seen = run_printing(spare, case, printings[0]) if printings else None
        # It has a lower memory limit than the original, so reaching that tells nothing.
        return None if seen and seen.failure and kind_of(seen.failure).is_runaway else seen

    # A second compile slows the original down, which could make it reach a limit.
    has_limits = runner.limits.seconds or runner.limits.memory or runner.limits.cpu_seconds
    if has_limits or case.call or case.program.stat().st_size > _LARGEST_FOR_A_HEAD_START:
        yield
        return
    limits = replace(runner.limits, memory=process.default_memory() // 4)
    with process.Pool(1) as pool:
        spare = replace(runner, limits=limits, cancel=pool.cancel)
        module = pool.submit(generic_form, spare, case)
        run = pool.submit(first_run)
        _HEAD_START.set(_HeadStart((runner.toolchain, case), module, run, pool.cancel))
        try:
            yield
        finally:
            end_head_start()


def end_head_start() -> None:
    """Stops the head start's run, if that is still going."""
    if begun := _HEAD_START.get():
        begun.cancel.set()
    _HEAD_START.set(None)


def _head_start_for(runner: Runner, case: ToolCase) -> _HeadStart | None:
    if (begun := _HEAD_START.get()) and begun.key != (runner.toolchain, case):
        end_head_start()
    return _HEAD_START.get()


def tree_of(runner: Runner, case: ToolCase) -> Module | None:
    """The program as a tree, from the head start if there is one."""
    begun = _head_start_for(runner, case)
    return begun.module.result() if begun else generic_form(runner, case)


def baseline_run(runner: Runner, case: ToolCase, printing: Printing) -> BaselineRun:
    """Runs the whole program. The first such run is the head start's, if there is one."""
    begun = _head_start_for(runner, case)
    try:
        seen = begun and begun.run.result(runner.limits.seconds)
    except TimeoutError:
        seen = BaselineRun(None)
    end_head_start()
    return seen or run_printing(runner, case, printing)


def suspects_of(failure: Failure, module: Module) -> Suspects:
    """The op at the original's own location, and then with it the calls that led there."""
    places = failure.locations
    return _as_suspects(ops_at(module, places[:1]), ops_at(module, places))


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
    case, start = problem.case, problem.start
    if not (isinstance(case, ToolCase) and case.command.flags and isinstance(start, Module)):
        return problem
    # The limit for candidates is five times what the test takes, and this run is worth only one.
    runner = problem.runner.within((problem.runner.limits.seconds or 0) / 5 or None)
    seen = baseline_run(runner, case, printings_of(runner, case, start)[0])
    return replace(problem, schedule=aimed_schedule(seen.suspects))


def _aim(ids: frozenset[int]) -> Pass[Module, Any]:
    return aimed_at(lambda _module, op: any(value.id in ids for value in op.results))
