"""Verdicts on results: the runtime's own where the command states them, and else ours."""

import random
import shlex
import subprocess

import pytest

from tests.programs import CPU, GOOD, REMAINDER, VMVX, command, elementwise
from triage import Options, reproduce
from triage.core.case import Command, ToolCase
from triage.core.outcome import Passed
from triage.execution.calls import make_calls
from triage.execution.runner import MODULE, Runner
from triage.execution.runtime.compiled import Compiled
from triage.projects.iree.find import installed
from triage.sources.commands.typed import read_run
from triage.system import process

ECHO = "".join(
    f"func.func @{t}(%a: tensor<2x{t}>) -> tensor<2x{t}> {{ return %a : tensor<2x{t}> }}"
    for t in ("f32", "f16", "i32")
)


def generated_flags(chance):
    element, given = chance.choice(["f32", "f32", "f16", "i32"]), chance.choice([0, 1, 1000])
    error = chance.choice([0, 1] if element == "i32" else [0, 0, 5e-5, 2e-4, 5e-3, 0.5])
    type_ = chance.choice([f"2x{element}"] * 6 + [f"1x2x{element}", "2xi8"])
    expected = [f"--expected_output={type_}={given + error}"] * chance.choice([1] * 7 + [2])
    extras = [
        f"--expected_f32_threshold={chance.choice([0, 1e-3, 1])}",
        f"--expected_f16_threshold={chance.choice([0, 1])}",
        f"--expected_rtol={chance.choice([0, 1e-2])}",
        "--equality_mode=exact",
    ]
    rest = chance.sample(extras, chance.randrange(3))
    return [f"--function={element}", f"--input=2x{element}={given}", *expected, *rest]


def test_our_verdict_is_the_runtimes_on_generated_commands(tmp_path):
    (tmp_path / "echo.mlir").write_text(ECHO)
    runner = Runner(installed())
    case = ToolCase(tmp_path / "echo.mlir", Command("iree-compile", tuple(VMVX)))
    assert not runner.compile(case.program, case.command, tmp_path).failure
    module = Compiled(runner, case.program, case.command, tmp_path, runner.outline(case))
    runtime = [*installed().launcher("iree-run-module"), f"--module={tmp_path / MODULE}"]
    chance, passes = random.Random(14), []
    for flags in (generated_flags(chance) for _ in range(60)):
        passes.append(subprocess.run([*runtime, *flags], capture_output=True).returncode == 0)
        ours = make_calls(module, read_run(shlex.join(flags)))
        assert isinstance(ours, Passed) == passes[-1], flags
    assert 15 < sum(passes) < 45


def against_cpu(tmp_path, program, run=None, flags=VMVX):
    return reproduce(command(tmp_path, program, flags), Options(run=run, against="llvm-cpu"))


def test_a_pass_says_what_was_compared_and_which_sizes_were_tried(tmp_path):
    answer = against_cpu(tmp_path, elementwise("%r = math.exp %a : T", shape="?x"))
    assert answer.verdict == "not-reproduced"
    assert "(4xf32) and (7xf32) and (67xf32) and (1xf32)" in answer.reason
    assert "largest error" in answer.reason


def test_every_public_function_is_run(tmp_path):
    answer = against_cpu(tmp_path, GOOD + REMAINDER.replace("@main", "@second"))
    assert (answer.verdict, answer.found.outcome.call.function) == ("reproduced", "second")
    assert "Of 2 functions, it is @second that fails." in answer.found.notes


def test_a_run_that_left_something_out_is_never_a_pass(tmp_path):
    answer = against_cpu(tmp_path, GOOD + GOOD.replace("@main", "@second"), "--input=4xf32=1")
    assert (answer.verdict, answer.latest.result) == ("cannot-tell", "cannot-run")
    assert "name it with --function" in answer.reason


def test_an_empty_result_proves_nothing(tmp_path):
    program = "func.func @main(%a: tensor<4xf32>) { return }"
    assert "no result to compare" in against_cpu(tmp_path, program).reason


def test_poison_that_arises_inside_the_program_is_named(tmp_path):
    body = "%n = math.log %a : T\n%r = arith.fptosi %n : T to R"
    answer = against_cpu(tmp_path, elementwise(body, result="i32"), "--input=8xf32=-1")
    assert (answer.verdict, "is poison" in answer.reason) == ("cannot-tell", True)


def test_a_fused_multiply_add_is_rounding(tmp_path):
    program = """func.func @main(%a: tensor<8xf32>, %c: tensor<8xf32>) -> tensor<8xf32> {
      %p = arith.mulf %a, %a : tensor<8xf32>
      %r = arith.subf %p, %c : tensor<8xf32>
      return %r : tensor<8xf32>
    }"""
    if "fma" not in process.run(["cat", "/proc/cpuinfo"]).stdout:
        pytest.skip("this CPU has no fused multiply-add")
    flags = [CPU[0], "--iree-llvmcpu-target-cpu=host"]
    options = Options(run="--input=8xf32=1000.1 --input=8xf32=1000200", against="vmvx")
    answer = reproduce(command(tmp_path, program, flags), options)
    assert (answer.verdict, "A right implementation in f32" in answer.reason) == (
        "not-reproduced",
        True,
    )


def test_flags_that_nothing_compiles_with_are_named_as_the_cause(tmp_path):
    flags = ["--iree-hal-target-device=cuda", "--iree-cuda-target=sm_90"]
    notes = " ".join(reproduce(command(tmp_path, GOOD, flags)).notes)
    assert "The flags are the cause" in notes and "--iree-cuda-target=sm_80" in notes
