"""Runs the near neighbours of a case: to say what its bug needs, and to keep it that bug."""

import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from reducers.engine import Effort, Engine
from reducers.mlir.ir import Module
from reducers.mlir.neighbours import Neighbour, neighbours, portable_changes
from reducers.mlir.schedule import DETAILS
from reducers.model import Answer, P
from triage.core.case import ToolCase, flag_name
from triage.execution.frameworks.table import ONNX
from triage.execution.frameworks.worker import NotInstalledError, RefusedError, Worker
from triage.execution.pinpoint.dumps import Compilation
from triage.execution.runner import Runner
from triage.execution.timing import TimingRunner
from triage.projects.mlir_driver import SINGLE_THREADED
from triage.projects.table import takes_a_target
from triage.reduction.commands import with_pipelines_opened
from triage.reduction.problem import Guard, Problem, Trial

_CALLS_FOR_EACH_MORE = 10
_IDEAS_FOR_A_QUICK_CASE = 10
_RUNS_FOR_AN_IDEA = 3
_LARGEST = 200
_FAILS_LATER = " A later phase then fails in another way."
_WORKAROUNDS = {
    r"It fails only when (.*) is not constant\.": r"Make \1 a constant.",
    r"It fails only with a dynamic size.*place\.": "Give the program static sizes.",
    r"It fails for (\S+), and passes for (\S+)\.": r"Use \2 in place of \1.",
    r"It fails in opset \d+, and passes in (opset \d+)\.": r"Export the model in \1.",
    r"It passes without (--\S+)\.": r"Leave out \1.",
}
_Idea = tuple[Problem[Any, Any], list[Neighbour]]


def _is_quick(problem: Problem[Any, Any]) -> bool:
    """Whether a run is one compile that ends by itself, and always in the same way."""
    is_compile = isinstance(problem.case, ToolCase) and not problem.case.call
    return is_compile and problem.tries == 1 and not problem.shortcuts.limits


def _unguarded(problem: Problem[P, Any]) -> Problem[P, Any]:
    """A neighbour need not be a part of the original, as the guards demand of a case."""
    return replace(problem, guards=()) if _is_quick(problem) else problem


def needs_of(problem: Problem[Any, Any], best: Any, calls: int) -> tuple[str, ...]:
    """A sentence for each neighbour of `best` that passes. `calls` are those of the search."""
    if not isinstance(best, Module) or best.op_count > _LARGEST:
        return ()
    if problem.case.call and isinstance(problem.runner, TimingRunner):
        return ()  # A smaller call is only too short to time, and may be just as slow.
    ideas = [(problem, changes) for changes in neighbours(best) if changes]
    most = calls // _CALLS_FOR_EACH_MORE // problem.tries
    most, runs = (_IDEAS_FOR_A_QUICK_CASE, _RUNS_FOR_AN_IDEA) if _is_quick(problem) else (most, 1)

    def first_to_pass(runner: Runner, idea: tuple[bool, _Idea]) -> str | None:
        may_run, (own, changes) = idea
        left, step = runs if may_run else 0, Compilation(runner, own.case)
        for change, near in ((each, near) for each in changes if (near := each.apply(best))):
            known = own.answer_given(near)
            is_new = not known and left > 0 and not (change.is_guess and step.rejection(near))
            left -= bool(known or is_new)
            is_open = is_new or known is Answer.PASSES
            if is_open and (said := _if_it_passes(change.sentence, own, near, runner.cancel)):
                return said
        return None

    work = [(at < most, idea) for at, idea in enumerate(ideas)]
    work += [(False, idea) for idea in _without_each_flag(problem)]
    found = dict.fromkeys(filter(None, problem.runner.map(first_to_pass, work)))
    return tuple(_with_input_named(sentence, problem.runner) for sentence in found)


def _with_input_named(sentence: str, runner: Runner) -> str:
    """The sentence with the name that ONNX has for an operand, if ONNX is installed."""
    if found := re.search(r"operand (\d+)(?= of onnx\.(\w+))", sentence):
        with suppress(RefusedError, NotInstalledError):
            name = Worker(ONNX, runner).ask("input_name", found[2], int(found[1]))
            return sentence.replace(found[0], f"{found[0]} ({name})")
    return sentence


def workarounds_in(needs: Sequence[str]) -> list[str]:
    """What a user can do, for those sentences of `needs_of` whose change is theirs to make."""
    return [
        found.expand(advice)
        for sentence in needs
        for pattern, advice in _WORKAROUNDS.items()
        if (found := re.fullmatch(pattern, sentence))
    ]


