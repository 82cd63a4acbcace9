"""Real tools, made to fail in each way."""

from pathlib import Path

import pytest

from triage.core.case import Command
from triage.core.failure.logs import classify
from triage.core.failure.stacks import short_name
from triage.core.outcome import Cause, Kind, Stage
from triage.execution.gate import Trust
from triage.execution.runner import Runner
from triage.projects.iree import find
from triage.projects.iree.tools import COMPILER
from triage.system import process

TASKS = Path(__file__).parents[2] / "benchmarks/tasks"
CPU = ("--iree-hal-target-backends=llvm-cpu", "--iree-llvmcpu-target-cpu=generic")
DOUBLE = """func.func @f(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = arith.addf %a, %a : tensor<4xf32>
  return %0 : tensor<4xf32>
}"""


@pytest.fixture
def failure_of(tmp_path):
    def run(text, *flags, **limits):
        if text is not None:
            (tmp_path / "in.mlir").write_text(text)
        runner = Runner(find.installed(), process.Limits(**limits), trust=Trust(is_own=True))
        return runner.compile(tmp_path / "in.mlir", Command(COMPILER, flags), tmp_path).failure

    return run


def task(name):
    return (TASKS / name / "best.mlir").read_text()


def names(failure):
    return [short_name(frame.function) for frame in failure.frames if frame.function]


def test_pass(failure_of):
    assert failure_of(DOUBLE, *CPU) is None


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        (DOUBLE, ["--iree-no-such-flag"], Cause.BAD_FLAG),
        (DOUBLE, ["--iree-hal-target-device=abacus"], Cause.BAD_FLAG),
        (DOUBLE, [], Cause.NO_TARGET),
        (DOUBLE, ["--iree-hal-target-device=hip"], Cause.NO_TARGET),
        (DOUBLE.replace("func.func", "func"), CPU, Cause.BAD_IR),
        (None, CPU, Cause.MISSING_FILE),
    ],
)
def test_never_got_as_far(failure_of, text, flags, cause):
    failure = failure_of(text, *flags)
    assert (failure.kind, failure.cause) == (Kind.NOT_STARTED, cause)


def test_diagnostic(failure_of):
    failure = failure_of(task("linalg_mlp_f8_vulkan"), "--iree-hal-target-device=vulkan")
    assert failure.kind is Kind.DIAGNOSTIC
    assert Path(failure.locations[0].file).name == "in.mlir"
    assert "f8E" in failure.excerpt


def test_signal_with_its_pass_and_frames(failure_of):
    failure = failure_of(task("lora_rank0_fpe"), *CPU)
    assert (failure.kind, failure.cause, failure.signal) == (Kind.CRASH, Cause.SIGNAL, "SIGFPE")
    assert failure.pass_name == "AnnotateDispatchesPass"
    assert "mlir::iree_compiler::IREE::Flow::summarizeDispatchRegion" in names(failure)


def test_llvm_error(failure_of):
    failure = failure_of(DOUBLE, *CPU, "--start-before=no-such-pass")
    assert (failure.kind, failure.cause) == (Kind.CRASH, Cause.LLVM_ERROR)
    assert "no-such-pass" in failure.message


def test_stack_overflow(failure_of, too_deep):
    failure = failure_of(too_deep, *CPU)
    assert failure.cause is Cause.STACK_OVERFLOW
    assert "mlir::detail::Parser::parseAttribute" in names(failure)


def test_link_failure(failure_of):
    failure = failure_of(DOUBLE, *CPU, "--iree-llvmcpu-embedded-linker-path=/bin/false")
    assert failure.kind is Kind.LINK


def test_hang(failure_of):
    assert failure_of(task("onnx_pde_wrap_hang"), *CPU, seconds=1).kind is Kind.HANG


def test_memory_limit(failure_of):
    failure = failure_of(task("onnx_pde_wrap_hang"), *CPU, memory=1 << 20, seconds=60)
    assert failure.kind is Kind.OUT_OF_MEMORY


@pytest.mark.parametrize(
    ("way", "kind", "cause", "words"),
    [
        ("assert", Kind.CRASH, Cause.ASSERTION, 'argc == 9 && "nine arguments"'),
        ("throw", Kind.CRASH, Cause.SIGNAL, "no luck"),
        ("allocate", Kind.OUT_OF_MEMORY, None, "bad_alloc"),
        ("silently", Kind.CRASH, Cause.SIGNAL, ""),
    ],
)
def test_deaths_that_the_wheels_cannot_show(crasher, way, kind, cause, words):
    failure = classify(process.run([crasher, way]), Stage.COMPILE)
    assert (failure.kind, failure.cause) == (kind, cause)
    assert words in failure.message and failure.signal


def test_sanitizer_report_without_names(build_crasher):
    program = build_crasher("-g", "-fsanitize=address")
    finished = process.run([program, "freed"], env={"ASAN_OPTIONS": "symbolize=0"})
    failure = classify(finished, Stage.COMPILE, [program])
    assert failure.message == "AddressSanitizer: heap-use-after-free"
    assert names(failure)[:4] == ["demo::fall", "demo::walk", "demo::freed", "main"]
    assert [frame.line for frame in failure.frames[:3]] == [12, 13, 14]
