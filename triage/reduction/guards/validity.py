"""Keeps a case valid: for the verifier, and for a compiler that has the fix."""

from dataclasses import replace
from typing import Any

from triage import process
from triage.kinds.table import kind_of
from triage.model.case import Case, ToolCase
from triage.model.outcome import Outcome
from triage.projects.iree import find
from triage.projects.iree.translate import translate
from triage.reduction.problem import Guard, Trial
from triage.runner import Runner

_SECONDS = 120


def _verifies(trial: Trial[Any, ToolCase], outcome: Outcome) -> bool:
    if not outcome.failure or not kind_of(outcome.failure).is_said_by_verifiers:
        return True
    return trial.runner.rejection(trial.case.program, trial.case.command) is None


VERIFIES: Guard[Any, ToolCase] = Guard("verifies", accepts=_verifies)
"""A verifier says the same of IR that we broke as of IR that a pass broke."""


def fixed_release_check(runner: Runner, original: Case, reduced: Case) -> Guard[Any, Any] | None:
    """A guard that candidates compile today, if `original` does and `reduced` meets another bug."""
    toolchain = runner.toolchain
    if not toolchain.is_release or original.call or toolchain.version == find.installed().version:
        return None

    def compiles(runner: Runner, case: Case) -> bool:
        today = replace(runner, toolchain=find.installed()).within(_SECONDS)
        with process.scratch() as folder:
            command = translate(case.command, today.toolchain)[0]
            return today.compile(case.program, command, folder).failure is None

    if compiles(runner, reduced) or not compiles(runner, original):
        return None
    return Guard("compiles today", accepts=lambda trial, _: compiles(trial.runner, trial.case))
