"""A lit test's steps are run as they were written, and its verdict is lit's."""

import subprocess
from functools import partial

import pytest

from triage import TriageError, reduce, reproduce
from triage.execution import file_check
from triage.projects.iree.find import installed
from triage.sources.folder import case_file
from triage.workflows.blame import blame

SUM = """func.func @main(%a: tensor<2xi32>) -> tensor<2xi32> {
  %0 = arith.addi %a, %a : tensor<2xi32>
  return %0 : tensor<2xi32>
}
"""
UNKNOWN_CALL = SUM.replace(
    "arith.addi %a, %a : tensor<2xi32>",
    "stablehlo.custom_call @mine(%a) : (tensor<2xi32>) -> tensor<2xi32>",
)
# The op is printed with an empty list, which the parser refuses.
MISPRINTED = f"""{SUM}util.func public @mark() {{
  "flow.tensor.trace"() <{{key = "here", operandSegmentSizes = array<i32: 0, 0>}}> : () -> ()
  util.return
}}
"""
CRASH = "--pass-pipeline='builtin.module(vm.module(iree-vm-ordinal-allocation,iree-convert-vm-to-emitc))'"  # noqa: E501
CRASHING = "vm.module @m {\nvm.func @f(%a: i2) {\nvm.return\n}\n}\n"
CPU = "--iree-hal-target-backends=vmvx"
COMPILE = f"iree-compile {CPU} %s"
RUN = "iree-run-module --module=- --function=main"
EXPORT = "--iree-parameter-export=s=%t.irpa --iree-parameter-export-minimum-size=0"
GLOBAL = """util.global public @g = dense<[3, 4]> : tensor<2xi32>
func.func @main() -> tensor<2xi32> {
  %0 = util.global.load @g : tensor<2xi32>
  return %0 : tensor<2xi32>
}
"""
FROM_A_PIPE = f"iree-compile {CPU} - | {RUN}"
needs_llvm = pytest.mark.skipif(
    not file_check._llvm_file_check(installed()), reason="LLVM's FileCheck is not installed"
)


@pytest.fixture
def lit_test(tmp_path):
    def write(line, program, *checks):
        lines = (f"// RUN: {line}", *(f"// {each}" for each in checks), program)
        (path := tmp_path / "test.mlir").write_text("\n".join(lines))
        return path

    return write


@pytest.mark.parametrize(
    ("line", "program", "check", "fails"),
    [
        ("iree-opt %s | iree-opt | iree-opt | FileCheck %s", SUM, "arith.addi", False),
        ("iree-opt %s | iree-opt | iree-opt | FileCheck %s", SUM, "arith.muli", True),
        ("iree-opt %s | iree-opt", MISPRINTED, "", True),
        ("iree-opt %s -o %t && iree-opt %t | FileCheck %s", MISPRINTED, "arith.addi", True),
        (f"not {COMPILE} -o /dev/null 2>&1 | FileCheck %s", UNKNOWN_CALL, "to legalize", False),
        (f"not {COMPILE} -o /dev/null 2>&1 | FileCheck %s", UNKNOWN_CALL, "other words", True),
        (f"not {COMPILE} -o /dev/null | FileCheck %s", UNKNOWN_CALL, "to legalize", True),
        ("not iree-opt %s", SUM, "", True),
        (f"not --crash {COMPILE}", UNKNOWN_CALL, "", True),
        (f"not --crash iree-opt {CRASH} %s", CRASHING, "", False),
        (f"not iree-opt {CRASH} %s", CRASHING, "", True),
        ("iree-opt %s --cse --mlir-print-ir-after-all 2>&1 | FileCheck %s", SUM, "IR Dump", False),
        ("iree-opt %s --cse --mlir-print-ir-after-all | FileCheck %s", SUM, "IR Dump", True),
        ("iree-opt %s -o /dev/null 2>&1 | FileCheck %s", SUM, "arith.addi", True),
        (f"{COMPILE} | not {RUN} --input=3xi32=1 2>&1 | FileCheck %s", SUM, "mismatch", False),
        (f"iree-opt %s | {FROM_A_PIPE} --input=2xi32=4 | FileCheck %s", SUM, "8 8", False),
        (f"{COMPILE} {EXPORT} | {RUN} --parameters=s=%t.irpa | FileCheck %s", GLOBAL, "3 4", False),
        (f"{COMPILE} {EXPORT} | {RUN} --parameters=x=%t.irpa | FileCheck %s", GLOBAL, "3 4", True),
    ],
)
def test_the_verdict_is_lits(lit_test, line, program, check, fails):
    answer = reproduce(lit_test(line, program, f"CHECK: {check}"))
    assert answer.verdict == ("reproduced" if fails else "not-reproduced"), answer.reason


