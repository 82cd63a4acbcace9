"""Each place that can hold something of the user's has a marker, and none may reach a case."""

import re
import struct
import zipfile
from dataclasses import fields

import numpy as np
import pytest
from iree.runtime import ParameterIndex

from tests.programs import VMVX
from triage.core.blame import Blame
from triage.report.case_folder import POSTED, POSTED_OF_BLAME
from triage.sources.folder.record import Record

WEIGHT = np.float32(0.7310586)
BLOB = "04000000" + struct.pack("<f", WEIGHT).hex() * 4
MODEL = """// canary_comment
#place = loc("/srv/canary_folder/canary_net.py":23:1)
module @canary_module attributes {canary_key.author = "canary_author"} {
  util.global private @canary_global = dense_resource<canary_resource> : tensor<4xf32>
  util.global private @canary_scale = #stream.parameter.named<"model"::"canary_parameter"> \
: tensor<4xf32>
  func.func private @canary_layer(%canary_x: tensor<4xf32>) -> tensor<4xf32> {
    %w = util.global.load @canary_global : tensor<4xf32> loc("canary_node"(#place))
    %s = util.global.load @canary_scale : tensor<4xf32>
    %c = arith.constant dense<[0.7310586, 0.7310586, 0.7310586, 1.0]> : tensor<4xf32>
    %0 = stablehlo.custom_call @mine(%canary_x, %w, %s, %c) {backend_config = "canary_config"} \
: (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32> loc(#place)
    %1 = math.cosh %0 {canary_key.note = "canary_note"} : tensor<4xf32> loc("canary_other_node")
    return %1 : tensor<4xf32>
  }
  func.func @canary_entry(%a: tensor<4xf32> {jax.arg_info = "canary_argument"}) -> tensor<4xf32> {
    %0 = call @canary_layer(%a) : (tensor<4xf32>) -> tensor<4xf32>
    return %0 : tensor<4xf32>
  }
}
{-# dialect_resources: { builtin: { canary_resource: "0xBLOB" } } #-}
""".replace("BLOB", BLOB)
COMPILE = ["--", "iree-compile", "canary_file.mlir", *VMVX]


def leaks(folder):
    """The markers in the names and the bytes of all files, those in archives too."""
    found = set()
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        contents = [str(path.relative_to(folder)).encode(), path.read_bytes()]
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                contents += map(archive.read, archive.namelist())
        for data in contents:
            found |= {word.decode() for word in re.findall(rb"canary\w*", data)}
            spellings = (WEIGHT.tobytes(), WEIGHT.tobytes().hex().encode(), b"0.73105", b"7.3105")
            found |= {"weight" for each in spellings if each in data or each.upper() in data}
    return found


