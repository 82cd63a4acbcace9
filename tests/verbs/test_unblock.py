"""reduce --all, workaround, passing neighbours and slow compiles."""

import subprocess

import pytest
from packaging.version import Version

from tests.programs import CPU, HANG, REPORTS, VMVX, VULKAN, compiling, elementwise
from triage.diagnosis.workarounds.changes import switches_in
from triage.projects.iree.find import installed

HALF_MATMUL = """!t = tensor<16x16xf16>
func.func @main(%x: !t, %w: !t) -> !t {
  %0 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (!t, !t) -> !t
  %1 = stablehlo.tanh %0 : !t
  return %1 : !t
}"""


def calling(*names):
    """A chain of custom calls, with an op that compiles after each."""
    lines = [
        f"%c{n} = stablehlo.custom_call @{name}(%{n}) : (T) -> T\n"
        f"%{n + 1} = stablehlo.add %c{n}, %a : T"
        for n, name in enumerate(names)
    ]
    last = f"%r = stablehlo.negate %{len(names)} : T"
    return elementwise("\n".join(["%0 = stablehlo.tanh %a : T", *lines, last]))


def test_each_distinct_blocker_gets_one_case(cli, tmp_path):
    program = calling("rotary", *["norm"] * 20, "rotary")
    answer = cli("reduce", "--all", "--json", *compiling(tmp_path, program, VMVX)).json
    counts = {}
    for case in answer["cases"]:
        text = (tmp_path / case["folder"] / "reduced.mlir").read_text()
        (name,) = [name for name in ("rotary", "norm") if name in text]
        counts[name] = case["count"], case["ops_after"]
    assert counts == {"rotary": (2, 4), "norm": (20, 4)}
    assert answer["rest_passes"]


@pytest.mark.slow
def test_each_workaround_makes_a_module_and_says_what_it_costs(cli, tmp_path):
    source = compiling(tmp_path, HALF_MATMUL, [*VULKAN, "-o", "my.vmfb"])
    found = cli("workaround", "--json", "--max-downloads=0", *source).json["workarounds"]
    assert found[0]["kind"] == "flags" and VULKAN[0] in found[0]["argv"]
    assert any("--iree-input-promote-f16-to-f32" in each["argv"] for each in found)
    assert any("GPU" in each["cost"] and not each["ran"] for each in found)
    for each in (each for each in found if each["toolchain"] == installed().version):
        (tmp_path / "my.vmfb").unlink(missing_ok=True)
        argv = [*installed().launcher("iree-compile"), *each["argv"][1:]]
        subprocess.run(argv, cwd=tmp_path, check=True, capture_output=True)
        assert b"main" in (tmp_path / "my.vmfb").read_bytes()


def test_nothing_is_offered_for_an_op_that_nothing_compiles(cli, tmp_path):
    source = compiling(tmp_path, calling("rotary"), VMVX)
    done = cli("workaround", "--json", "--offline", "--max-downloads=0", *source)
    assert (done.returncode, done.json["workarounds"]) == (1, [])
    assert done.json["tried"] > 0


@pytest.mark.slow
def test_a_later_release_is_a_workaround(cli):
    program = REPORTS / "parameter-slice-segv/input.mlir"
    options = ["--json", "--toolchain=3.11.0", "--max-downloads=0"]
    found = cli("workaround", *options, "--", "iree-compile", program, *CPU).json["workarounds"]
    releases = [Version(each["toolchain"]) for each in found if each["kind"] == "release"]
    assert releases and max(releases) >= Version("3.12")


def test_no_flag_that_drops_work_or_silences_a_check_is_tried():
    names = {each.name for each in switches_in(installed().help_text("iree-compile"))}
    assert "--iree-opt-const-eval" in names
    assert not names & {"--iree-execution-model", "--iree-llvmcpu-fail-on-large-vector"}


@pytest.mark.slow
def test_blame_names_the_pass_that_takes_the_time(cli, tmp_path):
    answer = cli("blame", "--json", "--slow", "--timeout=6", *compiling(tmp_path, HANG)).json
    assert answer["failure"]["kind"] in ("slow", "hang")
    assert answer["costly_passes"][0]["name"] == answer["pass"]
