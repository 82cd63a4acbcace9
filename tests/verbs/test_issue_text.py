"""What a maintainer gets: the issue, its attachments, and a test to merge."""

import re
import subprocess
import zipfile
from dataclasses import replace

import pytest

from tests.programs import CPU, GOOD, VMVX, command, elementwise
from triage import Options, TriageError, reduce, reproduce
from triage.core.blame import Blame
from triage.core.case import Build, Call, Command, Launcher, ToolCase
from triage.core.outcome import Failure, Kind, Stage, slow_run
from triage.report.case_folder import write_case
from triage.report.issue import title
from triage.sources.folder.record import Record
from triage.system.process import Limits

COSH = GOOD.replace("math.exp", "math.cosh")


@pytest.fixture
def record(tmp_path):
    (tmp_path / "a.mlir").write_text(COSH.replace("  %1 = arith.addf %0, %a", "  // "))
    case = ToolCase(tmp_path / "a.mlir", Command("iree-compile"))
    return Record(case, Failure(Stage.COMPILE, Kind.DIAGNOSTIC, "no"), "3.14.0", finished=True)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (
            'failed to translate for backend #hal.executable.target<"a">',
            "failed to translate, from",
        ),
        ("too big for this target: " + "very " * 30, "too big for this target, from"),
        ("no: " + "very " * 30, "no: very very"),
        ("#a.b<1> is odd", "#a.b<1> is odd, from"),
        (f"no cast to 'vector<{'4, ' * 90}f32>' here", "no cast to 'vector<...>' here, from"),
        ("it's 'odd " + "very " * 30, "it's 'odd very very"),
        ("'math.cosh' op is odd", "'math.cosh' op is odd (lower)"),
    ],
)
def test_a_title_is_a_whole_phrase_with_the_op_and_the_pass(record, message, expected):
    failure = replace(record.failure, message=message)
    text = title(replace(record, failure=failure, blame=Blame(pass_name="lower")))
    assert text.startswith(f"Error: {expected}")
    assert (text.count("math.cosh"), text.endswith(" (lower)")) == (1, True)


def test_what_cannot_be_pasted_is_in_one_archive(record, tmp_path):
    (tmp_path / "weights.irpa").write_bytes(b"\xff" * 9)
    call = Call(flags=(f"--parameters={tmp_path}/weights.irpa",))
    notes = ("Only parts were removed. Name a reference with --against.",)
    write_case(
        tmp_path / "case", replace(record, case=replace(record.case, call=call), notes=notes)
    )
    issue = (tmp_path / "case/issue.md").read_text()
    assert zipfile.ZipFile(tmp_path / "case/case.zip").namelist() == ["files/weights.irpa"]
    assert "Unpack the attached `case.zip`, which has `files/weights.irpa`" in issue
    assert "- Only parts were removed.\n" in issue


def test_a_flag_in_a_sentence_can_be_copied(record, tmp_path):
    needs = ("It passes without --spec=a__b@main.", "It passes without @main.")
    write_case(tmp_path / "case", replace(record, needs=needs))
    issue = (tmp_path / "case/issue.md").read_text()
    assert "- It passes without `--spec=a__b@main`.\n- It passes without @&#8203;main." in issue


def test_a_slow_call_is_told_by_its_times_and_is_timed_on_both_builds(record, tmp_path):
    timed = Call(
        flags=("--benchmark_min_time=9x",),
        launcher=Launcher("iree-benchmark-module"),
        reference=Build(Command("iree-compile", tuple(CPU))),
    )
    failure, limits = slow_run("A call takes 0.8 ms, and 0.2 ms with it."), Limits(cpu_seconds=5)
    case = replace(record.case, call=timed)
    write_case(tmp_path / "case", replace(record, case=case, failure=failure, limits=limits))
    issue = (tmp_path / "case/issue.md").read_text()
    assert "A call takes 0.8 ms" in issue and "takes more than 5 s" not in issue
    assert len(re.findall("iree-benchmark-module.*min_time=9x", issue)) == 2


def test_a_thread_gets_a_reply_and_a_test_that_was_seen_to_fail(tmp_path):
    commands = f"```\niree-compile a.mlir {VMVX[0]}\n```"
    (tmp_path / "t.md").write_text(f"user1 commented on Jan 2\n```mlir\n{COSH}```\n{commands}\n")
    folder = reduce(tmp_path / "t.md", output=tmp_path / "case").folder
    issue, test = ((folder / name).read_text() for name in ("issue.md", "regression.mlir"))
    assert issue.startswith("I reproduced this on `3.14.0`")
    assert "the newest release that was at hand, this case fails as below" in issue
    assert test in issue and (folder / "pass.mlir").read_text().strip() in issue
    assert "never seen to pass" in issue
    assert re.match(r"// RUN: iree-opt --pass-pipeline='[^{]*' %s \| FileCheck %s\n", test)
    assert "// CHECK-LABEL: @cosh_f32\n" in test
    assert "math.cosh" in reproduce(folder / "regression.mlir").reason


@pytest.mark.slow
def test_a_release_with_the_fix_gives_the_check_lines(tmp_path):
    words = command(tmp_path, elementwise("%r = math.absi %a : T", "i32", "i32"), VMVX)
    folder = reduce(words, Options(toolchain="3.11.0"), output=tmp_path / "case").folder
    issue = (folder / "issue.md").read_text()
    assert "**On 3.14.0, the newest release that was at hand, this case passes" in issue
    assert re.search(r"regression.mlir fails on 3.11.0, and passes on 3.1[2-4].0", issue)
    test = folder / "regression.mlir"
    assert test.read_text().count("CHECK") > 1
    assert reproduce(test).verdict == "not-reproduced"
    assert reproduce(test, Options(toolchain="3.11.0")).verdict == "reproduced"


def test_with_the_users_test_the_steps_are_that_test(tmp_path):
    (tmp_path / "model.mlir").write_text(GOOD)
    (test := tmp_path / "keep.sh").write_text('#!/bin/sh\ngrep -q math.exp "$1"\n')
    test.chmod(0o755)
    folder = reduce(tmp_path / "model.mlir", test=test, output=tmp_path / "case").folder
    issue = (folder / "issue.md").read_text()
    assert test.read_text() in issue and "\n./files/keep.sh reduced.mlir\n" in issue
    test.write_text(f"#!/bin/sh\ngrep -q math.exp {tmp_path}/model.mlir\n")
    with pytest.raises(TriageError, match="accepts an empty program too"):
        reduce(tmp_path / "model.mlir", test=test, output=tmp_path / "other")


def test_a_transform_library_is_reduced_with_the_program(tmp_path):
    sequence = """transform.named_sequence @{0}(%op: !transform.any_op {{transform.readonly}}) {{
      %0 = transform.structured.match ops{{["{1}"]}} in %op
          : (!transform.any_op) -> !transform.any_op
      %1 = transform.cast %0 : !transform.any_op to !transform.op<"math.log">
      transform.yield
    }}"""
    sequences = sequence.format("__transform_main", "math.exp") + sequence.format("idle", "a.b")
    spec = f"module attributes {{transform.with_named_sequence}} {{\n{sequences}\n}}"
    (tmp_path / "spec.mlir").write_text(spec)
    flags = [*CPU, f"--iree-preprocessing-transform-spec-filename={tmp_path}/spec.mlir"]
    folder = reduce(command(tmp_path, GOOD, flags), output=tmp_path / "case").folder
    assert "idle" not in (folder / "files/spec.mlir").read_text()
    assert (
        b"incompatible payload" in subprocess.run([folder / "repro.sh"], capture_output=True).stderr
    )
