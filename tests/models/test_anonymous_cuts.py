"""Markers in every place of a model that can hold text or values must not reach its cut."""

import zipfile

import numpy as np
import pytest

pytestmark = pytest.mark.slow

EVERYTHING = ["metadata", "name", "weight", "input"]
WEIGHT = np.linspace(3, 4, 16, dtype="f")
MARKED = """
<ir_version: 10, opset_import: ["": 19, "SECRET.domain": 1], producer_name: "SECRET1",
 domain: "SECRET2", doc_string: "SECRET3", metadata_props: ["SECRET4": "SECRET5"]>
SECRET6 (float[SECRET7, 16] SECRET8, bool SECRET9) => (float[SECRET7, 16] SECRET10) {
  [SECRET11] SECRET12 = Pow(SECRET8, SECRET13)
  SECRET14 = SECRET.domain.SECRET15 <SECRET16 = 0.5> (SECRET12)
  SECRET10 = If (SECRET9) <
    then_branch = SECRET17 () => (float[SECRET7, 16] SECRET18) { SECRET18 = Relu(SECRET14) },
    else_branch = SECRET19 () => (float[SECRET7, 16] SECRET20) { SECRET20 = Neg(SECRET14) }>
}
<domain: "SECRET.domain", opset_import: ["": 19], doc_string: "SECRET21">
SECRET15 <SECRET16> (SECRET22) => (SECRET23)
{ SECRET23 = Elu <alpha: float = @SECRET16> (SECRET22) }
"""


@pytest.fixture
def marked_onnx(tmp_path):
    onnx = pytest.importorskip("onnx", reason="needs the onnx extra")
    model = onnx.parser.parse_model(MARKED)
    model.graph.initializer.append(onnx.numpy_helper.from_array(WEIGHT, "SECRET13"))
    for part in (*model.graph.node, *model.graph.input, *model.graph.initializer):
        part.doc_string = "SECRET24"
    path = tmp_path / "model.onnx"
    onnx.save(model, path, save_as_external_data=True, location="SECRET25", size_threshold=0)
    return path


def test_a_cut_onnx_model_runs_and_has_no_marker(marked_onnx, tmp_path):
    from triage.execution.frameworks.triage_worker import onnx_actions

    part = tmp_path / "part.onnx"
    assert not onnx_actions.cut(str(marked_onnx), range(3), EVERYTHING, str(part))["private"]
    assert b"SECRET" not in part.read_bytes() and WEIGHT.tobytes() not in part.read_bytes()
    (result,) = onnx_actions.run(str(part), [np.ones((2, 16), "f"), np.array(False)])
    assert (result == -1).all()


def test_only_the_name_that_the_test_needs_stays_and_is_listed(cli, marked_onnx, tmp_path):
    (test := tmp_path / "keep.sh").write_text('#!/bin/sh\ngrep -qa SECRET11 "$1"\n')
    test.chmod(0o755)
    answer = cli("reduce", "--json", "--test=keep.sh", "-o", "case", marked_onnx).json
    data = (tmp_path / "case/reduced.onnx").read_bytes()
    assert data.count(b"SECRET") == 1 and WEIGHT.tobytes() not in data
    assert "names from your model" in answer["own_data"]
    assert "weights of your model" not in answer["own_data"]


def test_a_cut_export_has_no_marker_and_keeps_its_open_size(tmp_path):
    torch = pytest.importorskip("torch", reason="needs the torch extra")
    from triage.execution.frameworks.triage_worker import torch_actions

    class SecretNet(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.secret_layer = torch.nn.Linear(16, 16)
            self.secret_layer.bias.data = torch.tensor(WEIGHT)

        def forward(self, secret_input):
            return {"secret_output": self.secret_layer(secret_input).relu()}

    example, open_ = torch.tensor(WEIGHT + 1).repeat(3, 1), ({0: torch.export.Dim("secret")},)
    program = torch.export.export(SecretNet(), (example,), dynamic_shapes=open_)
    torch.export.save(program, whole := tmp_path / "secret.pt2")
    part = tmp_path / "part.pt2"
    assert not torch_actions.cut(str(whole), range(2), EVERYTHING, str(part))["private"]
    with zipfile.ZipFile(part) as archive:
        data = b"".join(name.encode() + archive.read(name) for name in archive.namelist())
    for marker in (b"secret", b"Secret", b".py", WEIGHT.tobytes(), (WEIGHT + 1).tobytes()):
        assert marker not in data
    assert torch_actions.run(str(part), [np.ones((5, 16), "f")])[0].shape == (5, 16)
    kept = torch_actions.cut(str(whole), [0], ["name"], str(part))["private"]
    assert {item.split()[0] for item in kept} == {"weight", "input"}
