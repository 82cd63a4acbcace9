"""The verbs on old releases, which are downloaded."""

import json

import pytest

from tests.programs import REPORTS
from triage.projects.iree.find import resolve

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("folder", sorted(REPORTS.iterdir()), ids=lambda path: path.name)
def test_each_report_reproduces_on_a_release_that_has_its_bug(cli, folder):
    truth = json.loads((folder / "truth.json").read_text())
    answer = cli("repro", "--json", "--timeout=12", folder / "report.md").json
    found = next(run for run in answer["runs"] if run["result"] == "same")
    assert answer["verdict"] == "reproduced"
    assert found["toolchain"] in truth["fails_on"]
    assert answer["latest"] == ("same" if "3.14.0" in truth["fails_on"] else "passes")


def test_a_reduced_case_fails_on_its_release_and_passes_once_fixed(cli, tmp_path, standalone):
    program = REPORTS / "parameter-slice-segv/input.mlir"
    command = ["iree-compile", program, "--iree-hal-target-backends=llvm-cpu"]
    assert cli("reduce", "--toolchain=3.11.0", "-o", "case", "--", *command).returncode == 0
    assert standalone(tmp_path / "case", resolve("3.11.0"))
    assert not standalone(tmp_path / "case")

    def step(kind, toolchain):
        return cli("bisect", f"--git={kind}", f"--toolchain={toolchain}", "case").returncode

    broken, fixed = resolve("3.11.0").folder, resolve("3.14.0").folder
    assert [step("break", each) for each in (broken, fixed, tmp_path)] == [1, 0, 125]
    assert [step("fix", each) for each in (broken, fixed)] == [0, 1]


def test_a_wrong_result_that_all_targets_share_is_reduced_against_a_newer_release(
    cli, tmp_path, standalone
):
    answer = cli("reduce", "--json", "-o", "case", REPORTS / "suffix-sum-wrong/report.md").json
    assert answer["ops_after"] < answer["ops_before"]
    reduced = (tmp_path / "case/reduced.mlir").read_text()
    assert "reduce_window" in reduced
    assert "stablehlo.add" in reduced
    assert "--input=f32=0.0 " in (tmp_path / "case/issue.md").read_text()
    assert standalone(tmp_path / "case", resolve("3.10.0"))
    assert not standalone(tmp_path / "case")


def test_bisect_finds_the_break_and_the_fix(cli):
    done = cli("bisect", "--json", "--timeout=12", REPORTS / "hip-conv-hang/report.md")
    assert done.returncode == 0
    assert (done.json["last_bad"], done.json["first_fixed"]) == ("3.10.0", "3.11.0")
    assert done.json["fixed_in"].endswith("..e4a3b0405d7d")
    assert done.json["first_bad"] in ("3.8.0", "3.9.0")
