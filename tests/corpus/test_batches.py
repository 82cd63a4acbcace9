"""Many failures in one command: a suite, grouping, the time limit and the summary."""

import html
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from markdown_it import MarkdownIt

from benchmarks.pairs.programs import CPU, onnx, resize, with_an_integer
from tests.corpus.test_pages import FLAGS, MARKUP
from tests.programs import VMVX
from triage import Options
from triage.core.outcome import Failure, Stage
from triage.corpus.entries import read_entry, shipped_corpus
from triage.corpus.filing import Filed
from triage.corpus.gathering import gather, gather_suite, open_one
from triage.corpus.results import Addition, Batch
from triage.corpus.shipping import gpu_of
from triage.report import summary
from triage.system.errors import DoesNotFailError, OutOfTimeError, TriageError
from triage.workflows.corpus import add as workflow
from triage.workflows.corpus.add import add

OURS = Options(jobs=1, offline=True)


def unary(op, size=4):
    return f"""func.func @main(%a: tensor<{size}xf32>) -> tensor<{size}xf32> {{
  %0 = math.absf %a : tensor<{size}xf32>
  %1 = {op} %0 : tensor<{size}xf32>
  return %1 : tensor<{size}xf32>
}}
"""


def inbox_of(folder, **programs):
    (inbox := folder / "inbox").mkdir(exist_ok=True)
    for name, text in programs.items():
        (inbox / f"{name}.mlir").write_text(text)
    return inbox


def cases(batch):
    """The case of each source, and whether it was reduced."""
    return {
        each.origin.removeprefix("inbox/").removesuffix(".mlir"): (
            each.filed and each.filed.entry.name,
            each.is_reduced,
        )
        for each in batch.additions
    }


def suite_of(folder, tests, **lists):
    for name, (program, given, expected) in tests.items():
        (home := folder / "suite" / name).mkdir(parents=True)
        (home / "model.mlir").write_text(program)
        np.full(4, given, "f4").tofile(home / "in.bin")
        np.full(4, expected, "f4").tofile(home / "out.bin")
        flags = "--input=4xf32=@in.bin\n--expected_output=4xf32=@out.bin\n"
        (home / "run_module_io_flags.txt").write_text(flags)
    config = {"iree_compile_flags": VMVX, "iree_run_module_flags": ["--device=local-sync"]}
    (folder / "cpu.json").write_text(f"// A comment.\n{json.dumps(config | lists)[:-1]},}}")
    return folder / "suite", folder / "cpu.json"


def test_one_cause_is_reduced_once_and_not_again_the_next_night(tmp_path, corpus):
    inbox = inbox_of(tmp_path, large=unary("math.tan", 64), small=unary("math.tan"))
    first = add(inbox, corpus, OURS, flags=VMVX[0])
    assert cases(first) == {"large": ("small", False), "small": ("small", True)}
    assert "| 2 |" in summary.markdown(first)
    second = add(inbox, corpus, OURS, flags=VMVX[0])
    assert cases(second) == {"large": ("small", False), "small": ("small", False)}
    assert [[c.standing for c in summary.causes_of(b)] for b in (first, second)] == [
        ["new"],
        ["known"],
    ]


@pytest.mark.slow
def test_no_bug_hides_behind_another_with_its_message(tmp_path, corpus):
    one = resize("antialias")
    both = one.where("antialias = 1", "antialias = 1 : si64, torch.onnx.exclude_outside = 1")
    programs = {
        "one": one,
        "larger": one.where("[1,1,", "[20,30,"),
        "both": both,
        "shuffle": with_an_integer("channel_shuffle"),
        "unshuffle": with_an_integer("pixel_unshuffle"),
    }
    inbox = inbox_of(tmp_path, **{name: each.text for name, each in programs.items()})
    done = add(inbox, corpus, OURS, flags=CPU)
    assert cases(done) == {name: (name, True) for name in programs} | {"larger": ("one", False)}
    assert "antialias" not in (corpus / "both/reduced.mlir").read_text()
    assert "constant" not in " ".join(cause.title for cause in summary.causes_of(done))


def test_a_members_next_failure_is_quoted(tmp_path, corpus):
    both = unary("math.tan", 64).replace("math.absf", "math.cosh")
    inbox = inbox_of(tmp_path, small=unary("math.cosh"), both=both)
    done = add(inbox, corpus, OURS, flags=VMVX[0])
    assert cases(done)["both"] == ("small", False)
    assert "fails in another way: error: failed to legalize operation 'math.tan'" in (
        summary.markdown(done)
    )


