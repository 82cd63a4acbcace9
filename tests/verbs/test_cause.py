"""The cause of a failure, as opposed to the op and the pass that report it."""

from dataclasses import replace
from pathlib import Path

import pytest

from tests.programs import CPU, UNSIGNED, VMVX, VULKAN, command
from triage import Options, reduce
from triage.core.blame import Nature
from triage.core.case import Command, ToolCase
from triage.core.failure.logs import read_failures
from triage.core.kinds.interface import Level
from triage.core.kinds.table import Sought, same_bug, signature_of
from triage.execution.options import DEFAULT_OPTIONS
from triage.execution.pinpoint.cause import with_culprit
from triage.execution.pinpoint.trace import trace
from triage.execution.steps import execute
from triage.projects.iree.find import installed
from triage.reduction.confirming import has_other_failure
from triage.reduction.neighbours import workarounds_in
from triage.reduction.oracles import CompileOracle
from triage.workflows.blame import blame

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
TOSA_F64 = """func.func @main(%x: tensor<2xf64>) -> tensor<2xf64> {
  %0 = tosa.abs %x : (tensor<2xf64>) -> tensor<2xf64>
  return %0 : tensor<2xf64>
}
"""
EMPTY_MATMUL = """!a = tensor<0x8xf32>
func.func @main(%a: !a, %b: tensor<8x8xf32>) -> !a attributes {hal.executable.target =
    #hal.executable.target<"llvm-cpu", "x", {native_vector_size = 16, target_triple = "x86_64"}>} {
  %0 = linalg.matmul ins(%a, %b : !a, tensor<8x8xf32>) outs(%a : !a) -> !a
  return %0 : !a
}
"""
RANDOM = """func.func @main(%s: tensor<2xui64>) -> tensor<8xui4> {
  %0:2 = stablehlo.rng_bit_generator %s, algorithm = THREE_FRY
      : (tensor<2xui64>) -> (tensor<2xui64>, tensor<8xui4>)
  return %0#1 : tensor<8xui4>
}
"""
SQUEEZE = """!t = !torch.vtensor<[1,2,6],f32>
func.func @main(%x: !t) -> !torch.vtensor<[6],f32> {
  %zero = torch.constant.int 0
  %0 = torch.aten.squeeze.dim %x, %zero : !t, !torch.int -> !torch.vtensor<[6],f32>
  return %0 : !torch.vtensor<[6],f32>
}
"""
TO_F8 = """func.func @main(%x: tensor<f32>) -> tensor<f8E4M3FN> {
  %0 = stablehlo.convert %x : (tensor<f32>) -> tensor<f8E4M3FN>
  return %0 : tensor<f8E4M3FN>
}
"""
UPSAMPLE = """!s = !torch.vtensor<[1,1,1,1],f32>
!l = !torch.vtensor<[1,1,8,8],f32>
func.func @main(%x: !s) -> !l {
  %n = torch.constant.int 8
  %no = torch.constant.bool false
  %none = torch.constant.none
  %size = torch.prim.ListConstruct %n, %n : (!torch.int, !torch.int) -> !torch.list<int>
  %0 = torch.aten.relu %x : !s -> !s
  %1 = torch.aten.upsample_bilinear2d %0, %size, %no, %none, %none
      : !s, !torch.list<int>, !torch.bool, !torch.none, !torch.none -> !l
  return %1 : !l
}
"""
AMAX = """!t = !torch.vtensor<[2,2],f32>
func.func @main(%x: !t, %axis: !torch.int) -> !torch.vtensor<[2],f32> {
  %no = torch.constant.bool false
  %axes = torch.prim.ListConstruct %axis : (!torch.int) -> !torch.list<int>
  %0 = torch.aten.amax %x, %axes, %no
      : !t, !torch.list<int>, !torch.bool -> !torch.vtensor<[2],f32>
  return %0 : !torch.vtensor<[2],f32>
}
"""
GATHER = """func.func @main(%x: tensor<4xf32>, %i: tensor<?x1xindex>) -> tensor<?xf32> {
  %0 = tensor.gather %x[%i] gather_dims([0]) : (tensor<4xf32>, tensor<?x1xindex>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
"""
TO_FLOW = "iree-dispatch-creation-convert-tensor-to-flow"
CLEANUP = "iree-flow-cleanup-tensor-shapes"
CUDA = ["--iree-hal-target-device=cuda"]
GFX942 = ["--iree-hal-target-device=hip", "--iree-rocm-target=gfx942"]


def diagnosed(tmp_path, text, flags):
    (path := tmp_path / "input.mlir").write_text(text)
    runner = DEFAULT_OPTIONS.runner(installed())
    case = ToolCase(path, Command("iree-compile", tuple(flags)))
    failure = execute(runner, case).failure
    cause = trace(runner, case, failure).cause
    return with_culprit(failure, cause), cause


