"""Keeps a case valid: for the verifier, and for a compiler that has the fix."""

from dataclasses import replace
from itertools import takewhile
from typing import Any

from triage.core.case import Case, ToolCase
from triage.core.kinds.table import kind_of
from triage.core.outcome import Outcome
from triage.execution.runner import Runner
from triage.projects.iree.translate import translate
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

    The fix is sought in the newer releases that are at hand, the nearest first.
    """
    tool = original.command.tool
    if not runner.toolchain.is_release or original.call:
        return None

    def compiles(toolchain: Toolchain, runner: Runner, case: Case) -> bool:
        newer = replace(runner, toolchain=toolchain).within(_SECONDS)
        with process.scratch() as folder:
            command = translate(case.command, toolchain)[0]
            return newer.compile(case.program, command, folder).failure is None

    nearest_first = reversed(project_of(tool).newer_than(runner.toolchain, tool))
    failing = takewhile(lambda each: not compiles(each, runner, reduced), nearest_first)
    if not (fixed := next((each for each in failing if compiles(each, runner, original)), None)):
        return None
    name = f"compiles on {fixed.version}"
    return Guard(name, accepts=lambda trial, _: compiles(fixed, trial.runner, trial.case))
