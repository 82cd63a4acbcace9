"""Aims the first candidates at the ops that a failure points to."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from reducers.mlir.module import Module
from reducers.mlir.passes.suspects import aimed_at
from reducers.mlir.schedule import schedule
from reducers.model import Pass, Schedule
from triage.core.case import ToolCase
from triage.core.failure.model import Failure
from triage.execution.pinpoint.model_ops import ops_at
from triage.reduction.baseline_run import (
    Suspects,
    as_suspects,
    baseline_run,
    begun_for,
    printings_of,
)
from triage.reduction.problem import Problem

_LAST_SECONDS = 2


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
