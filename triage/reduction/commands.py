"""Reduces the commands of a case, to ones that a fixed compiler would pass on any machine."""

import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from reducers import flags
from reducers.engine import Effort, Engine
from reducers.flags import Flags
from reducers.model import Answer, P
from triage.model.case import ToolCase
from triage.model.command import Command, flag_name
from triage.projects.iree.calls import DEVICE
from triage.projects.iree.targets import TARGETS, is_about_targets, is_needed_by_target, target_of
from triage.projects.iree.tools import COMPILE_FROM, COMPILE_MODE, COMPILE_TO, COMPILER
from triage.reduction.problem import Problem
from triage.runtime.cpu import without_host
from triage.toolchain import forms

# Without these a command does more than the user asked for, which need not work.
_BOUNDS = (COMPILE_TO, COMPILE_FROM, COMPILE_MODE, "--allow-unregistered-dialect")


def reduce_commands(
    problem: Problem[P, ToolCase], program: P, effort: Effort
) -> Problem[P, ToolCase]:
    """The problem with only the flags that `program` needs to fail."""
    context = f"{problem.key} {program.digest}"

    def fewest(
        given: tuple[str, ...],
        problem_with: Callable[[tuple[str, ...]], Problem[P, ToolCase]],
        is_pinned: Callable[[str], bool],
        step: str,
    ) -> Problem[P, ToolCase]:
        def oracle(candidate: Flags, cancel: threading.Event) -> Answer:
            return problem_with(candidate.items)(program, cancel)

        engine = Engine(Flags(given), oracle, effort, f"{context} {step}")
        return problem_with(engine.run(flags.schedule(is_pinned)).items)

    command = problem.case.command
    compiled = fewest(
        command.flags,
        lambda kept: _with_command(problem, replace(command, flags=kept)),
        lambda flag: flag_name(flag) in _BOUNDS or is_needed_by_target(flag),
        "compile",
    )
    compiled = _portable(compiled, program)
    if not (call := compiled.case.call):
        return compiled
    return fewest(
        call.flags,
        lambda kept: replace(compiled, case=replace(compiled.case, call=replace(call, flags=kept))),
        lambda flag: flag_name(flag) == DEVICE,
        "run",
    )


def _with_command(problem: Problem[P, ToolCase], command: Command) -> Problem[P, ToolCase]:
    # If the user gave this shortcut, it stays only if the failure needs it.
    given = {forms.SINGLE_THREADED} & set(problem.case.command.flags)
    shortcuts = replace(
        problem.shortcuts, flags=tuple(f for f in problem.shortcuts.flags if f not in given)
    )
    return replace(problem, case=replace(problem.case, command=command), shortcuts=shortcuts)


def _portable(problem: Problem[Any, ToolCase], program: Any) -> Problem[Any, ToolCase]:
    command = problem.case.command
    if command.tool != COMPILER:
        return problem
    options = without_host(problem.runner, command)
    if not (target_of(command) or any(map(command.has, _BOUNDS)) or "#hal.device" in program.text):
        # With no target, even a fixed compiler fails.
        particular = tuple(filter(is_about_targets, command.flags))
        stops = [flag for flag in problem.shortcuts.flags if flag_name(flag) == COMPILE_TO]
        options = [TARGETS[0].applied_to(command).setting(*particular), command.setting(*stops)]
    problems = (_with_command(problem, option) for option in options)
    return next((each for each in problems if each.accepts(program)), problem)
