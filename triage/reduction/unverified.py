"""Reduces a program on which the verifier itself dies as a tree, by printing it unverified."""

from dataclasses import replace
from typing import Any

from reducers.mlir.module import Module
from triage import process
from triage.model.case import ToolCase
from triage.reduction.forms.ir import custom_form, generic_form
from triage.reduction.problem import Guard, Problem
from triage.runner import Runner

# The pipeline runs on nothing, but after any pipeline the tool takes the IR to have been verified.
_FLAGS = (
    "--mlir-very-unsafe-disable-verifier-on-parsing",
    "--mlir-print-assume-verified",
    "--pass-pipeline=builtin.module(builtin.module(builtin.module(cse)))",
)


def printed_unverified(runner: Runner, case: ToolCase) -> tuple[Runner, Module | None]:
    """The runner that prints so, and the tree. IR that is merely invalid gives none."""
    unverified = replace(runner, printing_flags=_FLAGS)
    is_invalid = runner.rejection(case.program, case.command)
    module = None if is_invalid else generic_form(unverified, case)
    return unverified if module else runner, module


def kept_well_formed(problem: Problem[Any, ToolCase]) -> Problem[Any, ToolCase]:
    """With the one check that is left: the custom form of a candidate must parse again."""
    if not problem.runner.printing_flags:
        return problem
    with process.scratch() as folder:
        if not _parses_again(problem.runner, problem.to_keep(problem.start, folder)):
            return problem
    guard: Guard[Any, ToolCase] = Guard(
        "parses again", accepts=lambda trial, _: _parses_again(trial.runner, trial.case)
    )
    return replace(problem, guards=(*problem.guards, guard))


def _parses_again(runner: Runner, case: ToolCase) -> bool:
    printed = custom_form(runner, case)
    return bool(printed and runner.outline(replace(case, program=printed)))
