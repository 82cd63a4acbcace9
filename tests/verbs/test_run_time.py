import shutil

import numpy as np
import pytest

from tests.programs import CPU, GOOD, REPORTS, VMVX, VULKAN, WRONG, compiling
from triage.core.case import Command
from triage.projects.iree.devices import devices_for, is_present
from triage.projects.iree.find import installed
from triage.projects.iree.tools import COMPILER

GATHER = (REPORTS / "masked-gather-runtime-segv/input.mlir").read_text()
OUT_OF_BOUNDS = "--function=embed_or_zero --input=8x32xf32=1 '--input=4xi32=0 2000000000 3 7'"


def test_a_wrong_result_is_cut_at_the_first_op_that_differs(cli, tmp_path, standalone):
    answer = cli("reduce", "--json", "--against=llvm-cpu", *compiling(tmp_path, WRONG, VMVX)).json
    folder = tmp_path / "model-reduced"
    assert "convert %arg0 : (tensor<f32>) -> tensor<i32>" in (folder / "reduced.mlir").read_text()
    assert (answer["ops_after"], answer["failure"]["kind"]) == (4, "wrong-result")
    assert (answer["targets"]["vmvx"], answer["targets"]["llvm-cpu"]) == ("same", "passes")
    given = np.load(folder / "inputs/0.npy")
    assert np.fromfile(folder / "expected/0.bin", np.int32) == np.trunc(given) != np.rint(given)
    issue = (folder / "issue.md").read_text()
    assert f"--input=f32={given!s} --expected_output=i32={int(given)}" in issue
    assert issue.startswith("# [vmvx] Wrong result from stablehlo.convert\n")
    assert "--iree-hal-local-target-device-backends=llvm-cpu" in issue
    assert standalone(folder)
    assert cli("repro", folder).returncode == 0
    for name in ("repro.sh", "test.mlir"):  # As a fixed vmvx would behave.
        (folder / name).write_text((folder / name).read_text().replace("=vmvx", "=llvm-cpu"))
    assert not standalone(folder)


@pytest.mark.slow
def test_a_wrong_result_of_half_bytes_is_reduced(cli, tmp_path, standalone):
    program = """func.func @main(%a: tensor<8xf32>) -> tensor<8xi4> {
      %0 = stablehlo.sine %a : tensor<8xf32>
      %1 = stablehlo.exponential %0 : tensor<8xf32>
      %2 = stablehlo.convert %1 : (tensor<8xf32>) -> tensor<8xi32>
      %3 = stablehlo.convert %2 : (tensor<8xi32>) -> tensor<8xi4>
      return %3 : tensor<8xi4>
    }"""
    answer = cli("reduce", "--json", "--against=llvm-cpu", *compiling(tmp_path, program, VMVX)).json
    assert answer["ops_after"] == 4
    assert all(note.startswith("regression.mlir") for note in answer["notes"])
    assert standalone(tmp_path / "model-reduced")


def test_expected_values_that_nothing_gives_are_not_cut_around(cli, tmp_path, standalone):
    run = "--run=--function=main --input=4xf32=0 --expected_output=4xf32=7"
    program = GOOD + GOOD.replace("@main", "@unused")
    answer = cli("reduce", "--json", run, *compiling(tmp_path, program, VMVX)).json
    assert (answer["ops_before"], answer["ops_after"]) == (9, 5)
    assert "Only unused parts were removed" in answer["notes"][0]
    assert standalone(tmp_path / "model-reduced")


def test_a_difference_says_how_many_the_worst_and_where(cli, tmp_path):
    run = "--run=--input=4xf32=0 '--expected_output=4xf32=1 1.5 4 1'"
    done = cli("repro", run, *compiling(tmp_path, GOOD, VMVX))
    assert (
        "2 of 4 elements of result 0 differ; the worst, at [2], is 1.0, expected 4.0" in done.stdout
    )
    assert cli("repro", run, "--atol=3", *compiling(tmp_path, GOOD, VMVX)).returncode == 1


