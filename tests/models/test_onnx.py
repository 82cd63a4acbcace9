import numpy as np
import pytest

onnx = pytest.importorskip("onnx", reason="needs the onnx extra")
onnxruntime = pytest.importorskip("onnxruntime", reason="needs the onnx extra")
pytestmark = pytest.mark.slow

from tests.models.onnx_models import PLANTED, buried, computing_nodes, grid_sample  # noqa: E402


def test_a_wrong_node_is_named_and_handed_over_as_a_valid_model(cli, tmp_path, standalone):
    onnx.save(grid_sample("nearest"), tmp_path / "model.onnx")
    answer = cli("reduce", "--json", "model.onnx").json
    first, folder = answer["blame"]["first_wrong"], tmp_path / "model-reduced"
    assert (first["op"], first["name"], first["reason"]) == ("onnx.GridSample", PLANTED, "op")
    assert computing_nodes(folder / "reduced.onnx") == ["GridSample"]
    session = onnxruntime.InferenceSession(folder / "reduced.onnx")
    inputs = enumerate(session.get_inputs())
    (right,) = session.run(None, {e.name: np.load(folder / f"inputs/{at}.npy") for at, e in inputs})
    assert right.tobytes() == (folder / "expected/0.bin").read_bytes()
    assert "| Element | IREE | onnxruntime |" in (folder / "issue.md").read_text()
    assert standalone(folder)


def test_a_right_model_with_external_weights_and_an_old_opset_passes(cli, tmp_path):
    node = onnx.helper.make_node("Softmax", ["x"], ["y"], axis=1)
    model = buried(node, [(3, 32), (3, 32)], layers=1, opset=11)
    onnx.save(model, tmp_path / "MODEL.ONNX", "protobuf", save_as_external_data=True)
    done = cli("repro", "--input=image=-1..1,seed=3", "MODEL.ONNX")
    assert done.returncode == 1
    assert "onnxruntime" in done.stdout and "from opset 11" in done.stdout


def test_a_model_that_does_not_compile_stays_valid(cli, tmp_path):
    onnx.save(grid_sample("cubic"), tmp_path / "model.onnx")
    answer = cli("reduce", "--json", "model.onnx").json
    assert [each["name"] for each in answer["blame"]["model_ops"]] == [PLANTED]
    assert computing_nodes(tmp_path / "model-reduced/reduced.onnx") == ["GridSample"]


def test_the_users_own_test_is_given_models(cli, tmp_path):
    onnx.save(grid_sample("linear"), tmp_path / "model.onnx")
    (test := tmp_path / "keep.sh").write_text(
        '#!/bin/sh\ncase "$1" in *.onnx) grep -qa GridSample "$1";; *) exit 1;; esac\n'
    )
    test.chmod(0o755)
    assert cli("reduce", "--test=keep.sh", "model.onnx").returncode == 0
    assert computing_nodes(tmp_path / "model-reduced/reduced.onnx") == ["GridSample"]


@pytest.mark.parametrize("content", [b"", b"version https://git-lfs.github.com/spec/v1\n"])
def test_a_file_that_is_no_model_is_refused(cli, tmp_path, content):
    (tmp_path / "model.onnx").write_bytes(content)
    done = cli("reduce", "model.onnx")
    assert done.returncode == 2
    assert "model.onnx is not a valid model" in done.stderr
