"""A report's ONNX model goes through the report's own commands."""

import re

import pytest

from triage import Options, reduce, reproduce

onnx = pytest.importorskip("onnx", reason="needs the onnx extra")
pytest.importorskip("onnxruntime", reason="needs the onnx extra")

# IREE lowers Resize only from a later opset on.
MODEL = """<ir_version: 6, opset_import: ["": 10]>
net (float[1,1,4,4] x) => (float[1,1,8,8] z) <float[4] s = {1, 1, 2, 2}> {
  a = Relu(x)
  y = Resize<mode = "linear">(a, s)
  z = Neg(y)
}"""
REPORT = """```
iree-import-onnx net.onnx {} -o imported.mlir
iree-compile imported.mlir --iree-hal-target-backends=vmvx -o net.vmfb
imported.mlir:5:10: error: failed to legalize operation 'torch.operator'
```
IREE 3.14.0"""


def report_with(folder, flags):
    onnx.save(onnx.parser.parse_model(MODEL), folder / "net.onnx")
    (folder / "report.md").write_text(REPORT.format(flags))
    return folder / "report.md"


def test_the_model_keeps_its_opset_and_is_reduced_to_a_valid_one(tmp_path):
    done = reduce(report_with(tmp_path, ""), output=tmp_path / "case")
    model = onnx.load(done.folder / "reduced.onnx")
    onnx.checker.check_model(model, full_check=True)
    assert [node.op_type for node in model.graph.node if node.op_type != "Constant"] == ["Resize"]
    assert model.opset_import[0].version == 10


@pytest.mark.slow
def test_the_import_step_counts_without_a_compile_command(tmp_path):
    report = report_with(tmp_path, "")
    report.write_text(re.sub("iree-compile .*", "", report.read_text()))
    assert reproduce(report, Options(toolchain="3.14.0")).verdict == "reproduced"


@pytest.mark.slow
def test_the_importers_flags_are_those_of_the_report(tmp_path):
    report = report_with(tmp_path, "--opset-version 17")
    assert reproduce(report, Options(toolchain="3.14.0")).verdict == "not-reproduced"


@pytest.mark.slow
@pytest.mark.parametrize(("scope", "verdict"), [("model", "reproduced"), ("w", "not-reproduced")])
def test_the_importers_archive_is_given_to_the_run(tmp_path, scope, verdict):
    text = """<ir_version: 8, opset_import: ["": 17]>
    g (float[2] x) => (float[2] y) <float[2] w = {3, 4}> { y = Add(x, w) }"""
    onnx.save(onnx.parser.parse_model(text), tmp_path / "net.onnx")
    (tmp_path / "report.md").write_text(f"""```
iree-import-onnx net.onnx --externalize-params --num-elements-threshold=1 --params-scope w -o a.mlir
iree-compile a.mlir --iree-hal-target-backends=vmvx -o a.vmfb
iree-run-module --module=a.vmfb --parameters={scope}=a_params.irpa --function=g --input=2xf32=1
module.c:130: NOT_FOUND; no provider registered that handles scopes like 'w'
```""")
    assert reproduce(tmp_path / "report.md", Options(toolchain="3.14.0")).verdict == verdict
