"""The judge of results, and the choice of inputs."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import triage
from reducers.mlir import parser
from tests.programs import CPU, GOOD, compiling
from tests.reducers.run_pass import iree_opt
from triage.core.case import Build, Call, Command, Tensor
from triage.core.outcome import Passed
from triage.execution.accuracy import Judge
from triage.execution.frameworks.table import TORCH
from triage.execution.frameworks.worker import Worker
from triage.execution.runtime.entry import find_entry
from triage.execution.runtime.values import ValueType
from triage.projects.iree.find import installed
from triage.reduction import recording
from triage.sources.models.dimensions import InputDimensions

CACHE = [["batch", "new"], ["batch", "past", ""], ["batch", "past + new"], ["2*frames"]]


def wrong_elements(function, x, actual):
    def evaluate(call):
        return Passed(outputs=(function(call.inputs[0].array),))

    judge = Judge(None, Command("iree-compile"), Call(inputs=(Tensor(x, "f32"),)), evaluate)
    return np.flatnonzero(judge([actual], [function(x)]).compared[0].wrong()).tolist()


@pytest.mark.parametrize("factor", [1.01, -1, np.nan, np.inf])
def test_one_wrong_element_among_many_rounded_ones_is_found(factor):
    random = np.random.default_rng(0)
    x = random.uniform(0.5, 1, 100_000).astype("f")
    actual = (np.tanh(x) * (1 + random.normal(0, 1e-6, x.shape))).astype("f")
    assert wrong_elements(np.tanh, x, actual) == []
    actual[777] *= factor
    assert wrong_elements(np.tanh, x, actual) == [777]


def test_a_reference_that_turns_nan_when_it_is_nudged_excuses_nothing():
    x = np.float32([2.1, 3.3])

    def fragile(given):
        return np.where(given == x, x, np.nan)

    assert wrong_elements(fragile, x, np.float32([np.nan, 5])) == [0, 1]


def dimensions(declared, ranges=None):
    types = [ValueType("f32", tuple(None if dim else 8 for dim in dims)) for dims in declared]
    return InputDimensions(types, declared, ranges)


@given(st.integers(1, 9), st.integers(2, 500), st.sampled_from([0, 2]))
def test_names_and_expressions_hold_whichever_input_is_given(batch, length, at):
    for shapes in dimensions(CACHE).choices({at: (batch, length)}, [], []):
        ids, past, mask, (frames,) = shapes
        assert shapes[at] == (batch, length)
        assert (ids[0], past[0], mask, frames % 2) == (batch, batch, (batch, past[1] + ids[1]), 0)


def test_a_cache_is_tried_with_one_new_token_after_a_longer_past():
    lengths = [(ids[1], past[1]) for ids, past, *_ in dimensions(CACHE).choices({}, [], [])]
    assert lengths[:3] == [(16, 16), (1, 9), (7, 9)]


def test_ranges_hold_and_the_example_comes_first():
    found = list(dimensions([["s0"], ["3*s0 - 1"]], {"s0": (4, 20)}).choices({}, [(9,), (26,)], []))
    assert found[0] == [(9,), (26,)]
    assert all(4 <= n <= 20 and derived == 3 * n - 1 for (n,), (derived,) in found)
    assert {4, 7, 20} <= {shapes[0][0] for shapes in found}


@pytest.mark.parametrize("name", ["batch-size", "a b", "x::0", "9**9**9 + n", "exit()", "n/0"])
def test_a_name_that_is_no_expression_is_one_dimension(name):
    assert next(dimensions([[name], [name]]).choices({0: (5,)}, [], [])) == [(5,), (5,)]
    assert dimensions([[name], [name]]).conflict({0: (5,), 1: (6,)}) == (name, 0, 1)


@pytest.mark.parametrize(
    ("element", "value", "fits"),
    [
        ("i32", 2**32 + 1, False),
        ("ui8", -1, False),
        ("i1", 2, False),
        ("f32", 1e300, False),
        ("f32", 1 + 2j, False),
        ("f16", 0.1, True),
        ("f32", np.inf, True),
        ("i32", -(2**31), True),
    ],
)
def test_a_type_holds_a_value_or_names_it(element, value, fits):
    assert (ValueType(element, (1,)).cannot_hold(np.array([value])) is None) == fits


def test_a_value_that_does_not_fit_is_refused(cli, tmp_path):
    np.save(tmp_path / "x.npy", np.full(4, 1e300))
    done = cli("repro", "--input=x.npy", *compiling(tmp_path, GOOD, CPU))
    assert (done.returncode, "the value 1e+300" in done.stdout + done.stderr) == (2, True)


def test_the_recording_counts_real_sizes(monkeypatch):
    text = """func.func @main(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
      %0 = arith.addf %x, %x : tensor<?x?xf32>
      %1 = arith.mulf %0, %x : tensor<?x?xf32>
      %2 = arith.subf %1, %x : tensor<?x?xf32>
      return %2 : tensor<?x?xf32>
    }"""
    module = parser.parse(iree_opt(text, "--mlir-print-op-generic"))
    command = Command("iree-compile", ("--iree-hal-target-backends=vmvx",))
    call = Call("main", (Tensor(np.ones((2, 50), "f"), "f32"),), reference=Build(command))
    monkeypatch.setattr(recording, "_MOST_ELEMENTS", 250)
    runner, entry = triage.Options().runner(installed()), find_entry(module, None)
    assert len(recording.record(runner, command, call, module, entry, both=False).right) == 2


def repro(tmp_path, graph, weights=(), *inputs):
    onnx = pytest.importorskip("onnx", reason="needs the onnx extra")
    model = onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["": 17]> main {graph}')
    model.graph.initializer.extend(onnx.numpy_helper.from_array(a, n) for n, a in weights)
    onnx.save(model, tmp_path / "model.onnx")
    return triage.reproduce(tmp_path / "model.onnx", triage.Options(inputs=inputs))


def weight(rows, columns, dtype):
    values = np.random.default_rng(0).normal(
        0, 40 if dtype == "i1" else rows**-0.5, (rows, columns)
    )
    return [("w", values.clip(-127, 127).astype(dtype))]


RIGHT_MODELS = {
    "a long sum": ("(float[16,8192] x) => (float[16,64] y) { y = MatMul(x, w) }", 8192, "f"),
    "f16 inside": (
        """(float[16,64] x) => (float[16,64] y) {
        h = Cast<to=10>(x) a = MatMul(h, w) s = Sigmoid(a) b = Mul(a, s) y = Cast<to=1>(b) }""",
        64,
        "e",
    ),
    "a softmax in f16": (
        """(float16[256,8] x) => (float16[256,64] y) { m = MatMul(x, w) s = Mul(m, m) a = Add(s, s)
        b = Add(a, a) c = Add(b, b) y = Softmax(c) }""",
        8,
        "e",
    ),
    "int8": (
        """(float[256,512] x) => (float[256,64] y) { h = Tanh(x) q, s, z = DynamicQuantizeLinear(h)
        m = MatMulInteger(q, w, z) c = Cast<to=1>(m) y = Mul(c, s) }""",
        512,
        "i1",
    ),
    "functions of small values": (
        """(float[64,8] x) => (float[64,64] y, float[64,64] z) { k = Constant<value_float=1e-4>()
        m = MatMul(x, w) a = Mul(m, k) y = Sin(a) z = Elu(a) }""",
        8,
        "f",
    ),
    "a size that must match a weight": (
        "(float[N,K] x) => (float[N,64] y) { y = MatMul(x, w) }",
        9,
        "f",
    ),
    "a cache": (
        """(float[new,8] x, float[past,8] c, float["past + new",64] m) => (float[?,64] y) {
        k = Concat<axis=0>(c, x) s = MatMul(k, w) y = Mul(s, m) }""",
        8,
        "f",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", RIGHT_MODELS)
def test_a_right_model_passes(tmp_path, name):
    graph, rows, dtype = RIGHT_MODELS[name]
    answer = repro(tmp_path, graph, weight(rows, 64, dtype))
    assert answer.verdict == "not-reproduced", answer.reason


@pytest.mark.slow
def test_a_nan_on_one_side_is_wrong_and_both_errors_are_given(tmp_path):
    np.save(tmp_path / "k.npy", np.float32([2, 2, 3, 2]))
    graph = "(float[4] x, float[4] k) => (float[4] y) { y = Pow(x, k) }"
    answer = repro(tmp_path, graph, (), "x=-4..-1", f"k={tmp_path / 'k.npy'}")
    assert answer.verdict == "reproduced"
    assert any("off by inf on IREE and by" in note for note in answer.found.outcome.notes)


@pytest.mark.slow
def test_a_dynamic_export_is_tried_at_other_sizes(tmp_path):
    torch = pytest.importorskip("torch", reason="needs the torch extra")

    class Shift(torch.nn.Module):
        def forward(self, x, twice):
            return torch.roll(x, -8, 1) + twice[:, ::2]

    frames = torch.export.Dim("frames", min=3, max=48)
    examples = torch.randn(2, 16), torch.randn(2, 32)
    program = torch.export.export(Shift(), examples, dynamic_shapes=({1: frames}, {1: 2 * frames}))
    torch.export.save(program, tmp_path / "model.pt2")
    answer = triage.reproduce(tmp_path / "model.pt2")
    assert answer.verdict == "reproduced"
    assert "It passes with (2x16xf32, 2x32xf32)" in " ".join(answer.found.outcome.notes)


@pytest.mark.slow
def test_a_convolution_in_f16_is_computed_in_f64(tmp_path):
    torch = pytest.importorskip("torch", reason="needs the torch extra")
    model, x = torch.nn.Conv1d(8, 4, 3).half(), torch.randn(1, 8, 9).half()
    torch.export.save(torch.export.export(model, (x,)), path := tmp_path / "model.pt2")
    worker = Worker(TORCH, triage.Options().runner(installed()))
    (truth,) = worker.ask("precisely", str(path), [x.numpy()], None, "float32")
    np.testing.assert_allclose(truth, model.double()(x.double()).detach(), rtol=1e-12)


@pytest.mark.slow
def test_torch_ir_with_a_literal_is_computed_in_f64(tmp_path):
    pytest.importorskip("torch", reason="needs the torch extra")
    type_ = "!torch.vtensor<[16,768],f16>"
    (path := tmp_path / "model.mlir").write_text(f"""
func.func @main(%x: {type_}) -> {type_} {{
  %none = torch.constant.none
  %false = torch.constant.bool false
  %size = torch.constant.int 768
  %epsilon = torch.constant.float 1.0e-5
  %shape = torch.prim.ListConstruct %size : (!torch.int) -> !torch.list<int>
  %weight = torch.vtensor.literal(dense<1.5> : tensor<768xf16>) : !torch.vtensor<[768],f16>
  %y = torch.aten.layer_norm %x, %shape, %weight, %none, %epsilon, %false : {type_},
    !torch.list<int>, !torch.vtensor<[768],f16>, !torch.none, !torch.float, !torch.bool -> {type_}
  return %y : {type_}
}}""")
    outcome = triage.reproduce(path, triage.Options(against="torch")).latest.outcome
    assert "Against the reference in f64" in " ".join(outcome.notes)
