"""Models as their exporters write them, and `workaround`'s repairs of them."""

import importlib.util
import subprocess
import sys

import numpy as np
import pytest

onnx = pytest.importorskip("onnx", reason="needs the onnx extra")
onnxruntime = pytest.importorskip("onnxruntime", reason="needs the onnx extra")
pytestmark = pytest.mark.slow

from tests.models.onnx_models import grid_sample  # noqa: E402
from triage import Options, reproduce  # noqa: E402
from triage.diagnosis.workarounds.repair import equivalents  # noqa: E402
from triage.execution.frameworks.triage_worker import import_onnx, onnx_cutting, onnx_rewrites  # noqa: E402
from triage.reproduction.search import search_with_avoided  # noqa: E402
from triage.reproduction.sources import open_source  # noqa: E402
from triage.reproduction.verdicts import failing  # noqa: E402
from triage.system.errors import TriageError  # noqa: E402
from triage.workflows.workaround import workaround  # noqa: E402

OPTIONS = Options(jobs=1, max_downloads=0, offline=True)
RANDOM = np.random.default_rng(0)
WEIGHTS = {
    "g": RANDOM.normal(size=16).astype("f"),
    "w": RANDOM.normal(size=(16, 16)).astype("f"),
    "s": np.float32(0.0625),
    "z": np.uint8(128),
    "u": RANDOM.integers(120, 136, (16, 16), np.uint8),
    "blocks": RANDOM.integers(0, 256, (16, 1, 8), np.uint8),
    "pads": np.int64([1, 20, 0, 3]),
}
QUANTIZED = "q = QuantizeLinear(x, s, z) r = com.microsoft.{} y = DequantizeLinear(r, s, z)"


def model_of(body, opset=17, shape="[2, 16]"):
    head = f'<ir_version: 9, opset_import: ["": {opset}, "com.microsoft": 1]>'
    model = onnx.parser.parse_model(f"{head} g (float{shape} x) => (float{shape} y) {{ {body} }}")
    used = {name for node in model.graph.node for name in node.input}
    weights = (onnx.numpy_helper.from_array(np.asarray(WEIGHTS[n]), n) for n in used & {*WEIGHTS})
    model.graph.initializer.extend(weights)
    return model


def result_of(model, x):
    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"x": x})[0]


def needs(package):
    return pytest.mark.skipif(not importlib.util.find_spec(package), reason=f"needs {package}")


@pytest.mark.parametrize(
    ("op", "body"),
    [
        ("QLinearMul", QUANTIZED.format("QLinearMul(q, s, z, q, s, z, s, z)")),
        ("QLinearLeakyRelu", QUANTIZED.format("QLinearLeakyRelu<alpha = 0.5>(q, s, z, s, z)")),
        ("QLinearConcat", QUANTIZED.format("QLinearConcat<axis = 1>(s, z, q, s, z, q, s, z)")),
        ("Gelu", "y = com.microsoft.Gelu(x)"),
        ("BiasGelu", "y = com.microsoft.BiasGelu(x, g)"),
        ("FastGelu", "y = com.microsoft.FastGelu(x)"),
        ("QuickGelu", "y = com.microsoft.QuickGelu<alpha = 1.0>(x)"),
        ("FusedMatMul", "y = com.microsoft.FusedMatMul<alpha = 0.5, transB = 1>(x, w)"),
        ("FusedGemm", 'y = com.microsoft.FusedGemm<activation = "Relu">(x, w)'),
        ("SimplifiedLayerNormalization", "y = SimplifiedLayerNormalization(x, g)"),
        ("MatMulIntegerToFloat", "q = QuantizeLinear(x, s, z) y = com.microsoft.MatMulIntegerToFloat(q, u, s, s, z, z, g)"),  # noqa: E501
        ("MatMulNBits", "y = com.microsoft.MatMulNBits<K = 16, N = 16, bits = 4, block_size = 16>(x, blocks, g)"),  # noqa: E501
        ("Pad", 'y = Pad<mode = "wrap">(x, pads)'),
        ("ReduceLogSumExp", "a = Constant<value_ints = [1]>() y = ReduceLogSumExp<keepdims = 0>(x, a)"),  # noqa: E501
        ("Softplus", "y = Softplus(x)"),
        ("Pow", "r = Round(g) y = Pow(x, r)"),
    ],
)  # fmt: skip
def test_an_equivalent_gives_what_its_op_does(op, body):
    model = model_of(body, 19, "[?, ?]")
    right = result_of(model, x := np.random.default_rng(1).normal(size=(2, 16)).astype("f"))
    table = equivalents()[".onnx"].repairs
    lines = next(each.lines for each in table if each.fits(f"onnx.{op}")).replace("$op", op)
    exec(lines, names := {"model": model, "onnx_rewrites": onnx_rewrites})
    onnx.checker.check_model(repaired := names["model"])
    assert op not in {node.op_type for node in repaired.graph.node} - {
        "Pow",
        "ReduceLogSumExp",
        "Softplus",
    }
    step = WEIGHTS["s"] if op.startswith("QLinear") else 0
    np.testing.assert_allclose(result_of(repaired, x), right, rtol=1e-4, atol=1e-4 + step)