def _if_it_passes(
    sentence: str, problem: Problem[Any, Any], near: Module, cancel: threading.Event | None
) -> str | None:
    """The search stops after the failing phase, but a neighbour may meet the bug in a later one."""

    def answer(asked: Problem[Any, Any]) -> Answer:
        return asked.answer_given(near) or _unguarded(asked)(near, cancel or threading.Event())

    flags = tuple(flag for flag in problem.shortcuts.flags if flag == SINGLE_THREADED)
    if flags == problem.shortcuts.flags or not _is_quick(problem):
        return sentence if answer(problem) is Answer.PASSES else None
    whole = replace(_unguarded(problem), shortcuts=replace(problem.shortcuts, flags=flags))
    at_the_end = whole.trial(near, cancel)[0]
    if at_the_end is Answer.DIFFERENT and answer(problem) is Answer.PASSES:
        return sentence.replace(" passes ", " gets further ") + _FAILS_LATER
    return sentence if at_the_end is Answer.PASSES else None


def _without_each_flag(problem: Problem[Any, Any]) -> Iterator[_Idea]:
    """Options only: that a pass fails only if it is run goes without saying."""
    command = problem.case.command
    for flag in command.flags if isinstance(problem.case, ToolCase) else ():
        if takes_a_target(command) or ("=" in flag and "pipeline" not in flag):
            fewer = replace(command, flags=tuple(each for each in command.flags if each != flag))
            sentence = f"It passes without {flag_name(flag) if '/' in flag else flag}."
            without = replace(problem, case=replace(problem.case, command=fewer))
            yield without, [Neighbour(sentence, lambda same: same)]


def minimize(
    problem: Problem[P, Any], effort: Effort, observe: Callable[[str, P], None]
) -> tuple[Problem[P, Any], P]:
    """The smallest program, and the problem with the guards and the passes that it then has."""
    problem, best = _keeping_the_trigger(problem, effort, observe)
    if effort.cut_short or not (opened := with_pipelines_opened(problem, best, effort)):
        return problem, best
    context = f"{opened.key} {opened.case.command}"
    return opened, Engine(best, opened, effort, context, observe).run(opened.schedule)


def _keeping_the_trigger(
    problem: Problem[P, Any], effort: Effort, observe: Callable[[str, P], None]
) -> tuple[Problem[P, Any], P]:
    """Searches, and searches again with a guard if the result fails for another reason.

    Shrinking a shape can make an op fail with the same message for a new reason. That shows when a
    change that cured the program before its shapes shrank no longer cures the result.
    """
    whole, gains, details = problem.start, [problem.start], {each.name for each in DETAILS}

    def watch(pass_name: str, best: P) -> None:
        nonlocal whole
        if best is not gains[-1]:
            whole = best if whole is gains[-1] and pass_name not in details else whole
            gains[-1] = best
        observe(pass_name, best)

    best = Engine(problem.start, problem, effort, problem.key, watch).run(problem.schedule)
    if not _is_quick(problem) or effort.cut_short:
        return problem, best
    # Cuts can do the same, such as one that takes a function out of its target's executable.
    for earlier in dict.fromkeys([whole, problem.start]):
        if earlier is best or not isinstance(earlier, Module) or earlier.op_count > _LARGEST:
            continue
        for change in portable_changes(earlier):
            is_cured = _is_cured(change, problem, best)
            # A type that went with the ops that were cut is idle, and not worth a run.
            is_in_doubt = not is_cured if earlier is whole else is_cured is False
            if is_in_doubt and _is_cured(change, problem, earlier):
                problem = replace(problem, guards=(*problem.guards, _cured_by(change, problem)))
                engine: Engine[P] = Engine(earlier, problem, effort, problem.key, observe)
                return problem, engine.run(problem.schedule)
    return problem, best


def _is_cured(change: Neighbour, problem: Problem[Any, Any], program: Any) -> bool | None:
    """Whether the program passes with the change. None if it has nothing for that to change."""
    near = change.apply(program)
    if near is None or near.digest == program.digest:
        return None
    known = problem.answer_given(near) or _unguarded(problem).answer_given(near)
    return (known or _unguarded(problem)(near, threading.Event())) is Answer.PASSES


def _cured_by(change: Neighbour, problem: Problem[Any, Any]) -> Guard[Any, Any]:
    def accepts(trial: Trial[Any, Any], _outcome: object) -> bool:
        return bool(_is_cured(change, problem, trial.candidate))

    return Guard(change.sentence, accepts=accepts)
