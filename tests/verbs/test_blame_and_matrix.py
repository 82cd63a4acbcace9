import pytest

from tests.programs import (
    CPU,
    CRASH,
    GOOD,
    TASKS,
    THREADS,
    UNSIGNED,
    VMVX,
    VULKAN,
    WRONG,
    compiling,
)


def test_an_error_in_a_dispatch(cli, tmp_path):
    answer = cli("blame", "--json", *compiling(tmp_path, UNSIGNED, VULKAN)).json
    assert (answer["phase"], answer["pass"]) == ("executable-targets", "iree-convert-to-spirv")
    assert answer["dispatch"].startswith("main_dispatch_0")
    assert answer["lines"] == [3]


def test_a_crash_with_no_location_gets_its_lines_by_cutting(cli, tmp_path):
    done = cli("blame", *compiling(tmp_path, CRASH))
    assert "phase      dispatch-creation" in done.stdout
    assert done.stdout.splitlines()[-1].startswith("      4  %1 = stablehlo.convolution")


def test_it_is_said_when_no_op_is_found(cli, tmp_path, faulty_tool):
    (tmp_path / "a.mlir").write_text(GOOD)
    done = cli("blame", "--", faulty_tool("kill -SEGV $$"), "--cse", "a.mlir")
    assert "No op of the input could be tied to it" in done.stdout


def test_a_wrong_result_gets_its_line(cli, tmp_path):
    answer = cli("blame", "--json", "--against=llvm-cpu", *compiling(tmp_path, WRONG, VMVX)).json
    assert (answer["phase"], answer["lines"]) == ("runtime", [4])


@pytest.mark.slow
def test_the_maker_of_an_op_in_a_compile_that_passes(cli, tmp_path):
    command = compiling(tmp_path, GOOD, [*CPU, "--compile-to=flow"])
    made = cli("blame", "--json", "--op=linalg.generic", *command)
    assert (made.returncode, made.json["introduced_by"]) == (0, "convert-elementwise-to-linalg")
    assert "math.exp is in the input" in cli("blame", "--op=math.exp", *command).stdout
    assert cli("blame", "--op=no.such", *command).returncode == 1
    assert cli("blame", *command).returncode == 1


def test_a_thread_gets_the_pass_that_failed_and_the_one_that_made_the_op(cli):
    thread = THREADS / "inline-hal.txt"
    answer = cli(
        "blame", "--json", "--offline", "--toolchain=3.14.0", "--op=hal.fence.create", thread
    )
    assert answer.json["pass"] == "iree-hal-loader-conversion"
    assert answer.json["introduced_by"] == "torch-iree-func-conversion"


@pytest.mark.slow
def test_a_crash_in_llvm_gets_its_llvm_ir(cli, tmp_path):
    program = (TASKS / "patch_mask_reduce_hip/best.mlir").read_text()
    flags = ["--iree-hal-target-device=hip", "--iree-rocm-target=gfx942"]
    answer = cli("reduce", "--json", *compiling(tmp_path, program, flags)).json
    assert answer["argv"][2:-2] == flags
    assert f"@{answer['blame']['dispatch']}" in (tmp_path / "model-reduced/llvm.ll").read_text()


def test_the_matrix_has_all_six_targets(cli, tmp_path):
    targets = cli("matrix", "--json", *compiling(tmp_path, UNSIGNED, VULKAN)).json["targets"]
    assert list(targets) == ["llvm-cpu", "vmvx", "vulkan", "cuda", "hip", "metal"]
    assert [name for name, cell in targets.items() if cell["result"] != "passes"] == ["vulkan"]
    assert not any(cell["ran"] for cell in targets.values())


def test_architectures_and_levels_get_rows_of_their_own(cli, tmp_path):
    options = [
        "--target=vulkan",
        "--arch=vulkan=vp_android_baseline_2022,rdna3",
        "--opt-level=0,O2",
    ]
    rows = cli("matrix", *options, *compiling(tmp_path, UNSIGNED, VULKAN)).stdout.splitlines()[2:]
    assert [row.split(maxsplit=3)[1:] for row in rows] == [
        ["vp_android_baseline_2022", "O0", "same failure"],
        ["vp_android_baseline_2022", "O2", "same failure"],
        ["rdna3", "O0", "compiled"],
        ["rdna3", "O2", "compiled"],
    ]


def test_a_run_step_is_compared_with_the_cpu(cli, tmp_path):
    options = ["--json", "--run=--function=main", "--target=llvm-cpu,vmvx,metal"]
    targets = cli("matrix", *options, *compiling(tmp_path, WRONG, [])).json["targets"]
    cells = [(cell["result"], cell["ran"]) for cell in targets.values()]
    assert cells == [("passes", True), ("same", True), ("cannot-run", False)]