@pytest.mark.parametrize(("op", "right"), [("Expm1", np.expm1), ("Log1p", np.log1p)])
def test_a_formula_is_exact_near_zero(op, right):
    lines = next(e.lines for e in equivalents()[".onnx"].repairs if e.fits(f"onnx.{op}"))
    model = model_of(f"y = {op}(x)", shape="[7]")
    exec(lines, names := {"model": model, "onnx_rewrites": onnx_rewrites})
    x = np.float32([-0.9, -1e-6, 0, 1e-12, 1e-3, 30, np.inf])
    np.testing.assert_allclose(result_of(names["model"], x), right(x), rtol=1e-5)


def test_a_node_with_other_settings_is_left_alone():
    model = model_of('y = com.microsoft.FusedGemm<activation = "Tanh">(x, w)')
    lines = next(e.lines for e in equivalents()[".onnx"].repairs if e.fits("onnx.FusedGemm"))
    exec(lines, names := {"model": model, "onnx_rewrites": onnx_rewrites})
    assert [node.op_type for node in names["model"].graph.node] == ["FusedGemm"]


@pytest.mark.parametrize(("shape", "ops"), [("[2, 16]", 1), ("[n, 16]", 2)])
def test_only_a_shape_that_is_the_same_for_all_inputs_is_folded(shape, ops):
    model = model_of("size = Shape(x) y = Reshape(x, size)", shape=shape)
    assert len(onnx_rewrites.fold(model, "Reshape").graph.node) == ops


@pytest.mark.parametrize(("axis", "is_folded"), [(0, False), (1, True)])
def test_a_fixed_size_is_folded_beside_an_open_one(axis, is_folded):
    body = f"s = Shape(x) a = Constant<value_ints = [{axis}]>() n = Gather(s, a) m = Min(n, a)"
    model = model_of(f"{body} f = Cast<to = 1>(m) y = Mul(x, f)", shape="[n, 16]")
    assert (len(onnx_rewrites.fold(model).graph.node) == 1) == is_folded


def test_external_weights_go_into_an_archive(tmp_path):
    model, path = model_of("y = MatMul(x, w)"), tmp_path / "model.onnx"
    model.graph.initializer[0].CopyFrom(onnx.numpy_helper.from_array(np.ones((16, 64), "f"), "w"))
    model.graph.output[0].type.tensor_type.shape.dim[1].dim_value = 64
    onnx.save(model, path, save_as_external_data=True, location="data")
    import_onnx.main(str(path), str(tmp_path / "out.mlir"), str(tmp_path / "out.irpa"))
    assert np.ones(1024, "f").tobytes() in (tmp_path / "out.irpa").read_bytes()


def test_each_blocker_is_repaired_and_the_command_and_the_lines_run_as_given(cli, tmp_path):
    body = "a = com.microsoft.QuickGelu(x) b = Tanh(a) y = RMSNormalization(b, g)"
    onnx.save(model := model_of(body, 23, "[n, 16]"), tmp_path / "net.onnx")
    answer = cli("workaround", "--json", "-j1", "--max-downloads=0", "net.onnx").json
    assert [each["op"] for each in answer["repaired"]] == [
        "onnx.QuickGelu",
        "onnx.RMSNormalization",
    ]
    (repair,) = [each for each in answer["workarounds"] if each["model"]]
    assert (repair["kind"], repair["compared"]) == ("rewrite", True)
    (module := tmp_path / repair["module"]).unlink()
    subprocess.run(repair["argv"], cwd=tmp_path, check=True)
    assert module.stat().st_size
    script = f"import onnx\nmodel = onnx.load('../net.onnx')\n{repair['export_lines']}"
    script += "onnx.save(model, 'next.onnx')"
    subprocess.run([sys.executable, "-c", script], cwd=module.parent, check=True)
    exported = onnx.load(module.parent / "next.onnx")
    assert exported.graph.node == onnx.load(tmp_path / repair["model"]).graph.node
    x = RANDOM.normal(size=(5, 16)).astype("f")
    np.testing.assert_allclose(result_of(exported, x), result_of(model, x), atol=1e-5)


def test_an_op_that_is_wrong_is_repaired(tmp_path):
    onnx.save(grid_sample("nearest"), path := tmp_path / "model.onnx")
    answer = workaround(path, OPTIONS, output=tmp_path / "out")
    assert [op for op, _ in answer.repaired] == ["onnx.GridSample"]
    assert reproduce(next(e.repaired.model for e in answer.found if e.repaired)).verdict == (
        "not-reproduced"
    )


def test_blockers_behind_one_that_remains_are_found_and_no_model_is_offered(tmp_path):
    body = "a = RMSNormalization(x, g) b = Det(a) c = Mul(a, b) y = RMSNormalization(c, g)"
    onnx.save(model_of(body, 23, "[16, 16]"), path := tmp_path / "model.onnx")
    answer = workaround(path, OPTIONS, output=tmp_path / "out")
    assert [op for op, _ in answer.repaired] == ["onnx.RMSNormalization"]
    assert [op for op, _ in answer.remaining] == ["onnx.Det"]
    assert not answer.found and not (tmp_path / "out").exists()


