"""Chooses the problem for a failure, or for the user's own test."""

import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from reducers.mlir.schedule import schedule
from reducers.model import Schedule
from triage.core.case import Case, Ending, ScriptCase, ToolCase
from triage.core.kinds.table import Sought
from triage.execution.runner import Runner
from triage.execution.steps import is_of_the_test
from triage.reduction.forms import IrForm, generic_form
from triage.reduction.guards import kept_valid
from triage.reduction.oracles import CompileOracle, StepsOracle, UserTest
from triage.reduction.problem import AnyProblem, CaseOracle, Problem, for_candidates
from triage.reduction.problems import compile_failure, model_file, run_failure
from triage.reproduction.attempts import Occurrence
from triage.sources.models.importing import model_of
from triage.system import process
from triage.system.errors import TriageError

_CHECK_LINES = (
    "What fails is the test's own expectation, which any smaller program would fail too, so the "
    "split that fails was kept whole. To go on, give --test a script that looks for the wrong "
    "output."
)


def problem_for(seen: Occurrence[Case]) -> AnyProblem:
    """The problem of keeping the failure that was seen."""
    case, sought = seen.case, Sought(seen.failure)
    runner = for_candidates(seen.runner, seen.outcome.seconds)
    if isinstance(case, ScriptCase):
        from triage.reduction.problems import script_failure  # libcst is slow to import.

        if model := model_of(case):
            oracle = script_failure.ScriptOracle(sought, since=time.time())
            return model_file.for_model_file(runner, case, model, oracle)
        return script_failure.for_script_failure(runner, case, seen.failure)
    if is_of_the_test(case, seen.failure):
        whole = compile_failure.as_text(seen.runner, case, CompileOracle(sought))
        return replace(whole, schedule=Schedule(()), notes=(_CHECK_LINES,))
    case = replace(case, checks=None, ends=Ending.SUCCESS)
    if case.before:  # No single step shows it, as when a tool misprints an op.
        case = compile_failure.failing_split(runner, replace(case, call=None), sought)
        return _as_tree_or_text(runner, case, StepsOracle(sought))
    of_ir = Occurrence(seen.runner, seen.original, case, seen.outcome)
    if case.call and seen.outcome.call:
        return kept_valid(run_failure.for_run_failure(of_ir, case.call, seen.outcome.call))
    return kept_valid(compile_failure.for_compile_failure(of_ir), case.call)


def problem_for_test(runner: Runner, case: Case, test: Path) -> AnyProblem:
    """The problem in which the user's own test is the oracle."""
    if not test.is_file():
        raise TriageError(f"The test {test} does not exist.", "Check the path after --test.")
    oracle = UserTest(test)
    if not (first := oracle.run(runner, case)).succeeded:
        raise TriageError(
            f"The test {test} does not accept the original (exit status {first.status}).",
            "It is given a candidate's path, and must exit 0 while the bug is there.",
        )
    runner = for_candidates(runner, first.seconds)
    if model := model_of(case):
        return model_file.for_model_file(runner, case, model, oracle)
    with process.scratch() as folder:
        (folder / case.stored_name).write_text(case.empty_program)
        if oracle.run(runner, replace(case, program=folder / case.stored_name)).succeeded:
            raise TriageError(
                f"The test {test} accepts an empty program too, so it would keep nothing.",
                'Have it read the candidate from "$1", and look for the words of the failure.',
            )
    if isinstance(case, ScriptCase):
        from triage.reduction.problems.script_failure import for_script_test

        return for_script_test(runner, case, oracle)
    problem = _as_tree_or_text(runner, case, oracle)
    return replace(kept_valid(problem), form=problem.form)  # The test gets IR, and no model file.


def _as_tree_or_text(runner: Runner, case: ToolCase, oracle: CaseOracle[Any, Any]) -> AnyProblem:
    """The problem of the program's tree if the oracle accepts that, and else of its text."""
    module = generic_form(runner, case)
    for start in (module, replace(module, prints_locations=True)) if module else ():
        problem = Problem(start, schedule(lambda _, _op: False), runner, case, IrForm(), oracle)
        if problem.accepts(start):
            return problem
    return compile_failure.as_text(runner, case, oracle)
