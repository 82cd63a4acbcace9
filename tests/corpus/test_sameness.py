"""Bugs with a like message stay apart, from the compiler's run to the corpus."""

import pytest

from benchmarks.pairs.programs import custom_call, onnx, resize, shipped, with_an_integer
from tests.programs import GOOD, command
from triage import Options, reduce, reproduce
from triage.corpus.entries import read_corpus
from triage.workflows.corpus.add import add

OURS = Options(toolchain="3.14.0", jobs=1)


def run(folder, program):
    return reproduce(command(folder, program.text, program.flags.split()), OURS)


@pytest.mark.parametrize(
    ("quoted", "shown"),
    [
        (onnx("Binarizer"), onnx("Swish")),
        (resize("antialias"), resize("exclude_outside")),
        (custom_call("lapack_sgetrf"), custom_call("Sharding")),
        (shipped("vulkan-f8-matmul-bitcast"), shipped("vulkan-f16-bitcast")),
    ],
    ids=["onnx op", "onnx attribute", "custom call", "element types"],
)
def test_a_report_that_quotes_a_like_error_of_another_bug_is_different(tmp_path, quoted, shown):
    log = run(tmp_path, quoted).found.failure.excerpt
    (report := tmp_path / "inbox/report.md").parent.mkdir()
    report.write_text(f"```\n{shown.text}```\n```\n$ iree-compile a.mlir {shown.flags}\n{log}\n```")
    assert reproduce(report, OURS).verdict == "different"


def test_a_like_message_from_an_unrelated_op_is_no_known_case(tmp_path):
    known = run(tmp_path, with_an_integer("pixel_unshuffle")).known
    assert [(each.folder.name, each.same) for each in known] == [("torch-circular-pad", False)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("programs", "kept"),
    [
        (
            [
                *map(custom_call, ["lapack_sgetrf", "Sharding"]),
                custom_call("Sharding").where("f32", "i8"),
            ],
            ["lapack_sgetrf", "Sharding"],
        ),
        ([resize("antialias"), resize("exclude_outside")], ["antialias", "exclude_outside"]),
    ],
    ids=["custom calls", "attributes"],
)
def test_each_bug_gets_one_case(tmp_path, corpus, programs, kept):
    for program in programs:
        add(command(tmp_path, program.text, program.flags.split()), corpus, OURS)
    texts = [entry.record.case.program.read_text() for entry in read_corpus(corpus).entries]
    assert sorted([word for word in kept if word in text] for text in texts) == [
        [word] for word in sorted(kept)
    ]


def test_a_failure_that_turns_flaky_as_it_shrinks_is_steady_or_has_its_rate(tmp_path, faulty_tool):
    tool = faulty_tool(f"""grep -q math.exp "$1" && echo >> {tmp_path}/runs && {{
        grep -q addf "$1" || [ $(($(wc -l < {tmp_path}/runs) % 2)) = 1 ]; }} && kill -SEGV $$""")
    done = reduce(
        command(tmp_path, GOOD, ["--cse"], tool), Options(jobs=1), output=tmp_path / "out"
    )
    is_steady = "addf" in done.record.case.program.read_text()
    assert done.record.rate == (None if is_steady else (5, 10))
