import re

import pytest
from lit import TestRunner

from tests.intake.samples import CPU, IR, run_of
from triage.core.case import Command
from triage.sources.lit import run_commands
from triage.system.errors import NeedsConsentError, TriageError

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
    commands = filter(None, (*case.before, case.command, run_of(case), case.checks))
    return " | ".join(" ".join((command.tool, *command.flags)) for command in commands)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("iree-opt --verify-diagnostics %s", "iree-opt --verify-diagnostics"),
        ("iree-opt %s -cse \\\n// RUN:  -canonicalize", "iree-opt --cse --canonicalize"),
        ("iree-opt %s \\\r\n// RUN:  --cse\r", "iree-opt --cse"),
        (
            "iree-opt --cse %s | FileCheck %s --check-prefix=A -DN=1 --dump-input=fail",
            "iree-opt --cse | FileCheck --check-prefix=A -DN=1",
        ),
        ("iree-opt %s | iree-opt | FileCheck %s", "iree-opt | iree-opt | FileCheck"),
        ("iree-opt --cse %s | iree-opt --inline", "iree-opt --cse | iree-opt --inline"),
        ("iree-opt %s | iree-opt", "iree-opt | iree-opt"),
        ("iree-opt --cse %s -o %t\n// RUN: FileCheck %s < %t", "iree-opt --cse | FileCheck"),
        ("iree-opt --cse %s > %t && FileCheck %s --input-file %t", "iree-opt --cse | FileCheck"),
        (
            f"iree-compile {CPU} %s | iree-run-module --module=- --input=1 | FileCheck %s",
            f"iree-compile {CPU} | iree-run-module --input=1 | FileCheck",
        ),
        ("iree-opt --cse %s --irdl-file=absent.mlir | FileCheck %s", "iree-opt --cse"),
        ("iree-opt --cse %s | sort | FileCheck %s", "iree-opt --cse"),
        ("iree-opt --cse %s\n// RUN: ls %t | FileCheck %s", "iree-opt --cse"),
        ("iree-opt --cse %s | not FileCheck %s", "iree-opt --cse"),
        ("iree-opt --cse %s | FileCheck %S/other.txt", "iree-opt --cse"),
        ("(iree-opt --cse %/s) | \\\n// RUN: FileCheck %{s:real}", "iree-opt --cse | FileCheck"),
        ("iree-opt %s \\\n// why\n// RUN: --cse", "iree-opt --cse"),
        ("iree-opt %s \\\n//   --cse", "iree-opt --cse"),
        ("iree-opt --cse %s\n// Or: iree-opt --inline %s", "iree-opt --cse"),
        (r'iree-opt %s -p "a{b=\"c d\"}"', 'iree-opt --pass-pipeline=a{b="c d"}'),
    ],
)
def test_run_lines(line, expected, read):
    source = read(f"// RUN: {line}\n// CHECK: add\n{IR}", name="test.mlir")
    assert [spelled(case) for case in source.cases] == [expected]
    assert (source.cases[0].program.name, source.version) == ("test.mlir", None)


SCRIPT = """\
// DEFINE: %{pass} = --cse
// DEFINE: %{opt} = iree-opt %{pass} \\
// DEFINE:   --tag=100%%
// RUN: %{opt} a.mlir
// REDEFINE: %{pass} = --inline
// RUN: %{opt} a.mlir --one=a,\\
// RUN:b %if gpu %{ --gpu %if gpu %{--nested%} %} %else %{ --cpu %}
// END.
// RUN: iree-opt --never a.mlir
"""


def test_commands_are_those_that_lit_makes(tmp_path):
    (tmp_path / "test.mlir").write_text(SCRIPT)
    script = TestRunner._parseKeywords(str(tmp_path / "test.mlir"))["RUN:"]
    by_lit = {
        " ".join(re.sub(r"%dbg\(.*?\)", "", line).split())
        for features in ({"gpu": True}, {})
        for line in TestRunner.applySubstitutions(script, [], features)
    }
    assert len(by_lit) == 3
    assert {" ".join(line.split()) for line in run_commands(SCRIPT)} == by_lit


def test_definitions_cannot_swell_without_end():
    lines = [f"// DEFINE: %{{a{i + 1}}} = %{{a{i}}} %{{a{i}}}" for i in range(100)]
    (command,) = run_commands("\n".join([*lines, "// RUN: %{a100}"]))
    assert len(command) <= 100_000


def test_a_line_that_compiles_another_file(read):
    text = f"// RUN: iree-opt --cse %S/other.mlir\n// RUN: iree-opt --inline %s\n{IR}"
    source = read(text, {"other.mlir": "module {}"}, name="test.mlir")
    assert [(case.program.name, spelled(case)) for case in source.cases] == [
        ("other.mlir", "iree-opt --cse"),
        ("test.mlir", "iree-opt --inline"),
    ]


@pytest.mark.parametrize("line", ["sed s/a/b/ %s | iree-opt --cse", "iree-opt --cse %t.mlir"])
def test_input_that_another_program_makes_is_lacking(line, read):
    lack, *_ = read(f"// RUN: {line}\n{IR}", name="test.mlir").incomplete
    assert "was given the test itself" in lack


def test_a_flag_that_reads_the_test(read):
    line = "// RUN: iree-opt %s --iree-codegen-tuning-spec-path=%s\n"
    (case,) = read(line + IR, name="test.mlir").cases
    assert case.command.flags == (f"--iree-codegen-tuning-spec-path={case.program}",)


def test_the_command_before_a_pipe_needs_consent_like_any_other(read):
    line = f"// RUN: iree-opt --cse --load-pass-plugin=a.so %s | iree-compile {CPU} -"
    source = read(f"{line}\n{IR}", name="test.mlir")
    assert (source.cases, "--allow-exec" in source.missing) == ((), True)


@pytest.mark.parametrize("head", ["", "// RUN: iree-opt %s --run-reproducer\n"])
def test_a_crash_reproducer(head, read):
    (case,) = read(head + IR + TRAILER, name="crash.mlir").cases
    assert spelled(case) == f"{REPLAY} --mlir-disable-threading"


def test_files_next_to_the_test(read):
    line = "// RUN: iree-compile %s --iree-codegen-tuning-spec-path=%S/spec.mlir\n"
    (case,) = read(line + IR, {"spec.mlir": "module {}"}, name="test.mlir").cases
    assert case.command.flags == (
        f"--iree-codegen-tuning-spec-path={case.program.with_name('spec.mlir')}",
    )


def test_an_unknown_optimizer_needs_consent(read):
    text = f"// RUN: my-opt --cse %s\n{IR}"
    with pytest.raises(NeedsConsentError, match="my-opt, which is not a known"):
        read(text, name="test.mlir")
    (case,) = read(text, name="test.mlir", allow_exec=True).cases
    assert case.command == Command("my-opt", ("--cse",))


def test_bare_ir_is_told_how_to_give_a_command(read):
    with pytest.raises(TriageError, match=r"IR with no command.*after `--`"):
        read(IR, name="model.mlir")
