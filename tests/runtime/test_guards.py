"""Each guard refuses a candidate that does give a wrong result, and is no plain bug."""

from dataclasses import replace

import numpy as np
import pytest

from reducers.mlir import functions
from reducers.model import Answer, Pass, Schedule
from tests.programs import REMAINDER, VMVX, command
from triage import Options
from triage.core.case import ToolCase
from triage.reduction import guards
from triage.reduction.forms import generic_form
from triage.reduction.job import Job
from triage.reduction.problems.choosing import problem_for
from triage.reproduction.search import search
from triage.reproduction.sources import open_source
from triage.reproduction.verdicts import failing
from triage.sources.folder.record import Record

SCALAR = """func.func @main(%a: tensor<f32>, %m: tensor<f32>) -> f32 {
  %0 = arith.remf %a, %m : tensor<f32>
  %1 = tensor.extract %0[] : tensor<f32>
  return %1 : f32
}"""


def then(operation):
    """The remainder, and an operation on it that has a third argument."""
    three = REMAINDER.replace(") ->", ", %k: tensor<4xf32>) ->")
    return three.replace("return %0", f"%1 = {operation} : tensor<4xf32>\nreturn %1")


@pytest.fixture(scope="module")
def problem(tmp_path_factory):
    words = command(tmp_path_factory.mktemp("original"), REMAINDER, VMVX)
    options = Options(run="--input=4xf32=7 --input=4xf32=4", against="llvm-cpu")
    return problem_for(failing(search(*open_source(words, options))))


def candidate(problem, tmp_path, text, inputs):
    (tmp_path / "candidate.mlir").write_text(text)
    case = ToolCase(tmp_path / "candidate.mlir", problem.case.command)
    module = generic_form(problem.runner, case)
    arguments = functions.functions(module)[0].arguments
    shape = 4 if "4x" in arguments[0].type else ()
    data = {v.id: np.full(shape, each, "f4") for v, each in zip(arguments, inputs, strict=True)}
    return replace(module, data=data)


@pytest.mark.parametrize(
    ("guard", "text", "inputs"),
    [
        (guards.CLEARLY_WRONG, then("arith.addf %0, %k"), (7, 4, 10000)),
        (guards.FINITE, then("arith.divf %0, %k"), (7, 4, 0)),
        (guards.CAN_BE_STATED, SCALAR, (7, 4)),
    ],
    ids=lambda each: getattr(each, "name", ""),
)
def test_without_its_guard_the_candidate_would_be_kept(problem, tmp_path, guard, text, inputs):
    assert guard in problem.guards
    module = candidate(problem, tmp_path, text, inputs)
    assert replace(problem, guards=()).trial(module)[0] is Answer.SAME
    assert replace(problem, guards=(guard,)).trial(module)[0] is Answer.INVALID


def test_a_search_that_ends_in_poison_is_made_again(problem, tmp_path):
    to_integer = then("arith.addf %0, %k").replace("tensor<4xf32> {", "tensor<4xi32> {")
    ending = "%2 = arith.fptosi %1 : tensor<4xf32> to tensor<4xi32>\nreturn %2 : tensor<4xi32>"
    text = to_integer.replace("return %1 : tensor<4xf32>", ending)
    plain, poisoned = (candidate(problem, tmp_path, text, (7, 4, k)) for k in (0.25, np.nan))
    start = plain.with_root(plain.root.changing({"test.larger": "1"}))
    sliding = Schedule([[Pass("slide", lambda _: [0], lambda *_: poisoned)]])
    guarded = replace(problem, start=start, schedule=sliding, guards=(guards.UNDOUBTED,))
    assert guarded.accepts(poisoned)
    job = Job(problem.runner, Record(problem.case, None, ""), problem.trial(start)[1])
    assert not job.solve(guarded).record.doubts


def test_the_search_does_not_slide_to_another_wrong_op(problem, tmp_path):
    other = """func.func @main(%x: tensor<4xf32>, %y: tensor<4xf32>, %z: tensor<4xf32>,
        %a: tensor<4xf32>) -> tensor<4xi32> {
      %0 = arith.fptosi %a : tensor<4xf32> to tensor<4xi32>
      return %0 : tensor<4xi32>
    }"""
    module = candidate(problem, tmp_path, other, (0, 0, 0, 1.75))
    assert replace(problem, guards=()).trial(module)[0] is Answer.SAME
    assert problem.trial(module)[0] is Answer.INVALID
