import pytest

from tests.intake.samples import CPU, IR
from triage.case import Command
from triage.errors import TriageError

TRAILER = r"""
{-#
  external_resources: {
    mlir_reproducer: {
      pipeline: "builtin.module(cse, canonicalize{disable-patterns=\22A\22})",
      disable_threading: true,
      verify_each: true
    }
  }
#-}
"""
REPLAY = 'iree-opt --pass-pipeline=builtin.module(cse, canonicalize{disable-patterns="A"})'


def spelled(case):
    commands = filter(None, (case.compile, case.run, case.checks))
    return " | ".join(" ".join((command.tool, *command.flags)) for command in commands)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("iree-opt --verify-diagnostics %s", "iree-opt --verify-diagnostics"),
        ("iree-opt %s -cse \\\n// RUN:  -canonicalize", "iree-opt --cse --canonicalize"),
        ("iree-opt %s \\\r\n// RUN:  --cse\r", "iree-opt --cse"),
        (
            "iree-opt --cse %s | FileCheck %s --check-prefix=A -DN=1 --input-file=x",
            "iree-opt --cse | FileCheck --check-prefix=A -DN=1",
        ),
        ("iree-opt %s | iree-opt | FileCheck %s", "iree-opt | FileCheck"),
        ("iree-opt --cse %s | iree-opt --inline", "iree-opt --cse --inline"),
        (
            "iree-opt --cse %s | iree-opt --pass-pipeline='builtin.module(func.func(sccp))'",
            "iree-opt --pass-pipeline=builtin.module(cse,func.func(sccp))",
        ),
        (
            f"iree-compile --compile-to=flow %s | iree-compile - --compile-from=flow {CPU}",
            f"iree-compile {CPU}",
        ),
        (
            f"iree-compile {CPU} %s | iree-run-module --module=- --input=1 | FileCheck %s",
            f"iree-compile {CPU} | iree-run-module --input=1",
        ),
        (f"not --crash iree-compile {CPU} %s 2>&1 | FileCheck %s", f"iree-compile {CPU}"),
    ],
)
def test_run_lines(line, expected, read):
    source = read(f"// RUN: {line}\n// CHECK: add\n{IR}", name="test.mlir")
    assert [spelled(case) for case in source.cases] == [expected]
    assert (source.cases[0].program.name, source.version) == ("test.mlir", None)


def test_a_pipe_that_is_no_single_command_says_so(read):
    source = read(f"// RUN: iree-opt --cse %s | iree-compile {CPU} -\n{IR}", name="test.mlir")
    assert [spelled(case) for case in source.cases] == ["iree-opt --cse", f"iree-compile {CPU}"]
    assert source.incomplete == ("iree-compile could not be given the output of iree-opt.",)


@pytest.mark.parametrize("head", ["", "// RUN: iree-opt %s --run-reproducer\n"])
def test_a_crash_reproducer(head, read):
    (case,) = read(head + IR + TRAILER, name="crash.mlir").cases
    assert spelled(case) == f"{REPLAY} --mlir-disable-threading"


def test_files_next_to_the_test(read):
    line = "// RUN: iree-compile %s --iree-codegen-tuning-spec-path=%S/spec.mlir\n"
    (case,) = read(line + IR, {"spec.mlir": "module {}"}, name="test.mlir").cases
    assert case.compile.flags == (
        f"--iree-codegen-tuning-spec-path={case.program.with_name('spec.mlir')}",
    )


def test_an_unknown_optimizer_needs_consent(read):
    text = f"// RUN: my-opt --cse %s\n{IR}"
    with pytest.raises(TriageError, match="No `// RUN:` line"):
        read(text, name="test.mlir")
    (case,) = read(text, name="test.mlir", allow_exec=True).cases
    assert case.compile == Command("my-opt", ("--cse",))


def test_bare_ir_is_told_how_to_give_a_command(read):
    with pytest.raises(TriageError, match=r"IR with no command.*after `--`"):
        read(IR, name="model.mlir")
