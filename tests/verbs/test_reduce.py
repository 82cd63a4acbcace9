import shutil
import subprocess

import pytest

from tests.programs import CPU, CRASH, GOOD, HANG, TASKS, UNSIGNED, VULKAN, compiling
from triage.projects.iree.find import installed


def test_a_crash_becomes_a_case_folder_that_stands_alone(cli, tmp_path, standalone):
    flags = [*CPU, "--iree-opt-level=O1", "--iree-vm-target-truncate-unsupported-floats"]
    (tmp_path / "model.vmfb").write_text("the user's own")
    done = cli("reduce", "--json", *compiling(tmp_path, CRASH, flags), "-o", "model.vmfb")
    answer = done.json
    assert done.returncode == 0
    assert (answer["ops_before"], answer["ops_after"], answer["finished"]) == (7, 4, True)
    assert answer["argv"] == ["iree-compile", "reduced.mlir", CPU[0], "-o", "out.vmfb"]
    assert answer["failure"]["signal"] == "SIGSEGV"
    assert (tmp_path / "model.mlir").read_text() == CRASH
    assert (tmp_path / "model.vmfb").read_text() == "the user's own"

    folder = (tmp_path / "model-reduced").rename(tmp_path / "moved é here")
    files = (
        "case.toml issue.md lit.cfg.py pass.mlir reduced.mlir regression.mlir repro.sh test.mlir"
    )
    assert sorted(path.name for path in folder.iterdir()) == files.split()
    reduced, issue = ((folder / name).read_text() for name in ("reduced.mlir", "issue.md"))
    assert reduced.startswith("func.func @main(%arg0: ")
    assert reduced.endswith("  return %0 : tensor<1x1x1xcomplex<f32>>\n}\n")
    assert reduced in issue
    assert "fillStructuredOpRegion" in issue
    assert "`iree-dispatch-creation-tensor-pad-to-tensor-insert-slice`" in issue
    assert "fails the same way on: llvm-cpu, vmvx, vulkan, cuda, hip, metal" in issue
    assert "/tmp" not in issue + (folder / "case.toml").read_text()
    assert standalone(folder)
    replay = [*installed().launcher("iree-opt"), "--run-reproducer", folder / "pass.mlir"]
    assert subprocess.run(replay, capture_output=True).returncode == -11
    assert cli("repro", folder).returncode == 0


def test_the_case_passes_once_the_bug_is_gone(cli, tmp_path, standalone):
    """With no target, a fixed compiler would still fail, so one is added."""
    assert cli("reduce", "-o", "case", *compiling(tmp_path, CRASH, [])).returncode == 0
    reduced, test = (tmp_path / "case" / name for name in ("reduced.mlir", "test.mlir"))
    test.write_text(test.read_text().replace(reduced.read_text(), GOOD))
    reduced.write_text(GOOD)
    assert not standalone(tmp_path / "case")


def test_an_error_is_aimed_at_and_the_terminal_ends_with_the_ir(cli, tmp_path):
    done = cli("reduce", *compiling(tmp_path, UNSIGNED, VULKAN))
    assert "%0 = stablehlo.compare LT, %arg0, %arg1" in done.stdout
    assert done.stdout.splitlines()[-1].startswith("The case is in model-reduced")
    issue = (tmp_path / "model-reduced/issue.md").read_text()
    assert issue.startswith("# [vulkan] Error: bitwidth emulation is not implemented")
    assert "- Dispatch: `main_dispatch_0" in issue
    assert "reduced.mlir:2:8: error:" in issue