def test_an_ill_typed_program_does_not_stand_for_a_valid_one(tmp_path, corpus):
    def summed(keepdims, result):
        given = "!torch.vtensor<[3,2,2],f32>, !torch.vtensor<[1],si64>"
        result = f"!torch.vtensor<[{result}],f32>"
        return f"""func.func @main(%a: {given.replace(", !", ", %axes: !")}) -> {result}
            attributes {{torch.onnx_meta.opset_version = 18 : si64}} {{
          %0 = torch.operator "onnx.ReduceSum"(%a, %axes)
            {{torch.onnx.keepdims = {keepdims} : si64}} : ({given}) -> {result}
          return %0 : {result}
        }}"""

    inbox = inbox_of(tmp_path, ill=summed(1, ""), valid=summed(0, "3,2"))
    done = add(inbox, corpus, OURS, flags=CPU)
    assert cases(done) == {"ill": ("ill", True), "valid": ("valid", True)}
    assert summary.markdown(done).count("could not confirm that the original is valid") == 1


def test_a_model_in_a_folder_is_run_with_the_flag_file_beside_it(tmp_path, corpus, monkeypatch):
    folder, _ = suite_of(tmp_path, {"wrong": (unary("math.floor"), 2.5, 3)})
    monkeypatch.setattr(workflow, "reduce", out_of_time)
    (added,) = add(folder, corpus, OURS).additions
    assert added.sighting.failure.kind == "wrong-result"


@pytest.mark.parametrize(("listed_in", "gpu"), [("compile", None), ("run", "vulkan")])
def test_a_worker_needs_a_gpu_only_for_a_failure_at_run_time(tmp_path, listed_in, gpu):
    lists = {f"expected_{listed_in}_failures": ["a"], "iree_run_module_flags": ["--device=vulkan"]}
    folder, config = suite_of(tmp_path, {"a": (unary("math.tan"), 1, 1)}, **lists)
    opened = open_one(gather_suite(config, [folder]).members[0], OURS, None)
    assert gpu_of(opened, None) == gpu
    assert gpu_of(opened, Failure(Stage.COMPILE, "diagnostic")) is None


def test_a_suite_tells_what_became_of_each_entry(tmp_path, corpus, monkeypatch):
    random = "%1 = stablehlo.rng %z, %o, %s, distribution = UNIFORM : "
    random = unary("math.exp").replace(
        "%1 = math.exp %0 : ",
        "%z = stablehlo.constant dense<0.0> : tensor<f32>\n"
        "%o = stablehlo.constant dense<1.0> : tensor<f32>\n"
        "%s = stablehlo.constant dense<4> : tensor<1xi64>\n"
        f"{random}(tensor<f32>, tensor<f32>, tensor<1xi64>) -> ",
    )
    tests = {
        "mended": (unary("math.floor"), 2.5, 2),
        "moved": (unary("math.floor"), 2.5, 3),
        "random": (random, 1, 7),
        "invalid": (unary("math.nothing"), 1, 1),
        "skipped": (unary("math.tan"), 1, 1),
        "unlisted": (unary("math.tan"), 1, 1),
    }
    folder, config = suite_of(
        tmp_path,
        tests,
        expected_compile_failures=["mended", "moved", "invalid", "skipped", "gone", "../outside"],
        expected_run_failures=["random"],
        skip_compile_tests=["skipped"],
    )
    monkeypatch.setattr(workflow, "reduce", out_of_time)
    done = add(folder, corpus, OURS, suite=config)
    said = {each.origin: f"{each.problem} {each.notes}" for each in done.additions}
    wanted = {
        "mended": "Strike it off expected_compile_failures",
        "moved": "belongs in expected_run_failures",
        "invalid": "itself is invalid",
        "skipped": "skips it",
        "gone": "not a test's folder",
        "../outside": "not a test's folder",
        "random": "draws random numbers",
    }
    assert {name: words for name, words in wanted.items() if words in said.pop(name)} == wanted
    assert not said


def out_of_time(*_arguments, **_options):
    raise OutOfTimeError("", "")


@pytest.mark.parametrize(
    ("config", "folder", "said"),
    [
        ("[1, 2", "suite", "not a config"),
        ("{}", "suite", "iree_compile_flags"),
        (None, ".", "none"),
    ],
)
def test_a_wrong_config_or_folder_gets_one_message(tmp_path, corpus, config, folder, said):
    _, path = suite_of(tmp_path, {"a": ("", 0, 0)}, expected_run_failures=["a"])
    if config:
        path.write_text(config)
    with pytest.raises(TriageError, match=said):
        add(tmp_path / folder, corpus, OURS, suite=path)


