import importlib.util
import subprocess
import sys

import pytest

from tests.programs import REPORTS

pytestmark = pytest.mark.slow

EXPORT = """
import torch
class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.mix = torch.nn.Linear(6, 6)
    def forward(self, x):
        y = torch.roll(self.mix(x), -8, 1)
        return torch.tanh(y)
torch.manual_seed(0)
torch.export.save(torch.export.export(Net(), (torch.randn(2, 6),)), "model.pt2")
"""
COMPARING = """
import numpy as np, torch
from iree import compiler, runtime
ir = '''func.func @main(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = arith.negf %a : tensor<4xf32>
  return %0 : tensor<4xf32>
}'''
compiled = compiler.compile_str(ir, target_backends=["vmvx"])
module = runtime.load_vm_flatbuffer(compiled, backend="vmvx")
x = torch.arange(4.0, requires_grad=True)
torch.testing.assert_close(torch.tensor(module.main(x.detach().numpy()).to_host()), 7 - x)
"""


def needs(package):
    return pytest.mark.skipif(not importlib.util.find_spec(package), reason=f"needs {package}")


@needs("torch")
def test_a_wrong_op_of_an_export_is_traced_to_its_python_line(cli, tmp_path, standalone):
    (tmp_path / "net.py").write_text(EXPORT)
    subprocess.run([sys.executable, "net.py"], cwd=tmp_path, check=True)
    first = cli("reduce", "--json", "model.pt2").json["blame"]["first_wrong"]
    assert (first["op"], first["line"]) == ("torch.aten.roll", "net.py:8")
    reduced = (tmp_path / "model-reduced/reduced.mlir").read_text()
    assert "aten.roll" in reduced and "aten.linear" not in reduced and "aten.tanh" not in reduced
    assert standalone(tmp_path / "model-reduced")


@needs("torch")
def test_a_failed_assert_close_gives_the_expected_values(cli, tmp_path):
    (tmp_path / "compare.py").write_text(COMPARING)
    (run,) = cli("repro", "--json", "compare.py").json["runs"]
    assert run["failure"]["kind"] == "wrong-result"
    assert "4 of 4 elements" in run["failure"]["message"]


@needs("jax")
def test_xla_catches_what_two_backends_get_wrong_alike(cli):
    program = REPORTS / "suffix-sum-wrong/input.mlir"
    answer = cli("blame", "--json", "--against=xla", "--toolchain=3.9.0", program).json
    assert answer["first_wrong"]["op"] == "stablehlo.reduce_window"
    assert cli("repro", "--against=xla", program).returncode == 1