def test_a_program_that_we_do_not_run_leaves_the_verdict_open(lit_test):
    assert reproduce(lit_test("iree-opt %s | grep muli", SUM)).verdict == "cannot-tell"


def test_a_byte_order_mark_changes_nothing(lit_test):
    path = lit_test("iree-opt %s | FileCheck %s", SUM, "CHECK: arith.addi")
    path.write_text(path.read_text(), encoding="utf-8-sig")
    assert reproduce(path).verdict == "not-reproduced"


@needs_llvm
@pytest.mark.parametrize(
    ("tool", "op", "verdict"),
    [("FileCheck", "muli", "not-reproduced"), ("FileCheck-19", "addi", "reproduced")],
)
def test_llvms_file_check_is_used(lit_test, tool, op, verdict):
    line = f"iree-opt %s | {tool} %s --implicit-check-not=arith.{op}"
    assert reproduce(lit_test(line, SUM, "CHECK: @main")).verdict == verdict


def test_the_stand_in_answers_only_where_it_is_known_to_be_right(lit_test, monkeypatch):
    monkeypatch.setattr(file_check, "_llvm_file_check", lambda _toolchain: None)
    for op, verdict in (("addi", "not-reproduced"), ("muli", "reproduced")):
        path = lit_test("iree-opt %s | FileCheck %s", SUM, f"CHECK: arith.{op}")
        assert reproduce(path).verdict == verdict
    checks = ("CHECK: @main", "CHECK-NEXT: %arg0", "CHECK-SAME: %arg0")
    answer = reproduce(lit_test("iree-opt %s | FileCheck %s", SUM, *checks))
    assert (answer.verdict, "LLVM's FileCheck" in answer.reason) == ("cannot-tell", True)


@pytest.mark.parametrize("command", ["`{}` to see it.", "{}.", "<code>{}</code>"])
def test_a_pipe_in_a_sentence_keeps_its_last_tool(tmp_path, cli, command):
    sentence = command.format("iree-opt a.mlir | iree-opt")
    (tmp_path / "report.md").write_text(f"Run {sentence}\n\n```mlir\n{MISPRINTED}```\n")
    said = cli("repro", "--offline", "report.md").stdout
    assert said.startswith("Reproduced") and ".mlir | iree-opt\n" in said
    assert "need not be a bug" not in said


def test_a_bug_in_a_printer_is_reduced_with_both_steps(lit_test, tmp_path, standalone):
    path = lit_test("iree-opt %s | iree-opt", MISPRINTED)
    done = reduce(path, output=tmp_path / "case")
    text = (done.folder / "reduced.mlir").read_text()
    assert "flow.tensor.trace" in text and "arith.addi" not in text
    assert len(case_file.load(done.folder).case.before) == 1
    assert standalone(done.folder)
    (versioned := tmp_path / "bin").mkdir()
    script = partial(subprocess.run, done.folder / "repro.sh", env={"PATH": f"{versioned}:/bin"})
    assert script().returncode == 125
    (versioned / "iree-opt-3").symlink_to(installed().folder / "iree-opt")
    assert script().returncode == 1
    assert reproduce(done.folder).verdict == "reproduced"
    with pytest.raises(TriageError, match="no single command"):
        blame(path)


def test_steps_are_merged_when_a_run_confirms_it(lit_test, tmp_path):
    path = lit_test(f"iree-opt --cse %s | iree-opt {CRASH} | FileCheck %s", CRASHING, "CHECK: f")
    case = reduce(path, output=tmp_path / "case").record.case
    assert case.is_plain and "emitc" in " ".join(case.command.flags)


def test_a_failing_negative_test_is_stored_as_it_was_written(lit_test, tmp_path, standalone):
    path = lit_test("not iree-opt %s", SUM)
    done = reduce(path, output=tmp_path / "case")
    assert (done.record.case.ends, standalone(done.folder)) == ("error", True)
