"""The cause of a failure, as opposed to the op and the pass that report it."""

from dataclasses import replace
from pathlib import Path

import pytest

from tests.programs import CPU, VMVX
from triage.core.blame import Nature
from triage.core.case import ToolCase
from triage.core.command import Command
from triage.core.kinds.interface import Level
from triage.core.kinds.table import same_bug, signature_of
from triage.execution.options import DEFAULT_OPTIONS
from triage.execution.pinpoint.cause import with_culprit
from triage.execution.pinpoint.trace import cause_of
from triage.execution.steps import execute
from triage.projects.iree.find import installed

UNIQUE = """!t = !torch.vtensor<[4],f32>
!i = !torch.vtensor<[4],si64>
func.func @main(%x: !t) -> !t attributes {torch.onnx_meta.opset_version = 17 : si64} {
  %0 = torch.operator "onnx.Abs"(%x) : (!t) -> !t
  %1:4 = torch.operator "onnx.Unique"(%0) {torch.onnx.sorted = 1 : si64} : (!t) -> (!t, !i, !i, !i)
  return %1#0 : !t
}
"""
RSQRT = """func.func @main(%x: tensor<f8E5M2>) -> tensor<f8E5M2> {
  %0 = stablehlo.rsqrt %x : tensor<f8E5M2>
  return %0 : tensor<f8E5M2>
}
"""
BARRIER = """func.func @main(%x: tensor<?xbf16>) -> tensor<?xbf16> {
  %0 = util.optimization_barrier %x : tensor<?xbf16>
  return %0 : tensor<?xbf16>
}
"""
LOOP = (Path(__file__).parents[2] / "corpora/tosa-dynamic-scatter/reduced.mlir").read_text()
COMPLEX_ABS = """!c = !torch.vtensor<[2],complex<f32>>
func.func @main(%x: !c) -> !torch.vtensor<[2],f32> {
  %0 = torch.aten.abs %x : !c -> !torch.vtensor<[2],f32>
  return %0 : !torch.vtensor<[2],f32>
}
"""
F8_PRODUCT = """func.func @main(%x: tensor<4xf8E5M2>) -> tensor<4xf8E5M2> {
  %0 = arith.mulf %x, %x : tensor<4xf8E5M2>
  return %0 : tensor<4xf8E5M2>
}
"""
CUDA = ["--iree-hal-target-device=cuda"]
GFX942 = ["--iree-hal-target-device=hip", "--iree-rocm-target=gfx942"]


def diagnosed(tmp_path, text, flags):
    (path := tmp_path / "input.mlir").write_text(text)
    runner = DEFAULT_OPTIONS.runner(installed())
    case = ToolCase(path, Command("iree-compile", tuple(flags)))
    failure = execute(runner, case).failure
    cause = cause_of(runner, case, failure)
    return with_culprit(failure, cause), cause


@pytest.mark.parametrize(
    ("text", "flags", "op", "pass_name", "nature"),
    [
        (UNIQUE, CPU, "torch.aten.unique_dim", "convert-torch-to-linalg", Nature.UNIMPLEMENTED),
        (RSQRT, CUDA, "math.rsqrt", "iree-convert-to-nvvm", Nature.UNIMPLEMENTED),
        (BARRIER, VMVX, "util.optimization_barrier", "iree-abi-wrap-entry-points", Nature.BUG),
        (COMPLEX_ABS, CPU, "math.absf", "convert-torch-to-linalg", Nature.BUG),
    ],
    ids=["constant", "cast", "dim", "invalid"],
)
def test_the_offending_op_and_its_pass(tmp_path, text, flags, op, pass_name, nature):
    cause = diagnosed(tmp_path, text, flags)[1]
    assert (cause.op, cause.pass_name, cause.nature) == (op, pass_name, nature)


def test_a_refusal_that_is_meant_says_what_to_do(tmp_path):
    cause = diagnosed(tmp_path, F8_PRODUCT, GFX942)[1]
    assert cause.nature is Nature.REFUSAL
    assert "compile for one that has it" in cause.reason


def test_two_causes_of_one_message_are_two_bugs(tmp_path):
    one, other = (diagnosed(tmp_path, text, VMVX)[0] for text in (BARRIER, LOOP))
    assert one.message == other.message
    assert signature_of(one) != signature_of(other)
    assert not same_bug(one, other)
    # A run that has not been diagnosed is still known by its symptom.
    assert same_bug(one, replace(one, culprit=None), Level.EXACT)