def test_the_data_of_a_test_is_no_report(tmp_path):
    folder, _ = suite_of(tmp_path, {"a": (unary("math.tan"), 0, 0)})
    for name, text in {"README": "", "ReadMe.md": "IREE", "labels.txt": "cat\ndog\n"}.items():
        (folder / name).write_text(text)
    (folder / "post.txt").write_text("iree-compile crashes", encoding="utf-16")
    found = gather([folder], OURS)
    assert list(map(str, found.members)) == ["suite/post.txt", "a/model.mlir"]
    assert found.ignored == ["ReadMe.md", "labels.txt", "a/run_module_io_flags.txt"]


def test_the_commonest_goes_first_and_the_same_call_resumes(tmp_path, corpus, monkeypatch):
    swish, binarizer = onnx("Swish").text, onnx("Binarizer").text
    inbox = inbox_of(tmp_path, a=binarizer, b=swish, c=swish.replace("[4]", "[44]"))
    reduce, reduced = workflow.reduce, []

    def only_once(source, *arguments, **options):
        reduced.append(source.origin)
        return (out_of_time if reduced[1:] else reduce)(source, *arguments, **options)

    monkeypatch.setattr(workflow, "reduce", only_once)
    cut = add(inbox, corpus, OURS)
    assert cases(cut) == {"a": (None, False), "b": ("b", True), "c": ("b", False)}
    assert re.search(r"onnx.Binarizer.*not reduced", summary.markdown(cut))

    monkeypatch.setattr(workflow, "first_run", None)
    reduced.clear()
    assert cases(add(inbox, corpus, OURS)) == cases(cut) | {"a": ("a", True)}
    assert len(reduced) == 1


def test_max_time_holds_while_a_source_hangs(cli, tmp_path, corpus):
    hang = (shipped_corpus() / "onnx-wrap-pad-hang/reduced.mlir").read_text()
    inbox = inbox_of(tmp_path, a=hang, b=hang)
    done = cli("corpus", "add", inbox, "--corpus", corpus, "--max-time", 1, "--summary", "s.md")
    assert done.returncode == 1
    assert "Run the same command again" in (tmp_path / "s.md").read_text()


def batch_of(corpus, causes, tests):
    entry = read_entry(shipped_corpus() / "torch-circular-pad")
    record = replace(entry.record, needs=("It fails for f16, and passes for f32.", MARKUP))
    additions = [Addition(MARKUP, problem=DoesNotFailError(MARKUP, "Strike it off."))]
    for cause in range(causes):
        folder = shutil.copytree(entry.folder, corpus / f"case-{cause}")
        case = replace(record.case, program=folder / "reduced.mlir")
        filed = Filed(replace(entry, folder=folder, record=replace(record, case=case)), cause == 0)
        names = (f"onnx/node/generated/test_{cause}_{n}" for n in range(tests + cause))
        additions += (Addition(name, filed) for name in names)
    return Batch(corpus, tuple(additions))


@pytest.mark.parametrize(("causes", "tests"), [(2, 5000), (150, 1)])
def test_the_summary_fits_an_issue(corpus, causes, tests):
    text = summary.markdown(batch_of(corpus, causes, tests))
    assert len(text) < 65_536
    assert f"| 1 | {tests + causes - 1} |" in text
    assert "**Workaround:**" in text
    assert not re.search(r"<img|\x1b|\x00", MarkdownIt("commonmark").enable("table").render(text))


DRIVER = """<iframe src="out.html" width="400"></iframe><pre id="seen"></pre><script>
onload = () => {
  const page = frames[0].document, closed = page.body.innerText;
  page.querySelector("summary").click();
  const overflows = page.documentElement.scrollWidth > page.documentElement.clientWidth;
  const seen = {closed, open: page.body.innerText, images: page.images.length, overflows};
  document.getElementById("seen").textContent = JSON.stringify(seen);
};
</script>"""


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_the_page_opens_a_cause_in_a_browser(tmp_path, corpus):
    (tmp_path / "out.html").write_text(summary.html(batch_of(corpus, 2, 1)))
    (tmp_path / "driver.html").write_text(DRIVER)
    argv = ["chromium", *FLAGS, f"--user-data-dir={tmp_path / 'profile'}"]
    argv += ["--no-sandbox"] if os.geteuid() == 0 else []
    argv.append((tmp_path / "driver.html").as_uri())
    dom = subprocess.run(argv, capture_output=True, text=True, timeout=120, check=True).stdout
    seen = json.loads(html.unescape(re.search(r'<pre id="seen">(.*?)</pre>', dom, re.S)[1]))
    assert (seen["images"], seen["overflows"]) == (0, False)
    assert "3 failures with 2 causes, 1 not failing" in seen["closed"]
    for text in ("func.func", "test_1_0", "Workaround"):
        assert (text in seen["closed"], text in seen["open"]) == (False, True)
    assert "test_0_0" not in seen["open"]
