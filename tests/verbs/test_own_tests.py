"""IREE's own tests, run as they are, and the run steps of its engineers."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.programs import CHECKS, CPU, GOOD, REMAINDER, REPORTS, VMVX, command
from triage import Options, TriageError, reduce, reproduce
from triage.projects.iree.find import installed

STATEFUL = """util.global private mutable @period = dense<1.0> : tensor<2xf32>
func.func @set(%period: tensor<2xf32>) {
  util.global.store %period, @period : tensor<2xf32>
  return
}
func.func @wrap(%x: tensor<2xf32>) -> tensor<2xf32> {
  %period = util.global.load @period : tensor<2xf32>
  %r = arith.remf %x, %period : tensor<2xf32>
  return %r : tensor<2xf32>
}"""
CHECKING = Options(run="iree-check-module --device=local-task")
ARM = Path("/usr/aarch64-linux-gnu")  # Debian's libstdc++6-arm64-cross has it.
SEVEN_MOD_FOUR = "--input=4xf32=7 --input=4xf32=4"


def test_a_check_that_fails_is_named_and_reduced(tmp_path, standalone):
    answer = reproduce(command(tmp_path, CHECKS, CPU), CHECKING)
    assert (answer.verdict, "3 checks in 2 functions" in answer.reason) == ("not-reproduced", True)
    words = command(tmp_path, CHECKS, VMVX)
    assert "expect_almost_eq_const at line 12 fails in @wraps" in reproduce(words, CHECKING).reason
    done = reduce(words, CHECKING, output=tmp_path / "case")
    assert (done.record.ops_after, standalone(done.folder)) == (4, True)
    test = (done.folder / "regression.mlir").read_text()
    assert "func.func @remf_f32() {" in test and "check.expect_almost_eq_const(" in test
    assert any("passes as the reference compiles it" in note for note in done.record.notes)


@pytest.mark.parametrize(
    ("check", "verdict"),
    [
        ("check.expect_almost_eq_const(%x, dense<0.5> : T, atol 0.6) : T", "not-reproduced"),
        ("check.expect_almost_eq_const(%x, dense<0.5> : T, atol 0.1) : T", "reproduced"),
        ("check.expect_eq_const(%x, dense<-0.0> : T) : T", "reproduced"),
        ("check.expect_eq(%x, %x) : T", "not-reproduced"),
        ("check.expect_false(%yes) : i1", "reproduced"),
        ("cf.br ^end\n^end:\ncheck.expect_true(%yes) : i1", "not-reproduced"),
        ("cf.br ^end\n^end:\ncheck.expect_false(%yes) : i1", "reproduced"),
        ("check.expect_true(%yes) : i1\ncf.br ^end\n^end:", "cannot-tell"),
        ("scf.if %yes { check.expect_true(%yes) : i1 }", "cannot-tell"),
    ],
)
def test_each_check_judges_as_the_runtime_does(tmp_path, check, verdict):
    body = f"%x = util.unfoldable_constant dense<0.0> : T\n%yes = arith.constant true\n{check}"
    program = f"func.func @test() {{\n{body}\nreturn\n}}".replace("T", "tensor<2xf32>")
    assert reproduce(command(tmp_path, program, VMVX), CHECKING).verdict == verdict


@pytest.mark.parametrize(
    "line",
    [
        "iree-compile {0} %s | iree-run-module --module=- {1} | FileCheck %s",
        "iree-run-mlir --Xcompiler,{0} %s {1} | FileCheck %s",
    ],
)
def test_what_a_run_prints_goes_to_filecheck(tmp_path, line):
    for flags, verdict in ((VMVX, "reproduced"), (CPU, "not-reproduced")):
        run = line.format(flags[0], SEVEN_MOD_FOUR)
        (tmp_path / "t.mlir").write_text(f"// RUN: {run}\n// CHECK: 4xf32=3 3\n{REMAINDER}")
        assert reproduce(tmp_path / "t.mlir").verdict == verdict


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("iree-opt --no-such-pass %s", "cannot-tell"),
        ("my-checker %t", "cannot-tell"),
        ("rm -f %t", "not-reproduced"),
    ],
)
def test_a_test_passes_only_if_each_of_its_lines_was_run(tmp_path, line, verdict):
    (tmp_path / "t.mlir").write_text(f"// RUN: iree-opt --cse %s\n// RUN: {line}\n{GOOD}")
    assert reproduce(tmp_path / "t.mlir").verdict == verdict


@pytest.mark.slow
@pytest.mark.skipif(not (shutil.which("qemu-aarch64") and ARM.exists()), reason="needs qemu-user")
def test_a_module_for_aarch64_is_reduced_under_an_emulator(tmp_path):
    wheel = [
        "--platform=manylinux_2_28_aarch64",
        "--only-binary=:all:",
        "iree-base-runtime==3.14.0",
    ]
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "-q",
        "--no-deps",
        f"--target={tmp_path / 'arm'}",
    ]
    subprocess.run([*pip, *wheel], check=True)
    flags = [*CPU, "--iree-llvmcpu-target-triple=aarch64-linux-gnu"]
    program = (REPORTS / "masked-gather-runtime-segv/input.mlir").read_text()
    run = f"{tmp_path}/arm/iree/_runtime_libs/iree-run-module --function=embed_or_zero"
    run += " --input=8x32xf32=1 '--input=4xi32=0 2000000000 3 7'"
    options = Options(run=run, run_prefix=f"qemu-aarch64 -L {ARM}")
    done = reduce(command(tmp_path, program + GOOD, flags), options, output=tmp_path / "case")
    assert (done.record.failure.stage, done.record.failure.signal) == ("run", "SIGSEGV")
    assert done.record.ops_after < done.record.ops_before
    script = subprocess.run([done.folder / "repro.sh"], capture_output=True, text=True)
    assert "qemu: uncaught target signal 11" in script.stderr


def test_a_failed_filecheck_is_cut_to_its_split(tmp_path):
    splits = [f"// CHECK: {op}\n{GOOD}" for op in ("math.exp", "math.log", "math.exp")]
    text = "// RUN: iree-opt --split-input-file --cse %s | FileCheck %s\n"
    (test := tmp_path / "t.mlir").write_text(text + "// -----\n".join(splits))
    assert "at line 9, in split 2 of 3" in reproduce(test).reason
    folder = reduce(test, output=tmp_path / "case").folder
    assert (folder / "reduced.mlir").read_text().strip() == splits[1].strip()
    assert "FileCheck reduced.mlir --input-file" in (folder / "repro.sh").read_text()
    assert reproduce(folder).verdict == "reproduced"


@pytest.mark.slow
def test_calls_are_made_in_order_and_reduced(tmp_path, standalone):
    wrap = "--function=wrap --input=2xf32=7 --expected_output=2xf32=3"
    options = Options(run=("--function=set --input=2xf32=4", wrap))
    assert reproduce(command(tmp_path, STATEFUL, CPU), options).verdict == "not-reproduced"
    done = reduce(command(tmp_path, STATEFUL, VMVX), options, output=tmp_path / "case")
    assert (done.record.ops_after, standalone(done.folder)) == (4, True)


@pytest.fixture
def dying(tmp_path):
    """Makes a script of this name, which dies when it is given a module."""

    def make(name):
        path = tmp_path / name
        path.write_text('#!/bin/sh\ncase "$*" in *--module*) kill -BUS $$; esac')
        path.chmod(0o755)
        return path

    return make


def test_a_tool_that_is_named_by_its_path_is_that_tool(tmp_path, dying):
    words = command(tmp_path, GOOD, VMVX)
    found = reproduce(words, Options(run=f"{dying('iree-run-module')} --input=4xf32=1")).found
    assert found.failure.signal == "SIGBUS"
    with pytest.raises(TriageError, match="absent/iree-run-module was not found"):
        reproduce(words, Options(run="absent/iree-run-module"))


def test_a_runner_is_kept_in_the_case_and_needs_consent_there(tmp_path, dying, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    options = Options(run_prefix=f"{dying('emulator')} -x")
    folder = reduce(command(tmp_path, GOOD, VMVX), options, output=tmp_path / "case").folder
    assert "\n~/emulator -x iree-run-module " in (folder / "repro.sh").read_text()
    assert subprocess.run([folder / "repro.sh"], capture_output=True).returncode == 128 + 7
    with pytest.raises(TriageError, match="--allow-exec"):
        reproduce(folder)
    assert reproduce(folder, Options(allow_exec=True)).verdict == "reproduced"


def test_the_benchmark_tool_itself_runs_each_function(tmp_path):
    log = tmp_path / "started"
    (spy := tmp_path / "spy").write_text(f'#!/bin/sh\necho "$*" >>{log}\nexec "$@"\n')
    spy.chmod(0o755)
    program = "".join(f"func.func @{name}() {{ return }}\n" for name in "fg")
    options = Options(run="iree-benchmark-module --benchmark_min_time=1x", run_prefix=str(spy))
    assert reproduce(command(tmp_path, program, VMVX), options).verdict == "not-reproduced"
    started = [(words[0], words[-1]) for words in map(str.split, log.read_text().splitlines())]
    tool = installed().launcher("iree-benchmark-module")[0]
    assert set(started) == {(tool, "--function=f"), (tool, "--function=g")}


def test_run_flags_can_be_the_reference(tmp_path):
    options = Options(run="--device=local-task", against="--device=local-sync")
    answer = reproduce(command(tmp_path, GOOD, VMVX), options)
    assert answer.runs[0].case.call.reference.run_flags == ("--device=local-sync",)
    assert answer.verdict == "not-reproduced"


def test_missing_parameters_are_seeded_and_prove_no_pass(tmp_path):
    program = STATEFUL.replace("dense<1.0>", '#stream.parameter.named<"model"::"period">')
    options = Options(run="--function=wrap --parameters=model=absent.irpa", against="llvm-cpu")
    answer = reproduce(command(tmp_path, program, VMVX), options)
    assert answer.found.failure.kind == "wrong-result"
    assert "The parameters were seeded" in answer.found.notes[0]
    answer = reproduce(command(tmp_path, program.replace("remf", "addf"), VMVX), options)
    assert (answer.verdict, "absent.irpa does not exist" in answer.reason) == ("cannot-tell", True)


@pytest.mark.parametrize(
    "log",
    [
        "[3/9] Making\nFAILED: m.vmfb\ncd {src} && {tools}/iree-compile {flag} m.mlir -o m.vmfb",
        "*** TEST 'IREE :: m.mlir' FAILED ***\nRUN: at line 1: iree-compile {flag} {src}/m.mlir",
    ],
    ids=["ninja", "ctest"],
)
def test_the_log_of_a_local_build_needs_consent_and_then_its_own_files(tmp_path, log):
    (source := tmp_path / "src").mkdir()
    program = GOOD.replace("math.exp", "math.cosh")
    (source / "m.mlir").write_text(f"// RUN: iree-compile {VMVX[0]} %s\n{program}")
    (logs := tmp_path / "logs").mkdir()
    text = log.format(src=source, tools=installed().folder, flag=VMVX[0])
    (logs / "build.log").write_text(text + os.linesep)
    assert "pass --allow-exec" in reproduce(logs / "build.log").reason
    assert "math.cosh" in reproduce(logs / "build.log", Options(allow_exec=True)).reason


def test_a_check_test_with_arguments_is_refused_as_the_real_tool_refuses_it(tmp_path):
    answer = reproduce(command(tmp_path, CHECKS + STATEFUL, VMVX), CHECKING)
    assert (answer.verdict, "such as @set" in answer.reason) == ("cannot-tell", True)