@pytest.mark.parametrize("against", ["llvm-cpu", " ".join(CPU), "--iree-opt-level=O2"])
def test_rounding_is_no_wrong_result(cli, tmp_path, against):
    answer = cli("repro", "--json", f"--against={against}", *compiling(tmp_path, GOOD, VMVX)).json
    assert (answer["verdict"], answer["runs"][0]["ran"]) == ("not-reproduced", True)


def test_a_status_error(cli, tmp_path):
    done = cli("repro", "--json", f"--run={OUT_OF_BOUNDS}", *compiling(tmp_path, GATHER, VMVX))
    assert (done.json["failure"]["stage"], done.json["failure"]["kind"]) == ("run", "status")


@pytest.mark.parametrize("debugger", ["gdb", "lldb"])
def test_a_crash_gets_its_stack_its_dispatch_and_a_caution(cli, tmp_path, monkeypatch, debugger):
    (tools := tmp_path / "tools").mkdir()
    for name in (debugger, "ld"):
        (tools / name).symlink_to(shutil.which(name) or pytest.skip(f"needs {name}"))
    monkeypatch.setenv("PATH", str(tools))
    answer = cli("repro", "--json", f"--run={OUT_OF_BOUNDS}", *compiling(tmp_path, GATHER)).json
    functions = [frame["function"] for frame in answer["failure"]["frames"]]
    assert functions[0].startswith("embed_or_zero_dispatch_0")
    assert "iree_thread_start_routine" in functions
    assert "may itself read out of bounds" in answer["notes"][0]


def test_seeded_indices_are_in_bounds(cli, tmp_path):
    answer = cli("repro", "--json", "--against=vmvx", *compiling(tmp_path, GATHER)).json
    assert answer["verdict"] == "not-reproduced"


@pytest.mark.parametrize(
    "element", ["f16", "bf16", "f8E4M3FN", "i1", "i8", "i64", "index", "complex<f32>"]
)
def test_inputs_are_seeded_for_each_element_type(cli, tmp_path, element):
    type_ = f"tensor<?x3x{element}>"
    program = f"func.func @f(%a: {type_}, %n: i32) -> {type_} {{ return %a : {type_} }}"
    command = compiling(tmp_path, program, VMVX)
    assert cli("repro", "--json", "--against=llvm-cpu", *command).json["latest"] == "passes"


def test_a_module_that_never_ends_is_a_hang(cli, tmp_path):
    spin = """func.func @main(%go: i32) {
      %zero = arith.constant 0 : i32
      cf.br ^loop
    ^loop:
      %seen = util.optimization_barrier %go : i32
      %again = arith.cmpi ne, %seen, %zero : i32
      cf.cond_br %again, ^loop, ^end
    ^end:
      return
    }"""
    options = ["--json", "--timeout=3", "--run=--input=1"]
    failure = cli("repro", *options, *compiling(tmp_path, spin, VMVX)).json["failure"]
    assert (failure["stage"], failure["kind"]) == ("run", "hang")


@pytest.mark.skipif(is_present("metal", installed()), reason="this machine has a Metal device")
def test_without_the_device_it_is_compiled_and_not_run(cli, tmp_path):
    command = compiling(tmp_path, GOOD, ["--iree-hal-target-device=metal"])
    done = cli("repro", "--json", "--against=llvm-cpu", *command)
    assert (done.returncode, done.json["latest"]) == (2, "cannot-run")
    assert "compiled, not run" in done.json["reason"]


@pytest.mark.parametrize("device", ["hip", "amdgpu"])
def test_each_device_of_an_amd_gpu_has_its_own_driver(device):
    command = Command(COMPILER, (f"--iree-hal-target-device={device}",))
    assert devices_for(command, None) == [device]


@pytest.mark.slow
@pytest.mark.skipif(
    not is_present("vulkan", installed()), reason="needs mesa-vulkan-drivers, or a Vulkan GPU"
)
def test_vulkan_runs_and_agrees_with_the_cpu(cli, tmp_path):
    done = cli(
        "matrix", "--against=llvm-cpu", "--target=vulkan", *compiling(tmp_path, GOOD, VULKAN)
    )
    assert "vulkan  ran and agreed" in done.stdout
