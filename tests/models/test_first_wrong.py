"""What needs no framework: bare IR, --finite, dispatches and locations."""

import sys

import numpy as np
import pytest

from tests.programs import GOOD, VMVX, compiling

OVERFLOW = """func.func @main(%x: tensor<4xf16>) -> tensor<4xf16> {
  %0 = stablehlo.abs %x : tensor<4xf16> loc("/norm/abs")
  %1 = stablehlo.multiply %0, %x : tensor<4xf16> loc("/norm/<square>")
  %2 = stablehlo.divide %1, %1 : tensor<4xf16> loc("/norm/divide")
  return %2 : tensor<4xf16>
}"""
THREE_DISPATCHES = """func.func @main(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = math.absf %a : tensor<4xf32>
  %1 = util.optimization_barrier %0 : tensor<4xf32>
  %four = arith.constant dense<4.0> : tensor<4xf32>
  %2 = arith.remf %1, %four : tensor<4xf32>
  %3 = util.optimization_barrier %2 : tensor<4xf32>
  %4 = arith.negf %3 : tensor<4xf32>
  return %4 : tensor<4xf32>
}"""


def test_the_first_overflow_is_named_whole(cli, tmp_path):
    (tmp_path / "model.mlir").write_text(OVERFLOW)
    np.save(tmp_path / "large.npy", np.full(4, 300, "f2"))
    answer = cli("blame", "--json", "--finite", "--input=large.npy", "model.mlir").json
    first = answer["first_wrong"]
    assert (first["name"], first["reason"]) == ("/norm/<square>", "overflow")
    assert "in f32 it reaches 90000" in first["explanation"]
    assert answer["dispatch"].startswith("main_dispatch_0")
    assert cli("repro", "--finite", "--input=1..2", "model.mlir").returncode == 1


def test_the_first_wrong_dispatch_is_named_and_the_error_is_plotted(cli, tmp_path):
    options = ["--json", "--against=llvm-cpu", "--run=--input=4xf32=7", "--html=error.html"]
    answer = cli("blame", *options, *compiling(tmp_path, THREE_DISPATCHES, VMVX)).json
    assert (answer["first_wrong"]["op"], answer["first_wrong"]["max_error"]) == ("arith.remf", 4)
    assert answer["dispatch"].startswith("main_dispatch_1")
    page = (tmp_path / "error.html").read_text()
    assert page.count("<circle") == len(answer["first_wrong"]["errors"]) > 2
    assert page.count('class="first"') == 1


@pytest.mark.slow
def test_against_a_release_the_pass_that_differs_is_shown(cli, tmp_path):
    program = """func.func @main(%a: tensor<4xf32>) -> tensor<4xf32> {
      %0 = arith.addf %a, %a : tensor<4xf32>
      %1 = arith.subf %a, %0 : tensor<4xf32>
      return %1 : tensor<4xf32>
    }"""
    options = ["--json", "--toolchain=3.3.0", "--against=3.14.0"]
    answer = cli("blame", *options, *compiling(tmp_path, program, VMVX)).json
    assert answer["pass"] and answer["diff"].startswith("--- 3.14.0\n+++ 3.3.0\n")


def test_a_failure_is_traced_to_its_python_line(cli, tmp_path):
    (tmp_path / "model.mlir").write_text("""func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
      %0 = stablehlo.custom_call @solve(%x) : (tensor<4xf32>) -> tensor<4xf32>
          loc(callsite("/lib/site-packages/jax/a.py":3:1 at "/home/ada/net.py":23:4))
      return %0 : tensor<4xf32>
    }""")
    (op,) = cli("blame", "--json", "--target=vmvx", "model.mlir").json["model_ops"]
    assert (op["op"], op["line"]) == ("stablehlo.custom_call", "net.py:23")


def test_an_error_at_a_named_op_is_reduced_without_the_name(cli, tmp_path):
    (tmp_path / "model.mlir").write_text("""func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
      %0 = stablehlo.tanh %x : tensor<4xf32> loc("/secret/tanh")
      %1 = stablehlo.custom_call @solve(%0) : (tensor<4xf32>) -> tensor<4xf32> loc("/secret/a): b")
      return %1 : tensor<4xf32>
    }""")
    answer = cli("reduce", "--json", "--target=vmvx", "model.mlir").json
    assert [op["name"] for op in answer["blame"]["model_ops"]] == ["/secret/a): b"]
    assert answer["failure"]["message"].startswith("failed to legalize")
    assert "loc(" not in (tmp_path / "model-reduced/reduced.mlir").read_text()


def test_an_export_for_shardy_gets_the_setting_that_avoids_it(cli, tmp_path):
    (tmp_path / "model.mlir").write_text(f'sdy.mesh @mesh = <["a"=1]>\n{GOOD}')
    done = cli("reduce", "model.mlir")
    assert done.returncode == 2
    assert "jax_use_shardy_partitioner=False" in done.stderr


def test_a_missing_framework_is_named_with_the_command_that_installs_it(cli, tmp_path):
    (bare := tmp_path / "python").write_text(f'#!/bin/sh\nexec {sys.executable} -S "$@"\n')
    bare.chmod(0o755)
    (tmp_path / "model.onnx").write_bytes(b"\x08\x0a")
    done = cli("repro", f"--python={bare}", "model.onnx")
    assert done.returncode == 2
    assert f"{bare} " in done.stderr and " onnx onnxruntime`" in done.stdout + done.stderr


def test_a_torch_export_from_a_report_needs_consent(cli, tmp_path):
    (tmp_path / "model.pt2").write_bytes(b"PK")
    (tmp_path / "report.md").write_text("The results of the attached model.pt2 are wrong.\n")
    done = cli("repro", "report.md")
    assert done.returncode == 2
    assert "--allow-exec" in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("given", "said"),
    [("5", "as 4xf32, and --input gives it the shape 5"), ("y=4", "No input is named 'y'")],
)
def test_an_input_that_does_not_fit_is_refused(cli, tmp_path, given, said):
    (tmp_path / "model.mlir").write_text(GOOD)
    done = cli("repro", "--finite", f"--input={given}", "model.mlir")
    assert done.returncode == 2
    assert said in done.stdout + done.stderr
