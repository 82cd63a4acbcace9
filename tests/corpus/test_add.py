import shutil

import pytest

from tests.programs import UNSIGNED
from triage.corpus.entries import read_entry, shipped_corpus

VMVX = "--iree-hal-target-backends=vmvx"
DOT = """func.func @main(%a: tensor<0xf32>, %b: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.dot %a, %a : (tensor<0xf32>, tensor<0xf32>) -> tensor<f32>
  %1 = stablehlo.add %0, %b : tensor<f32>
  return %1 : tensor<f32>
}
"""


def names(corpus):
    return sorted(path.name for path in corpus.iterdir() if path.is_dir())


def outcomes(done):
    return {each["origin"]: each["outcome"] for each in done.json["sources"]}


def test_flags_are_for_a_model_that_names_no_command(cli, tmp_path, corpus):
    (tmp_path / "model.mlir").write_text(UNSIGNED)
    flags = "--iree-hal-target-device=vulkan"
    done = cli("corpus", "add", "model.mlir", "--flags", flags, "--corpus", corpus)
    assert done.returncode == 0, done.stdout
    assert read_entry(corpus / names(corpus)[0]).record.case.command.flags == (flags,)


def test_a_folder_gives_one_case_for_each_bug_with_every_origin(cli, tmp_path, corpus, healthy):
    inbox = tmp_path / "inbox"
    (inbox / "1234").mkdir(parents=True)
    (inbox / "1234" / "input.mlir").write_text(DOT)
    (inbox / "1234" / "report.md").write_text(f"```\niree-compile input.mlir {VMVX}\n```\n")
    (inbox / "dot.mlir").write_text(DOT.replace("add", "multiply"))
    (inbox / "fine.mlir").write_text(healthy)
    (inbox / "empty.md").touch()
    (inbox / "script.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    before = sorted(inbox.rglob("*"))

    done = cli("corpus", "add", inbox, "--corpus", corpus, "--json")

    assert done.returncode == 1
    assert outcomes(done) == {
        "1234/report.md": "new",
        "inbox/dot.mlir": "known",
        "inbox/fine.mlir": "does-not-fail",
        "inbox/empty.md": "cannot-tell",
        "inbox/script.py": "cannot-tell",
    }
    assert names(corpus) == ["1234"]
    assert read_entry(corpus / "1234").record.origins == ("1234/report.md", "inbox/dot.mlir")
    assert "add" not in (corpus / "1234" / "reduced.mlir").read_text()
    assert sorted(inbox.rglob("*")) == before
    assert not (tmp_path / "ran").exists()
    assert cli("corpus", "run", "--corpus", corpus).returncode == 0


def test_a_smaller_case_takes_the_place_and_keeps_history_and_notes(cli, put, corpus):
    known = put(
        "empty-dot-fpe", "old", DOT, ops_after=5, origins=("a",), releases={"3.9.0": "same"}
    )
    (known / "NOTES.md").write_text("Ours.")
    smaller = shipped_corpus() / "empty-dot-fpe"

    done = cli("corpus", "add", smaller, "--corpus", corpus, "--json")

    assert (done.returncode, [*outcomes(done).values()]) == (0, ["smaller"])
    assert names(corpus) == ["old"]
    assert (known / "reduced.mlir").read_text() == (smaller / "reduced.mlir").read_text()
    assert (known / "NOTES.md").read_text() == "Ours."
    record = read_entry(known).record
    assert record.origins == ("a", *read_entry(smaller).record.origins)
    assert record.releases["3.9.0"] == "same"


def test_a_case_that_a_killed_run_had_moved_aside_comes_back(cli, put, corpus):
    (corpus / ".incoming-x/old").mkdir(parents=True)
    put("torch-circular-pad").rename(corpus / ".incoming-x/old/aside")
    cli("corpus", "add", shipped_corpus() / "empty-dot-fpe", "--corpus", corpus)
    assert names(corpus) == ["aside", "empty-dot-fpe"]


def test_adding_twice_changes_nothing(cli, tmp_path):
    source = shipped_corpus() / "empty-dot-fpe"
    cli("corpus", "add", source, "--name", "../Zero size!")
    recorded = (tmp_path / "mine" / "zero-size" / "case.toml").read_text()
    assert [*outcomes(cli("corpus", "add", source, "--json")).values()] == ["known"]
    assert (tmp_path / "mine" / "zero-size" / "case.toml").read_text() == recorded


def test_a_near_match_is_shown_and_not_merged(cli, put, corpus):
    put("vulkan-f16-bitcast")
    done = cli("corpus", "add", shipped_corpus() / "vulkan-f8-matmul-bitcast", "--corpus", corpus)
    assert "possibly related: vulkan-f16-bitcast" in done.stdout
    listed = cli("corpus", "list", "--corpus", corpus)
    assert "Possibly related:\n  vulkan-f16-bitcast, vulkan-f8-matmul-bitcast" in listed.stdout


def test_what_does_not_fail_makes_no_corpus(cli, tmp_path, healthy):
    (tmp_path / "fine.mlir").write_text(healthy)
    done = cli("corpus", "add", "--corpus", "new", "--", "iree-compile", "fine.mlir", VMVX)
    assert done.returncode == 1
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["add", "bugs", "--corpus", "new"], "holds no report"),
        (["add", "case", "--corpus", "case"], "cannot be a corpus"),
        (["list", "--corpus", "nowhere"], "There is no corpus"),
        (["run", "--corpus", "case"], "is a case, not a corpus"),
        (["run", "--corpus", "bugs"], "has no case"),
        (["run", "--shipped", "--target", "tpu"], "is not a target"),
        (["run", "--shipped", "--update"], "Copy it"),
    ],
)
def test_bad_usage_gets_one_message(cli, tmp_path, corpus, arguments, said):
    shutil.copytree(shipped_corpus() / "empty-dot-fpe", tmp_path / "case")
    done = cli("corpus", *arguments)
    assert done.returncode == 2
    assert said in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("task", ["route_cscatter_rocm_segv", "torch_resnet_circular"])
def test_a_model_and_its_smallest_known_case_become_one(cli, corpus, request, task):
    folder = request.config.rootpath / "benchmarks" / "tasks" / task
    flags = "--iree-hal-target-device=hip --iree-rocm-target=gfx942"
    assert cli("corpus", "add", folder, "--flags", flags, "--corpus", corpus).returncode == 0
    [name] = names(corpus)
    assert read_entry(corpus / name).record.origins == (f"{task}/best.mlir", f"{task}/input.mlir")