def test_a_folder_with_the_users_files_is_refused(tmp_path):
    onnx.save(grid_sample("cubic"), path := tmp_path / "model.onnx")
    with pytest.raises(TriageError, match="already holds something"):
        workaround(path, OPTIONS, output=tmp_path)


def test_a_hubs_links_an_external_shape_and_the_text_format_all_pass(tmp_path):
    constant = "size = Constant<value = int64[2] {2, 16}>()"
    model = model_of(f"{constant} r = Reshape(x, size) y = MatMul(r, w)")
    text = "\ufeff" + onnx.printer.to_text(model).replace("\n", "\r\n")
    (tmp_path / "model.onnxtxt").write_bytes(text.encode())
    assert reproduce(tmp_path / "model.onnxtxt", OPTIONS).verdict == "not-reproduced"
    model.graph.node[0].attribute[0].t.CopyFrom(onnx.numpy_helper.from_array(np.int64([2, 16])))
    outside = {"location": "data", "size_threshold": 0, "convert_attribute": True}
    onnx.save(model, tmp_path / "model.onnx", save_as_external_data=True, **outside)
    (tmp_path / "blobs").mkdir()
    for name in ("model.onnx", "data"):
        (tmp_path / name).symlink_to((tmp_path / name).rename(tmp_path / f"blobs/{len(name)}"))
    assert reproduce(tmp_path / "model.onnx", OPTIONS).verdict == "not-reproduced"


def test_a_model_past_protobufs_limit_is_cut_without_its_weights(tmp_path):
    model = model_of("a = MatMul(x, big) y = MatMul(a, bigger)")
    rows = 1 << 25
    with (tmp_path / "data").open("wb") as file:
        file.truncate(rows * 64)  # It is sparse.
    for name, dims in (("big", (16, rows)), ("bigger", (rows, 16))):
        weight = model.graph.initializer.add(name=name, dims=dims, data_type=1, data_location=1)
        weight.external_data.add(key="location", value="data")
        weight.external_data.add(key="length", value=str(rows * 64))
    (path := tmp_path / "model.onnx").write_bytes(model.SerializeToString())
    assert onnx_cutting.describe(str(path)) == {"nodes": 2, "files": ["data"]}
    onnx_cutting.cut(str(path), [1], [], str(tmp_path / "part.onnx"))
    assert [each.name for each in onnx.load(tmp_path / "part.onnx").graph.input] == ["a", "bigger"]


EXPORTS = """
import dataclasses, torch
@dataclasses.dataclass
class Pair:
    x: torch.Tensor
torch.export.register_dataclass(Pair, serialized_type_name="mine.Pair")
class Net(torch.nn.Module):
    def forward(self, pair):
        return Pair(torch.diff(pair.x).erfc())
class Head(torch.nn.Linear):
    def forward(self, x):
        return super().forward(x.bfloat16()).float()
torch.export.save(torch.export.export(Net(), (Pair(torch.randn(2, 6)),)), "net.pt2")
head = Head(64, 64, dtype=torch.bfloat16)
torch.export.save(torch.export.export(head, (torch.randn(2, 64),)), "head.pt2")
"""


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    subprocess.run([sys.executable, "-c", EXPORTS], cwd=folder, check=True)
    return folder


@needs("torch")
def test_an_export_with_classes_of_its_own_is_repaired(exports, tmp_path):
    answer = workaround(exports / "net.pt2", OPTIONS, output=tmp_path / "out")
    assert {op for op, _ in answer.repaired} == {"torch.aten.diff", "torch.aten.erfc"}
    (repair,) = [each for each in answer.found if each.repaired]
    assert repair.seen.compared and b"mine.Pair" in repair.repaired.model.read_bytes()


@needs("torch")
def test_weights_that_cannot_be_inlined_go_into_an_archive(exports, tmp_path):
    (repair,) = workaround(exports / "head.pt2", OPTIONS, output=tmp_path / "out").found
    assert repair.seen.compared
    assert repair.case.call.flags == (f"--parameters=model={tmp_path / 'out/head.irpa'}",)
    run = f"iree-run-module {repair.case.call.flags[0]}"
    against = Options(jobs=1, against="torch", run=run)
    assert reproduce(repair.case.program, against).verdict == "not-reproduced"
    to_reduce = failing(search_with_avoided(*open_source(exports / "head.pt2", OPTIONS)))
    assert "BFloat16" in to_reduce.failure.message


@needs("jax")
def test_a_portable_artifact_with_a_dynamic_shape_is_compared_with_xla(tmp_path):
    script = """if True:
        import jax, jax.export as e
        given = jax.ShapeDtypeStruct(e.symbolic_shape("n, 4"), "float32")
        exported = e.export(jax.jit(lambda x: x.sum(0) + x))(given)
        open("model.mlirbc", "wb").write(exported.mlir_module_serialized)"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    answer = reproduce(tmp_path / "model.mlirbc", Options(jobs=1, against="xla"))
    assert answer.verdict == "not-reproduced" and "7x4xf32" in answer.reason
