"""Upstream MLIR's own tools, as Debian builds them: stripped, and with no IREE in sight."""

import os
import shutil
from pathlib import Path

import pytest

from tests.programs import command
from triage import Options, reduce, reproduce
from triage.core.kinds.table import signature_of
from triage.workflows.blame import blame
from triage.workflows.corpus.add import add
from triage.workflows.corpus.sweep import sweep

OPT = shutil.which("mlir-opt-19")
pytestmark = pytest.mark.skipif(not OPT, reason="needs Debian's mlir-19-tools")

# Two crashes in one pass, whose innermost frames have no names.
ARGUMENT = """func.func @square(%k: f32, %unused: vector<f32>) -> f32 {
  %0 = arith.mulf %k, %k : f32
  return %0 : f32
}"""
RESULT = """func.func @wrap(%k: f32) -> vector<f32> {
  %0 = arith.mulf %k, %k : f32
  %1 = vector.broadcast %0 : f32 to vector<f32>
  return %1 : vector<f32>
}"""
INITIALIZER = """llvm.mlir.global internal @limit(12 : i32) : i32
llvm.mlir.global internal @bits() : i32 {
  %0 = llvm.mlir.constant(37 : i32) : i32
  %1 = llvm.intr.ctpop(%0) : (i32) -> i32
  llvm.return %1 : i32
}"""
TO_SPIRV = ["--convert-to-spirv"]


@pytest.fixture
def tools():
    return Path(OPT).resolve().parent


def test_stripped_crashes_differ_and_a_reduction_keeps_its_own(tmp_path):
    other = reproduce(command(tmp_path, ARGUMENT, TO_SPIRV, OPT)).found.failure
    own = reproduce(words := command(tmp_path, RESULT, TO_SPIRV, OPT)).found.failure
    done = reduce(words, output=tmp_path / "case")
    assert signature_of(done.record.failure) == signature_of(own) != signature_of(other)
    issue = (done.folder / "issue.md").read_text()
    assert "LLVM version 19" in issue
    assert "iree" not in issue.lower().replace("iree-triage", "")
    assert reproduce(done.folder).verdict == "reproduced"
    assert blame(done.folder).blame.pass_name == "convert-to-spirv"


def test_a_report_runs_on_the_tool_that_is_on_path(tmp_path, monkeypatch, tools):
    monkeypatch.setenv("PATH", f"{tools}{os.pathsep}{os.environ['PATH']}")
    text = f"It segfaults.\n```mlir\n{RESULT}\n```\n```\nmlir-opt a.mlir {TO_SPIRV[0]}\n```\n"
    (tmp_path / "report.md").write_text(text)
    assert reproduce(tmp_path / "report.md").reason.startswith("On mlir-opt 19")


def test_a_pass_refutes_no_report_of_another_day(tmp_path):
    text = f"2026-07-03\n```mlir\n{RESULT}\n```\n```\nmlir-opt a.mlir --cse\nBus error\n```\n"
    (tmp_path / "report.md").write_text(text)
    answer = reproduce(tmp_path / "report.md")
    assert (answer.verdict, "of another day" in answer.reason) == ("cannot-tell", True)


def test_a_translator_in_a_toolchain_folder_gives_a_corpus_case(tmp_path, tools):
    words = command(tmp_path, INITIALIZER, ["--mlir-to-llvmir"], "mlir-translate")
    (added,) = add(words, tmp_path / "bugs", Options(toolchain=str(tools.parent))).additions
    assert added.filed.entry.record.ops_after == 5
    (cell,) = sweep(tmp_path / "bugs", toolchains=[str(tools.parent)]).cells
    assert cell.standing.status == "still-failing"