@pytest.mark.parametrize(
    ("text", "flags", "op", "pass_name", "nature"),
    [
        (UNIQUE, CPU, "torch.aten.unique_dim", "convert-torch-to-linalg", Nature.UNIMPLEMENTED),
        (RSQRT, CUDA, "math.rsqrt", "iree-convert-to-nvvm", Nature.UNIMPLEMENTED),
        (BARRIER, VMVX, "util.optimization_barrier", CLEANUP, Nature.BUG),
        (COMPLEX_ABS, CPU, "math.absf", "convert-torch-to-linalg", Nature.BUG),
        (SQUEEZE, CPU, "torch.aten.squeeze.dim", "convert-torch-to-linalg", Nature.BUG),
        (TO_F8, CUDA, "arith.truncf", "iree-convert-to-nvvm", Nature.UNIMPLEMENTED),
        (AMAX, CPU, "torch.aten.amax", "torch-decompose-complex-ops", Nature.UNIMPLEMENTED),
        (GATHER, VMVX, "tensor.gather", TO_FLOW, Nature.UNIMPLEMENTED),
    ],
    ids=["constant", "cast", "dim", "invalid", "wrong type", "serializer", "declined", "no size"],
)
def test_the_offending_op_and_its_pass(tmp_path, text, flags, op, pass_name, nature):
    cause = diagnosed(tmp_path, text, flags)[1]
    assert (cause.op, cause.pass_name, cause.nature) == (op, pass_name, nature)


@pytest.mark.parametrize(
    ("text", "flags", "advice"),
    [(F8_PRODUCT, GFX942, "compile for one that has it"), (TOSA_F64, VMVX, "Export")],
    ids=["target", "specification"],
)
def test_a_refusal_that_is_meant_says_what_to_do(tmp_path, text, flags, advice):
    cause = diagnosed(tmp_path, text, flags)[1]
    assert cause.nature is Nature.REFUSAL
    assert advice in cause.reason


@pytest.mark.parametrize(("seen", "is_same"), [("f32", True), ("f64", False)])
def test_a_type_in_the_message_may_only_become_plain(seen, is_same):
    log = "a.mlir:1:1: error: expected type to be 'tensor<2x{}>' or a rank-reduced version\n"
    known, now = (read_failures(log.format(each))[0] for each in ("bf16", seen))
    assert CompileOracle(Sought(known))._has_plainer_types(now) == is_same


def test_two_causes_of_one_message_are_two_bugs(tmp_path):
    one, other = (diagnosed(tmp_path, text, VMVX)[0] for text in (BARRIER, LOOP))
    assert one.message == other.message
    assert signature_of(one) != signature_of(other)
    assert not same_bug(one, other)
    # A run that has not been diagnosed is still known by its symptom.
    assert same_bug(one, replace(one, culprit=None), Level.EXACT)


def reduced(tmp_path, *case):
    done = reduce(command(tmp_path, *case), Options(jobs=1), output=tmp_path / "case")
    return done.record, lambda name: (done.folder / name).read_text()