def test_an_onnx_op_is_named_in_the_title_and_any_terminal_can_show_it(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    type_ = "!torch.vtensor<[2],f32>"
    program = f"""func.func @main(%a: {type_}) -> {type_}
        attributes {{torch.onnx_meta.opset_version = 20 : si64}} {{
      %0 = torch.operator "onnx.Unheard"(%a) : ({type_}) -> {type_}
      return %0 : {type_}
    }}"""
    lines = cli("reduce", "-o", "café", *compiling(tmp_path, program)).stdout.splitlines()
    assert lines[0].startswith("Error: failed to legalize operation 'onnx.Unheard'")
    assert lines[-1].startswith("The case is in caf\\xe9;")


@pytest.mark.slow
def test_a_model_keeps_its_own_cause_at_any_number_of_jobs(cli, tmp_path):
    command = ["--", "iree-compile", TASKS / "torch_resnet_circular/input.mlir", *CPU]
    answers = [cli("reduce", "--json", "-j", j, "-o", j, *command).json for j in "13"]
    one, three = ((tmp_path / j / "reduced.mlir").read_text() for j in "13")
    assert one == three
    assert '"circular"' in one
    assert answers[0]["ops_after"] == 8
    assert answers[0]["oracle_calls"] == answers[1]["oracle_calls"] < 30


def test_bytecode_from_stdin_with_a_host_cpu_and_an_unneeded_file(cli, tmp_path):
    argv = [*installed().launcher("iree-opt"), "--emit-bytecode", "-o", tmp_path / "a.mlirbc"]
    subprocess.run(argv, input=CRASH.encode(), check=True)
    (tmp_path / "spec.mlir").write_text("module {}")
    flags = [CPU[0], "--iree-llvmcpu-target-cpu=host", "--iree-codegen-tuning-spec-path=spec.mlir"]
    with (tmp_path / "a.mlirbc").open() as stdin:
        answer = cli("reduce", "--json", "--", "iree-compile", "-", *flags, stdin=stdin).json
    assert answer["ops_after"] == 4
    assert answer["argv"][2:-2] == [CPU[0]]


def test_a_needed_file_is_copied_into_the_case(cli, tmp_path, standalone):
    (tmp_path / "my spec.mlir").write_text("""module attributes {transform.with_named_sequence} {
      transform.named_sequence @__transform_main(%root: !transform.any_op) {
        %ops = transform.structured.match ops{["math.exp"]} in %root
            : (!transform.any_op) -> !transform.any_op
        transform.foreach %ops : !transform.any_op {
        ^bb0(%op: !transform.any_op):
          %bad = transform.cast %op : !transform.any_op to !transform.op<"math.log">
        }
        transform.yield
      }
    }""")
    flags = [*CPU, "--iree-preprocessing-transform-spec-filename=my spec.mlir"]
    answer = cli("reduce", "--json", "-o", "case", *compiling(tmp_path, GOOD, flags)).json
    assert "--iree-preprocessing-transform-spec-filename=files/my spec.mlir" in answer["argv"]
    (tmp_path / "my spec.mlir").unlink()
    assert standalone(tmp_path / "case")
    assert cli("repro", "case").returncode == 0


def test_a_split_file_and_a_pipeline_come_down_to_one_chunk_and_one_pass(cli, tmp_path):
    padding = """func.func @pad(%a: tensor<2xcomplex<f32>>) -> tensor<3xcomplex<f32>> {
      %zero = complex.constant [0.0 : f32, 0.0 : f32] : complex<f32>
      %0 = tensor.pad %a low[0] high[1] {
      ^bb0(%i: index):
        tensor.yield %zero : complex<f32>
      } : tensor<2xcomplex<f32>> to tensor<3xcomplex<f32>>
      return %0 : tensor<3xcomplex<f32>>
    }"""
    culprit = "iree-dispatch-creation-tensor-pad-to-tensor-insert-slice"
    flags = ["--split-input-file", f"--pass-pipeline=builtin.module(cse,func.func({culprit}),cse)"]
    command = compiling(tmp_path, f"{GOOD}\n// -----\n{padding}", flags, "iree-opt")
    answer = cli("reduce", "--json", *command).json
    assert answer["argv"][2:-2] == [f"--pass-pipeline=builtin.module(func.func({culprit}))"]
    assert "math.exp" not in (tmp_path / "model-reduced/reduced.mlir").read_text()


@pytest.mark.slow
def test_a_crash_in_the_parser_is_reduced_as_text(cli, tmp_path):
    deep = f"module attributes {{x.deep = {'[' * 30000}{']' * 30000}}} {{}}\n"
    done = cli(
        "reduce", "--json", "--max-time=20", *compiling(tmp_path, GOOD + deep, [], "iree-opt")
    )
    assert done.json["failure"]["cause"] == "stack-overflow"
    assert "reduced as text" in done.json["notes"][0]
    assert "math.exp" not in (tmp_path / "model-reduced/reduced.mlir").read_text()


@pytest.mark.slow
def test_a_hang_is_held_to_its_pass(cli, tmp_path, standalone):
    command = compiling(tmp_path, HANG, ["--compile-to=input"])
    answer = cli("reduce", "--json", "--timeout=1.5", *command).json
    assert answer["failure"]["pass"] == "DecomposeComplexOpsPass"
    assert answer["blame"]["pass"] == "torch-decompose-complex-ops"
    assert "timeout 2 iree-compile" in (tmp_path / "model-reduced/issue.md").read_text()
    assert standalone(tmp_path / "model-reduced")


def test_the_users_own_test_needs_no_command(cli, tmp_path, standalone):
    (tmp_path / "model.mlir").write_text(CRASH)
    (test := tmp_path / "keep.sh").write_text('#!/bin/sh\ngrep -q "stablehlo.multiply %" "$1"\n')
    test.chmod(0o755)
    assert cli("reduce", "--json", "--test", "keep.sh", "model.mlir").json["ops_after"] == 4
    assert (
        "multiply %arg0, %arg0 : tensor<f32>"
        in (tmp_path / "model-reduced/reduced.mlir").read_text()
    )
    assert standalone(tmp_path / "model-reduced")


@pytest.mark.parametrize("first_run", ["true", "sleep 1"], ids=["quick", "too slow to probe"])
def test_a_flaky_failure_is_repeated_and_its_rate_reported(cli, tmp_path, faulty_tool, first_run):
    tool = faulty_tool(f"""[ -e {tmp_path}/runs ] || {first_run}
        echo >> {tmp_path}/runs
        runs=$(wc -l < {tmp_path}/runs)
        if grep -q math.exp "$1" && [ $((runs % 2)) = 1 ]; then kill -SEGV $$; fi""")
    answer = cli("reduce", "--json", "-j1", *compiling(tmp_path, GOOD, ["--cse"], tool)).json
    assert (answer["ops_after"], answer["rate"]) == (4, [5, 10])
    assert "5 of 10 runs failed" in (tmp_path / "model-reduced/issue.md").read_text()


def test_a_spare_job_reruns_the_original_while_its_first_run_lasts(cli, tmp_path, faulty_tool):
    tool = faulty_tool(f"""case "$1" in */reduced.mlir) touch {tmp_path}/rerun; esac
        timeout 60 sh -c 'until [ -e {tmp_path}/rerun ]; do sleep 0.05; done' || exit 0
        grep -q math.exp "$1" && kill -SEGV $$""")
    answer = cli("reduce", "--json", "-j2", *compiling(tmp_path, GOOD, ["--cse"], tool)).json
    assert answer["ops_after"] == 4


def test_other_failures_are_saved_aside(cli, tmp_path, faulty_tool):
    tool = faulty_tool("""grep -q math.exp "$1" && grep -q addf "$1" && kill -SEGV $$
        grep -q addf "$1" && kill -FPE $$""")
    answer = cli("reduce", "--json", *compiling(tmp_path, GOOD, ["--cse"], tool)).json
    assert [other["signal"] for other in answer["other_failures"]] == ["SIGFPE"]
    assert "addf" in (tmp_path / "model-reduced/others/1.mlir").read_text()


def test_a_failure_that_needs_no_program_is_not_reduced(cli, tmp_path, faulty_tool):
    done = cli("reduce", *compiling(tmp_path, GOOD, ["--cse"], faulty_tool("kill -SEGV $$")))
    assert done.returncode == 2
    assert "An empty module fails the same way" in done.stderr
    assert not (tmp_path / "model-reduced").exists()


def test_a_finished_case_is_left_as_the_user_edited_it(cli, tmp_path):
    command = compiling(tmp_path, CRASH, ["--compile-to=flow"])
    cli("reduce", *command)
    (tmp_path / "model-reduced/issue.md").write_text("my words")
    assert cli("reduce", "--json", *command).json["oracle_calls"] == 0
    assert (tmp_path / "model-reduced/issue.md").read_text() == "my words"
    other = compiling(tmp_path, CRASH.replace("negate", "exponential"), ["--compile-to=flow"])
    assert cli("reduce", "--json", *other).json["folder"] == "model-reduced-2"


@pytest.mark.parametrize(
    ("content", "arguments", "status", "message"),
    [
        (GOOD, ["--", "iree-compile", "model.mlir", *CPU], 1, "it compiles"),
        (GOOD, ["--", "iree-compile", "absent.mlir"], 2, "absent.mlir does not exist"),
        ("", ["--", "iree-compile", "model.mlir"], 2, "model.mlir is empty"),
        ("\0\1\2", ["--", "iree-compile", "model.mlir"], 2, "is a binary file"),
        ("func.func @f( {", ["--", "iree-compile", "model.mlir", *CPU], 2, "cannot run"),
        (GOOD, ["--", "iree-compile", "model.mlir"], 2, "--iree-hal-target-device"),
        (
            GOOD,
            ["--", "iree-compile", "model.mlir", "--iree-opt-levle=O2"],
            2,
            "mean --iree-opt-level",
        ),
        (CRASH, ["-o", "taken", "--", "iree-compile", "model.mlir"], 2, "taken already holds"),
        (CRASH, ["-o", "model.mlir", "--", "iree-compile", "model.mlir"], 2, "already holds"),
        (CRASH, ["-o", "model.mlir/x", "--", "iree-compile", "model.mlir"], 2, "Not a directory"),
        (CRASH, ["iree-compile", "model.mlir", *CPU], 2, "must follow `--`"),
        (CRASH, ["--jsno", "--", "iree-compile", "model.mlir"], 2, "no option --jsno"),
        (CRASH, [], 2, "No SOURCE"),
        (CRASH, ["taken"], 2, "not a case folder"),
        (CRASH, ["--test", shutil.which("false"), "model.mlir"], 2, "does not accept the original"),
        (GOOD, ["--against", "tpu", "--", "iree-compile", "model.mlir", *CPU], 2, "no target"),
    ],
)
def test_bad_input_gets_one_clear_message(cli, tmp_path, content, arguments, status, message):
    (tmp_path / "model.mlir").write_text(content)
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken/notes.txt").write_text("mine")
    done = cli("reduce", *arguments)
    errors = [line for line in done.stderr.splitlines() if line.startswith("error: ")]
    assert (done.returncode, len(errors), done.stdout) == (status, 1, "")
    assert message in errors[0]
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["model.mlir", "notes.txt", "taken"]
    assert (tmp_path / "model.mlir").read_text() == content