@pytest.fixture
def desk(tmp_path, monkeypatch):
    (home := tmp_path / "canary_home").mkdir()
    (work := home / "canary_project").mkdir()
    (work / "canary_file.mlir").write_text(MODEL)
    (work / "keep.sh").write_text('#!/bin/sh\ngrep -aq -e custom_call -e Mystery -e sinc "$1"\n')
    (work / "keep.sh").chmod(0o755)
    monkeypatch.setenv("IREE_TRIAGE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("MY_TOKEN", "canary_token")
    return work


@pytest.mark.parametrize(
    "words",
    [
        ["reduce", *COMPILE],
        ["reduce", "--all", *COMPILE],
        ["reduce", "--test=keep.sh", "canary_file.mlir"],
    ],
    ids=["reduce", "all", "test"],
)
def test_no_marker_of_ir_is_in_its_case(cli, desk, words):
    done = cli(words[0], "-o", "case", *words[1:], cwd=desk)
    assert done.returncode == 0, done.stderr
    assert leaks(desk / "case") == set()


def test_a_corpus_knows_only_the_names_of_its_sources(cli, desk):
    assert cli("corpus", "add", "--corpus=bugs", "--name=bug", *COMPILE, cwd=desk).returncode == 0
    assert leaks(desk / "bugs") <= {"canary_project", "canary_file"}


def test_what_the_failure_needs_stays_and_is_listed(cli, desk):
    (desk / "keep.sh").write_text('#!/bin/sh\ngrep -q canary_config "$1"\n')
    answer = cli("reduce", "--json", "-o", "case", "--test=keep.sh", "canary_file.mlir", cwd=desk)
    assert leaks(desk / "case") == {"canary_config"}
    assert "canary_config" in " ".join(answer.json["own_data"])


def test_a_case_that_is_cut_short_says_what_it_holds(cli, desk):
    answer = cli("reduce", "--json", "-o", "case", "--max-time=0.2", *COMPILE, cwd=desk).json
    assert not answer["finished"]
    if "all of your input" not in answer["own_data"]:
        assert leaks(desk / "case") <= {"weight"}
    (desk / "case/reduced.mlir").unlink()
    (desk / "case/test.mlir").unlink()
    assert leaks(desk / "case") <= {"weight"} or "all of your input" in answer["own_data"]


def test_parameters_and_inputs_lose_their_names(cli, desk):
    index = ParameterIndex()
    index.add_buffer("canary_parameter", np.full(16, 4, np.float32))
    index.create_archive_file(str(desk / "canary_archive.irpa"))
    np.save(desk / "canary_token.npy", np.full(16, 7, np.float32))
    (desk / "canary_file.mlir").write_text("""
util.global private @w = #stream.parameter.named<"model"::"canary_parameter"> : tensor<16xf32>
func.func @canary_entry(%x: tensor<16xf32>) -> tensor<16xf32> {
  %w = util.global.load @w : tensor<16xf32>
  %0 = arith.remf %x, %w : tensor<16xf32>
  return %0 : tensor<16xf32>
}""")
    run = "--parameters=model=canary_archive.irpa --function=canary_entry"
    run += " --input=@canary_token.npy --expected_output=16xf32=5"
    assert cli("reduce", "-o", "case", f"--run={run}", *COMPILE, cwd=desk).returncode == 0
    assert leaks(desk / "case") == set()
    assert cli("repro", "--json", "case", cwd=desk).json["verdict"] == "reproduced"


def test_a_string_is_no_directive_to_lit(cli, desk):
    (desk / "canary_file.mlir").write_text(MODEL.replace("@mine", '@"RUN: echo"'))
    assert cli("reduce", "-o", "case", *COMPILE, cwd=desk).returncode == 0
    tests = [*desk.glob("case/regression.mlir"), desk / "case/test.mlir"]
    assert [path for path in tests if "RUN: echo" in path.read_text().partition("END.")[0]] == []


def test_the_cases_of_an_edited_model_get_a_folder_of_their_own(cli, desk):
    first = cli("reduce", "--json", "--all", *COMPILE, cwd=desk).json["folder"]
    assert cli("reduce", "--json", "--all", *COMPILE, cwd=desk).json["folder"] == first
    (desk / "canary_file.mlir").write_text(MODEL.replace("math.cosh", "math.exp"))
    assert cli("reduce", "--json", "--all", *COMPILE, cwd=desk).json["folder"] == f"{first}-2"


def test_each_field_is_posted_or_withheld_on_purpose():
    withheld = {"model_ops", "costly_passes", "costly_dispatches"}
    assert {each.name for each in fields(Record)} == POSTED.keys()
    assert {each.name for each in fields(Blame)} - POSTED_OF_BLAME.keys() == withheld


def save_onnx(path):
    onnx = pytest.importorskip("onnx", reason="needs the onnx extra")
    h, real = onnx.helper, onnx.TensorProto.FLOAT
    x, y = (
        h.make_tensor_value_info(n, real, [512], "canary_doc") for n in ("canary_x", "canary_y")
    )
    weight = onnx.numpy_helper.from_array(np.linspace(WEIGHT, 2, 512, dtype="f"), "canary_weight")
    nodes = [
        h.make_node("Relu", ["canary_x"], ["canary_r"], "/canary_cut/Relu", "canary_trace"),
        h.make_node("Mystery", ["canary_r", "canary_weight"], ["canary_y"], "/canary_node/Mystery"),
    ]
    nodes[1].domain = "my.ops"
    graph = h.make_graph(nodes, "canary_graph", [x], [y], [weight], "canary_graph_doc")
    opsets = [h.make_opsetid("", 19), h.make_opsetid("my.ops", 1)]
    model = h.make_model(graph, opset_imports=opsets, ir_version=9, producer_name="canary_producer")
    h.set_model_props(model, {"author": "canary_author"})
    onnx.save(model, path, save_as_external_data=True, location="canary_data", size_threshold=0)


def save_torch(path):
    torch = pytest.importorskip("torch", reason="needs the torch extra")

    class canary_net(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.canary_weight = torch.nn.Parameter(torch.linspace(float(WEIGHT), 2, 64))

        def forward(self, canary_x):
            return torch.sinc(canary_x * self.canary_weight)

    example = torch.linspace(float(WEIGHT), 3, 64)
    torch.export.save(torch.export.export(canary_net(), (example,)), path)


@pytest.mark.slow
@pytest.mark.parametrize("option", ["--offline", "--all", "--test=keep.sh"])
@pytest.mark.parametrize(("suffix", "save"), [(".onnx", save_onnx), (".pt2", save_torch)])
def test_no_marker_of_a_model_is_in_its_case(cli, desk, suffix, save, option):
    save(model := desk / f"canary_file{suffix}")
    done = cli("reduce", "--json", "-o", "case", option, model, cwd=desk)
    assert done.returncode == 0, done.stdout
    assert leaks(desk / "case") == set()
    if (suffix, option) == (".onnx", "--offline"):  # The user does get the name.
        assert done.json["blame"]["model_ops"][0]["name"] == "/canary_node/Mystery"


@pytest.mark.slow
def test_no_marker_of_a_model_is_in_the_case_of_its_wrong_result(cli, desk):
    onnx = pytest.importorskip("onnx", reason="needs the onnx extra")
    model = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["": 17], producer_name: "canary_producer">
        canary_graph (float[8] canary_in) => (float[8] canary_out)
        { canary_out = Log(canary_in) }""")
    onnx.save(model, desk / "canary_file.onnx")
    assert cli("reduce", "--finite", "-o", "case", "canary_file.onnx", cwd=desk).returncode == 0
    assert leaks(desk / "case") == set()