EMPTY_WINDOW = """func.func @main(%a: tensor<1x4x4x1xf32>, %w: tensor<0x1xf32>,
    %r: tensor<1x5x4x1xf32>) -> tensor<1x5x4x1xf32> {
  %0 = linalg.pooling_nhwc_max ins(%a, %w : tensor<1x4x4x1xf32>, tensor<0x1xf32>)
    outs(%r : tensor<1x5x4x1xf32>) -> tensor<1x5x4x1xf32>
  return %0 : tensor<1x5x4x1xf32>
}"""
ANY_KERNEL = """!image = tensor<1x64x64x1xf32>
func.func @main(%a: !image, %k: tensor<?x?x1x1xf32>) -> tensor<1x?x?x1xf32> {
  %0 = stablehlo.convolution(%a, %k) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f],
    window = {} {batch_group_count = 1 : i64, feature_group_count = 1 : i64}
    : (!image, tensor<?x?x1x1xf32>) -> tensor<1x?x?x1xf32>
  return %0 : tensor<1x?x?x1xf32>
}"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("program", "size"), [(EMPTY_WINDOW, "size of 0"), (ANY_KERNEL, "dynamic size")], ids="0?"
)
def test_the_size_of_a_window_is_named_though_the_result_follows_it(tmp_path, program, size):
    record, read = reduced(tmp_path, program, ["--iree-hal-target-backends=llvm-cpu"])
    assert record.needs[0].startswith(f"It fails only with a {size}")
    assert "64x" not in read("reduced.mlir")


def test_a_named_pipeline_is_opened_and_the_empty_size_is_named(tmp_path):
    flags = ["--iree-codegen-llvmcpu-configuration-pipeline"]
    record, read = reduced(tmp_path, EMPTY_MATMUL, flags, "iree-opt")
    assert record.needs[0] == "It fails only with a size of 0: it passes with 1 in its place."
    assert "select-lowering-strategy" in record.case.command.flags[0]
    assert "builtin.module(iree-llvmcpu-select-lowering-strategy)" in read("regression.mlir")
    assert "above the linalg.matmul" in read("issue.md") and "@+1" in read("issue.md")


@pytest.mark.slow
def test_a_case_keeps_failing_for_the_reason_of_the_original(tmp_path):
    record, read = reduced(tmp_path, RANDOM, VMVX)
    assert "tensor<2xui64>" in read("reduced.mlir")
    assert "Use ui32 in place of ui4." in workarounds_in(record.needs)


@pytest.mark.slow
def test_a_dynamic_size_is_named_where_the_result_has_another_size(tmp_path):
    text = """!t = tensor<1x?x1xf32>
    func.func @main(%x: !t, %k: tensor<1x1x1xf32>) -> !t {
      %0 = stablehlo.convolution(%x, %k) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f],
          window = {pad = [[1, 1]]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64}
          : (!t, tensor<1x1x1xf32>) -> !t
      return %0 : !t
    }"""
    assert "Give the program static sizes." in workarounds_in(
        reduced(tmp_path, text, VMVX)[0].needs
    )


@pytest.mark.slow
def test_a_loop_that_must_stay_is_the_cause_and_not_its_body(tmp_path):
    text = """!t = tensor<f32>
    func.func @main(%x: !t, %y: !t, %go: i1) -> !t {
      %0 = scf.while (%a = %x, %b = %y) : (!t, !t) -> !t {
        %sum = arith.addf %a, %b : !t
        scf.condition(%go) %sum : !t
      } do {
      ^bb0(%c: !t):
        scf.yield %c, %c : !t, !t
      }
      return %0 : !t
    }"""
    record = reduced(tmp_path, text, VMVX)[0]
    assert record.blame.cause.op == "scf.while"
    assert "It passes if scf.while does not carry operand 1." in record.needs


@pytest.mark.slow
def test_an_operand_that_must_be_constant_is_named(tmp_path):
    pytest.importorskip("onnx", reason="needs the onnx extra")
    text = """!t = !torch.vtensor<[2,2],f32>
    func.func @main(%x: !t, %axes: !torch.vtensor<[1],si64>) -> !torch.vtensor<[2],f32>
        attributes {torch.onnx_meta.opset_version = 18 : si64} {
      %0 = torch.operator "onnx.ReduceMean"(%x, %axes) {torch.onnx.keepdims = 0 : si64}
          : (!t, !torch.vtensor<[1],si64>) -> !torch.vtensor<[2],f32>
      return %0 : !torch.vtensor<[2],f32>
    }"""
    needs = reduced(tmp_path, text, VMVX)[0].needs
    assert workarounds_in(needs) == ["Make operand 1 (axes) of onnx.ReduceMean a constant."]


@pytest.mark.slow
def test_the_title_and_the_test_go_by_the_op_that_was_not_lowered(tmp_path):
    # Without the relu, the error names another of the constants.
    read = reduced(tmp_path, UPSAMPLE, VMVX)[1]
    assert "relu" not in read("reduced.mlir") and not (tmp_path / "case/others").exists()
    assert "'torch.aten.upsample_bilinear2d' is not lowered" in read("issue.md").partition("\n")[0]
    assert "(torch-decompose-complex-ops,convert-torch-to-linalg)" in read("regression.mlir")
    assert "CHECK-NOT:   torch.aten.upsample_bilinear2d" in read("regression.mlir")


def test_the_maker_is_that_of_the_failing_op_and_not_of_a_namesake(tmp_path):
    others = "".join(
        f"func.func @f{n}(%a: i32) -> i1 {{\n%0 = arith.cmpi eq, %a, %a : i32\nreturn %0 : i1\n}}\n"
        for n in range(14)
    )
    answer = blame(command(tmp_path, UNSIGNED + others, VULKAN))
    assert (answer.blame.op, answer.op_is_in_the_input) == ("arith.cmpi", False)
    assert "stablehlo" in answer.blame.introduced_by
    assert answer.blame.dispatch.startswith("main_dispatch_0") and 3 in answer.blame.lines


@pytest.mark.slow
def test_a_slow_dispatch_is_shown_as_both_builds_configure_it(tmp_path):
    text = """!t = tensor<256x256xf32>
    func.func @main(%a: !t, %b: !t) -> !t {
      %0 = stablehlo.dot %a, %b : (!t, !t) -> !t
      return %0 : !t
    }"""
    words = command(tmp_path, text, VMVX)
    found = blame(words, Options(slow=True, against="llvm-cpu")).blame
    assert found.dispatch == "main_dispatch_0"
    assert found.pass_name == "iree-vmvx-select-lowering-strategy"
    assert {line[0] for line in found.diff.splitlines() if "linalg.matmul" in line} == {"+", "-"}


@pytest.mark.parametrize(("second", "races"), [("large vectors", False), ("a large stack", True)])
def test_errors_race_if_two_dispatches_fail_in_different_ways(second, races):
    ending = "failed to run translation of source executable to target executable"
    errors = ["large vectors", "failed to legalize operation 'a.b'", ending, second, ending]
    log = "".join(f"a.mlir:{line}:1: error: {each}\n" for line, each in enumerate(errors, 1))
    assert has_other_failure(log, read_failures(log)[0]) == races
