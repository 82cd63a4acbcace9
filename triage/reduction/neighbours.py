"""Runs the near neighbours of a case: to say what its bug needs, and to keep it that bug."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from reducers.engine import Effort, Engine
from reducers.mlir.module import Module
from reducers.mlir.neighbours import Change, neighbours, portable_changes
from reducers.mlir.schedule import DETAILS
from reducers.model import Answer, P
from triage.core.case import ToolCase
from triage.projects.table import project_of, takes_a_target
from triage.reduction.commands import with_pipelines_opened
from triage.reduction.problem import Guard, Problem, Trial

_CALLS_FOR_EACH_MORE = 10
_RUNS_OF_A_QUICK_CASE = 24
_RUNS_FOR_AN_IDEA = 3
_LARGEST = 200


def _is_quick(problem: Problem[Any, Any]) -> bool:
    """Whether a run is one compile that ends by itself, and always in the same way."""
    is_compile = isinstance(problem.case, ToolCase) and not problem.case.call
    return is_compile and problem.tries == 1 and not problem.shortcuts.limits


def _unguarded(problem: Problem[P, Any]) -> Problem[P, Any]:
    """A neighbour need not be a part of the original, as the guards demand of a case."""
    return replace(problem, guards=()) if _is_quick(problem) else problem


@dataclass
class _Runs:
    """Answers from the search, and from as many more runs as are `left`."""

    problem: Problem[Any, Any]
    left: int

    def first_to_pass(self, changes: list[Change], program: Module) -> str | None:
        """The sentence of the first of these changes that makes the program pass."""
        for count, change in enumerate(changes):
            if not (near := change.apply(program)):
                continue
            answer = self.problem.answer_given(near) or _unguarded(self.problem).answer_given(near)
            if not answer and self.left >= self.problem.tries and count < _RUNS_FOR_AN_IDEA:
                self.left -= self.problem.tries
                answer = _unguarded(self.problem)(near, threading.Event())
            if answer is Answer.PASSES:
                return change.sentence
        return None


def needs_of(problem: Problem[Any, Any], best: Any, calls: int) -> tuple[str, ...]:
    """A sentence for each neighbour of `best` that passes. `calls` are those of the search."""
    if not isinstance(best, Module) or best.op_count > _LARGEST:
        return ()
    least = _RUNS_OF_A_QUICK_CASE if _is_quick(problem) else 0
    runs = _Runs(problem, max(least, calls // _CALLS_FOR_EACH_MORE))
    passing = (runs.first_to_pass(changes, best) for changes in neighbours(best))
    needs = tuple(dict.fromkeys([*filter(None, passing), *_needed_flags(problem, best)]))
    command = problem.case.command
    phases = project_of(command.tool).phases
    phase = phases and replace(command, flags=problem.shortcuts.flags).value(phases.stop_flag)
    if needs and phases and phase and not command.has(phases.stop_flag):
        return (*needs, f"What passes here was compiled through the phase {phase}.")
    return needs


def _needed_flags(problem: Problem[Any, Any], best: Module) -> Iterator[str]:
    """From the runs that dropped flags. That a pass fails only if it is run goes without saying."""
    command = problem.case.command
    for flag in command.flags if isinstance(problem.case, ToolCase) else ():
        is_option = takes_a_target(command) or ("=" in flag and "pipeline" not in flag)
        fewer = replace(command, flags=tuple(each for each in command.flags if each != flag))
        without = replace(problem, case=replace(problem.case, command=fewer))
        if is_option and without.answer_given(best) is Answer.PASSES:
            yield f"It passes without {flag if '/' not in flag else flag.partition('=')[0]}."


def minimize(
    problem: Problem[P, Any], effort: Effort, observe: Callable[[str, P], None]
) -> tuple[Problem[P, Any], P]:
    """The smallest program, and the problem with any guard that it took to keep the bug.

    Shrinking a shape can make an op fail with the same message for a new reason. That shows when a
    change that cured the program before its shapes shrank no longer cures the result.
    """
    problem = with_pipelines_opened(problem, effort)
    whole, gains, details = problem.start, [problem.start], {each.name for each in DETAILS}

    def watch(pass_name: str, best: P) -> None:
        nonlocal whole
        if best is not gains[-1]:
            whole = best if whole is gains[-1] and pass_name not in details else whole
            gains[-1] = best
        observe(pass_name, best)

    best = Engine(problem.start, problem, effort, problem.key, watch).run(problem.schedule)
    is_small = isinstance(whole, Module) and whole.op_count <= _LARGEST
    if best is whole or not is_small or not _is_quick(problem) or effort.cut_short:
        return problem, best
    for change in portable_changes(whole) if isinstance(whole, Module) else ():
        if not _is_cured(change, problem, best) and _is_cured(change, problem, whole):
            problem = replace(problem, guards=(*problem.guards, _cured_by(change, problem)))
            smaller = Engine(whole, problem, effort, problem.key, observe).run(problem.schedule)
            return problem, smaller
    return problem, best


def _is_cured(change: Change, problem: Problem[Any, Any], program: Any) -> bool:
    near = change.apply(program)
    if near is None or near.digest == program.digest:
        return False
    known = problem.answer_given(near) or _unguarded(problem).answer_given(near)
    return (known or _unguarded(problem)(near, threading.Event())) is Answer.PASSES


def _cured_by(change: Change, problem: Problem[Any, Any]) -> Guard[Any, Any]:
    def accepts(trial: Trial[Any, Any], _outcome: object) -> bool:
        return _is_cured(change, problem, trial.candidate)

    return Guard(change.sentence, accepts=accepts)
