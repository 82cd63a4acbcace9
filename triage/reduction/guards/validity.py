"""Keeps a case valid: for the verifier, and for a compiler that has the fix."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from itertools import takewhile
from typing import Any

from triage.core.case import Case, ToolCase
from triage.core.kinds.table import kind_of
from triage.core.outcome import Outcome
from triage.execution.runner import Runner
from triage.projects.table import project_of
from triage.projects.toolchain import Toolchain
from triage.reduction.problem import Guard, Trial
from triage.system import process

_SECONDS = 120


def _verifies(trial: Trial[Any, ToolCase], outcome: Outcome) -> bool:
    if not outcome.failure or not kind_of(outcome.failure).is_said_by_verifiers:
        return True
    return trial.runner.rejection(trial.case.program, trial.case.command) is None


VERIFIES: Guard[Any, ToolCase] = Guard("verifies", accepts=_verifies)
"""A verifier says the same of IR that we broke as of IR that a pass broke."""


def fixed_release_check(runner: Runner, original: Case, reduced: Case) -> Guard[Any, Any] | None:
    """A guard that candidates compile with the fix, if `original` does and `reduced` does not.

    Of the newer releases at hand, it asks the nearest and the newest that compile `original`.
    """
    tool = original.command.tool
    if not runner.toolchain.is_release or original.call or not original.is_plain:
        return None

    def compiles(toolchain: Toolchain, runner: Runner, case: Case) -> bool:
        other = replace(runner, toolchain=toolchain).within(_SECONDS)
        with process.scratch() as folder:
            command = project_of(tool).fitted(case.command, toolchain)[0]
            return other.compile(case.program, command, folder).failure is None

    @cache
    def has_the_fix(at: int) -> bool:
        return compiles(newer[at], runner, original)

    def first_with_the_fix(order: Iterable[int]) -> Toolchain | None:
        failing = takewhile(lambda at: not compiles(newer[at], runner, reduced), order)
        return next((newer[at] for at in failing if has_the_fix(at)), None)

    newer = project_of(tool).newer_than(runner.toolchain, tool)
    orders = (reversed(range(len(newer))), range(len(newer)))
    if not (fixed := list(filter(None, map(first_with_the_fix, orders)))):
        return None
    return Guard(
        f"compiles on {' and '.join(each.version for each in fixed)}",
        accepts=lambda trial, _: all(compiles(each, trial.runner, trial.case) for each in fixed),
    )
