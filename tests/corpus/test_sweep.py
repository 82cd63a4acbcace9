import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from triage.corpus.entries import read_entry, shipped_corpus
from triage.execution.options import Options
from triage.workflows.corpus.sweep import sweep

CRASH, ERROR = "empty-dot-fpe", "torch-circular-pad"


def statuses(done):
    return {case["name"]: [run["status"] for run in case["runs"]] for case in done.json["cases"]}


def test_each_change_is_told_and_update_records_it(cli, put, corpus, healthy, tmp_path):
    put(CRASH, "open")
    put(CRASH, "mended", healthy)
    put(CRASH, "other", (shipped_corpus() / ERROR / "reduced.mlir").read_text())
    put(CRASH, "back", toolchain="3.9.0", releases={"3.11.0": "passes"})
    put(CRASH, "rotten", "not.ir")
    run = ("corpus", "run", "--corpus", corpus, "--json")

    done = cli(*run, "--junit", "out.xml")

    assert (done.returncode, done.json["changed"]) == (1, 4)
    assert statuses(done) == {
        "open": ["still-failing"],
        "mended": ["fixed"],
        "other": ["failing-differently"],
        "back": ["regressed"],
        "rotten": ["cannot-run"],
    }
    suite = ElementTree.parse(tmp_path / "out.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("5", "4")
    assert [case.get("name") for case in suite if case.find("failure") is None] == ["open"]

    assert cli(*run, "--update").returncode == 1
    assert read_entry(corpus / "back").record.releases == {"3.11.0": "passes", "3.14.0": "same"}
    assert cli(*run).returncode == 0


def test_bad_cases_stop_no_other(cli, put, corpus):
    put(CRASH, "good")
    (put(CRASH, "damaged") / "case.toml").write_text("format = [")
    (put(CRASH, "no-program") / "reduced.mlir").unlink()
    (put(CRASH, "emptied") / "reduced.mlir").write_text("")
    (put(CRASH, "no-record") / "case.toml").unlink()
    (corpus / "models").mkdir()
    done = cli("corpus", "run", "--corpus", corpus, "--json", "--html", "out.html")
    assert done.returncode == 1
    assert statuses(done) == {
        "good": ["still-failing"],
        "no-program": ["cannot-run"],
        "emptied": ["cannot-run"],
    }
    assert [each["name"] for each in done.json["damaged"]] == ["damaged", "no-record"]


def test_a_missing_release_is_no_change_and_is_not_recorded(cli, put, corpus):
    case = put(CRASH)
    releases = ("--toolchain", "3.14.0,3.99.0", "--offline")
    done = cli("corpus", "run", "--corpus", corpus, *releases, "--update", "--json")
    assert (done.returncode, statuses(done)) == (2, {CRASH: ["still-failing", "cannot-run"]})
    assert read_entry(case).record.releases == {}


def test_a_case_that_loads_code_waits_for_consent(put, corpus):
    case = read_entry(shipped_corpus() / CRASH).record.case
    put(CRASH, case=replace(case, command=case.command.setting("--iree-load-plugin=a=/b.so")))
    [cell] = sweep(corpus).cells
    assert "--allow-exec" in cell.finding.detail
    assert not cell.standing.changed


def test_targets_are_judged_and_recorded_each_by_itself(cli, put, corpus):
    case = put("vulkan-unsigned-compare", targets={"vulkan": "same", "vmvx": "same"})
    run = ("corpus", "run", "--corpus", corpus, "--target", "vulkan,vmvx,cpu", "--json")
    done = cli(*run, "--update")
    assert statuses(done) == {case.name: ["still-failing", "fixed", "not-affected"]}
    assert read_entry(case).record.releases == {
        "3.14.0/llvm-cpu": "passes",
        "3.14.0/vmvx": "passes",
    }
    assert cli(*run).returncode == 0


def test_an_interrupted_sweep_resumes_and_an_edited_case_runs_again(put, corpus, healthy):
    first = put(CRASH, "a")
    put(ERROR, "b")

    def interrupt(_status):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sweep(corpus, Options(jobs=1, progress=interrupt))
    assert [cell.cached for cell in sweep(corpus).cells] == [True, False]
    (first / "reduced.mlir").write_text(healthy)
    resumed = sweep(corpus).cells
    assert [(cell.cached, cell.finding.result) for cell in resumed] == [
        (False, "passes"),
        (True, "same"),
    ]
    assert not any(cell.cached for cell in sweep(corpus, fresh=True).cells)


def test_a_wrong_result_is_run_and_a_hang_has_its_limit(put, corpus):
    hang = read_entry(shipped_corpus() / "onnx-wrap-pad-hang").record
    stopped_elsewhere = replace(hang.failure, pass_name="ConvertToLLVMPass")
    put("onnx-wrap-pad-hang", limits=replace(hang.limits, seconds=2), failure=stopped_elsewhere)
    put("vmvx-float-to-int-wrong")
    found = [cell.finding for cell in sweep(corpus).cells]
    assert [(each.result, each.ran) for each in found] == [("same", False), ("same", True)]
    assert found[0].notes[-1].endswith("not in ConvertToLLVMPass.")


@pytest.mark.slow
def test_the_shipped_reports_agree_with_their_truth_on_three_releases(request):
    truths = {
        path.parent.name: json.loads(path.read_text())
        for path in (request.config.rootpath / "tests" / "reports").glob("*/truth.json")
    }
    done = sweep(shipped_corpus(), toolchains=["3.9.0", "3.11.0", "3.14.0"], only=list(truths))
    assert len(done.rows) == len(truths)
    for cell in done.cells:
        truth, release = truths[cell.entry.name], cell.column.release
        expected = "passes" if release in truth["passes_on"] else "different"
        expected = "same" if release in truth["fails_on"] else expected
        if cell.finding.result == "cannot-run":  # Only a missing device or older syntax excuses it.
            assert re.search("no .* device here|^error|not parse", cell.finding.detail), cell
        else:
            assert cell.finding.result == expected, (cell.entry.name, release)
    assert not done.changes


def test_a_script_is_listed_and_runs_only_with_consent(cli, tmp_path, put, corpus):
    (tmp_path / "mine.py").write_text("import json\n\nprint(1)\njson.loads('{')\n")
    assert cli("corpus", "add", "mine.py", "--corpus", corpus).returncode == 0
    put(CRASH)
    listed = cli("corpus", "list", "--corpus", corpus, "--json").json
    assert [case["kind"] for case in listed["cases"]] == ["crash", "exception"]
    run = ("corpus", "run", "--corpus", corpus, "--json")
    for consent, status in (((), "cannot-run"), (("--allow-exec",), "still-failing")):
        done = cli(*run, *consent)
        assert (done.returncode, statuses(done)["mine"]) == (0, [status])
