"""Whole reports, against what is known of each."""

import io
import json
import re
import sys
from pathlib import Path

import pytest

from tests.intake.samples import COMPILE, CPU, IR, report, run_of, zipped
from tests.programs import THREADS
from triage import Options
from triage.core.outcome import Kind
from triage.sources.reading import LARGEST_REPORT, read_source
from triage.sources.text.document import clean
from triage.system.errors import TriageError

REPORTS = sorted((Path(__file__).parent.parent / "reports").glob("*/report.md"))
each_report = pytest.mark.parametrize("path", REPORTS, ids=lambda path: path.parent.name)
KINDS = {
    "error": Kind.DIAGNOSTIC,
    "segfault": Kind.CRASH,
    "abort": Kind.CRASH,
    "hang": Kind.HANG,
    "result": Kind.WRONG_RESULT,
}
DAMAGE = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "non-breaking spaces": lambda text: text.replace(" ", "\u00a0").encode(),
    "smart quotes": lambda text: re.sub(r'"([^"\n]*)"', "\u201c\\1\u201d", text).encode(),
    "long dashes": lambda text: text.replace(" --", " \u2014").encode(),
    "quoted reply": lambda text: re.sub(r"(?m)^", "> ", text).encode(),
    "colours": lambda text: re.sub(r"(?m)^(.+)$", "\x1b[1m\\1\x1b[0m", text).encode(),
    "ci prefix": lambda text: re.sub(r"(?m)^", "2020-01-02T03:04:05.678Z ", text).encode(),
    "no fences": lambda text: re.sub(r"(?m)^```\w*\n", "\n", text).encode(),
}


def essence(source):
    cases = [(c.program.read_text().split(), c.command, run_of(c)) for c in source.cases]
    return cases, len(source.controls), [c.kind for c in source.claimed], source.version.versions


@each_report
def test_a_report_is_read_as_its_truth_says(path, read):
    truth = json.loads(path.with_name("truth.json").read_text())
    source = read(path.read_text())
    case = source.cases[0]
    assert case.program.read_text().split() == path.with_name("input.mlir").read_text().split()
    assert case.command.argv("input.mlir", "out.vmfb") == truth["argv"]
    assert bool(run_of(case)) == bool(truth["run_argv"])
    assert set((truth["run_argv"] or [])[2:]) <= set(run_of(case).flags if run_of(case) else ())
    kind = KINDS[truth["kind"].rpartition("-")[2]]
    assert [(claim.stage, claim.kind) for claim in source.claimed] == [
        (truth["failing_stage"], kind)
    ]
    assert all(version.startswith(truth["report_release"]) for version in source.version.versions)
    if kind is Kind.WRONG_RESULT:
        assert case.call.reference or run_of(case).has("--expected_output")


@pytest.mark.parametrize("damage", DAMAGE)
@each_report
def test_damage_from_pasting_changes_nothing(path, damage, read):
    text = path.read_text()
    assert essence(read(DAMAGE[damage](text))) == essence(read(text))


@pytest.mark.parametrize("first", [1, 98])
@pytest.mark.parametrize(
    "gutter", ["{} | ", "{:>4} |", "{:>4}  ", "{:<4}", "{:>6}\t", "{}:", "{:>4} \u2502 "]
)
def test_line_numbers_before_ir_are_removed(gutter, first, read):
    ir = f"#map = affine_map<(d0) -> (d0)>\n\n{IR}"
    lines = enumerate(ir.splitlines(), first)
    numbered = "".join((gutter.format(number) + line).rstrip() + "\n" for number, line in lines)
    assert read(report(COMPILE, ir=numbered)).cases[0].program.read_text() == ir


@pytest.mark.parametrize(
    "text",
    [
        "1 0.5\n2 0.7\n",
        "0  libIREECompiler.so 0x01 mlir::func::FuncOp::verify()\n1  libc.so 0x02\n",
        "Input was:\n<<<<<<\n  1: module {\n  2:   func.func @f() {\n",
    ],
    ids=["table", "stack", "FileCheck"],
)
def test_other_numbered_lines_stay(text):
    assert clean(text) == text


@pytest.mark.parametrize(
    ("sentence", "claims"),
    [
        ("The compiler grinds endlessly.", ["compile hang"]),
        ("Compile timeout with a tiny matmul", ["compile hang"]),
        ("I raised the timeout of the job.", []),
        ("Assertion hit in the tiling pass", ["compile crash"]),
        ("Row 3 doesn't match the reference.", ["run wrong-result"]),
        ("A segfault with `--iree-execution-model=host-only`", ["compile crash"]),
    ],
)
def test_claims_in_a_sentence(sentence, claims, read):
    assert [f"{claim.stage} {claim.kind}" for claim in read(sentence).claimed] == claims


@pytest.mark.parametrize(
    ("text", "versions"),
    [
        ("ml_dtypes>=3.2.1\niree-base-compiler>=3.4.0", ("3.4.0",)),
        ("IREE > 3.4.0 is affected, such as 3.6.0.", ("3.6.0",)),
        ("/opt/tools-20240410.859/bin/iree-compile", ("20240410.859",)),
    ],
)
def test_versions_in_a_sentence(text, versions, read):
    assert read(text).version.versions == versions


def test_the_threads():
    inline, iota, pyinit, odr, tvm = (
        read_source(str(THREADS / f"{name}.txt"), Options(offline=True))
        for name in (
            "inline-hal",
            "old-mhlo-crash",
            "import-then-link",
            "plugin-review",
            "tvm-two-reporters",
        )
    )
    assert [c.command.flags for c in (*inline.cases[: inline.required], *inline.controls)] == [
        (CPU, "--iree-execution-model=inline-dynamic"),
        (CPU,),
    ]
    assert inline.cases[0].program.read_text().startswith("module @square {")
    assert "mhlo.dynamic_iota" in iota.cases[0].program.read_text()
    assert iota.cases[0].command.has("--iree-input-type")
    assert iota.version.written.year == 2021
    assert [claim.kind for claim in pyinit.claimed] == [Kind.IMPORT, Kind.LINK]
    assert "iree-triage audit" in pyinit.missing
    assert "iree-triage audit" in odr.missing
    assert "--allow-exec" in tvm.missing
    assert tvm.script.path.read_text().endswith("relax.VirtualMachine(built, tvm.cpu())\n")


def test_a_report_on_stdin(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(report(COMPILE).encode())))
    source = read_source("-")
    assert (source.origin, source.cases[0].program.read_text()) == ("stdin", IR)


@pytest.mark.parametrize(
    ("text", "files"),
    [
        (COMPILE, {"model.mlir": IR}),
        (COMPILE, {"model.mlir.txt": IR}),
        (f"iree-compile {CPU} /home/me/work/model.mlir", {"model.mlir": IR}),
        (f"iree-compile {CPU} models/model.mlir", {"models/model.mlir": IR}),
        (f"Use small.mlir.\n{COMPILE}", {"small.mlir": IR, "unrelated.mlir": "module {}"}),
        (f"The IR is attached.\niree-compile {CPU}", {"only.mlir": IR}),
        ("See repro.zip", {"repro.zip": zipped({"a/model.mlir": IR, "a/run.sh": COMPILE})}),
    ],
)
def test_ir_in_a_file_beside_the_report(text, files, read):
    (case,) = read(text, files).cases
    assert (case.program.read_text(), case.command.flags) == (IR, (CPU,))


def test_a_file_that_the_report_does_not_mean_is_left_alone(read):
    source = read(COMPILE, {"other.mlir": IR})
    assert not source.cases
    assert "model.mlir, which is neither in it nor beside it" in source.missing


def test_the_input_is_found_after_a_long_log(read):
    dumps = f"// -----// IR Dump After A (a) //----- //\n{IR.replace('add', 'sub')}" * 1000
    (case,) = read(f"```\n{dumps}```\n{report(COMPILE)}").cases
    assert case.program.read_text() == IR


@pytest.mark.parametrize("op", ["util.initializer", "func.func"])
def test_an_op_that_an_error_prints_is_not_the_input(op, read):
    log = f"a.mlir:0:0: error: failed to legalize operation '{op}': \"{op}\"() ({{%0 = a}})"
    (case,) = read(report(COMPILE, log)).cases
    assert case.program.read_text() == IR


def test_the_users_run_step_replaces_the_reports(read):
    text = report(COMPILE, "iree-run-module --module=model.vmfb --input=1")
    assert run_of(read(text, run="--input=2").cases[0]).flags == ("--input=2",)


def test_a_named_script_is_trusted_and_not_read(read):
    source = read(f"print('{COMPILE}')", name="bug.py")
    assert (source.script.trusted, source.cases, source.version) == (True, (), None)


def test_a_script_in_a_report_is_saved_and_not_run(read, tmp_path):
    code = f"import pathlib\npathlib.Path({str(tmp_path / 'ran')!r}).touch()\n"
    source = read(f"This dies:\n```python\n{code}```\n")
    assert (source.script.trusted, source.script.path.read_text()) == (False, code)
    assert "--allow-exec" in source.missing
    assert read(code, allow_exec=True).missing is None
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("content", "message"), [(" \n", "is empty"), (b"\x7fELF\0\0\1", "is a binary file")]
)
def test_what_is_no_report_is_refused(content, message, read):
    with pytest.raises(TriageError, match=message):
        read(content)


def test_a_huge_report_is_refused_unread(tmp_path):
    with (tmp_path / "huge.md").open("wb") as file:
        file.truncate(LARGEST_REPORT + 1)
    with pytest.raises(TriageError, match="over 50 MB"):
        read_source(str(tmp_path / "huge.md"))


def test_a_flag_can_read_an_ir_block_by_its_name(read):
    spec = "module {\n  transform.named_sequence @s() {\n    transform.yield\n  }\n}\n"
    text = report(f"{COMPILE} --iree-codegen-tuning-spec-path=s.mlir") + f"s.mlir:\n```\n{spec}```"
    (case,) = read(text).cases
    assert Path(case.command.value("--iree-codegen-tuning-spec-path")).read_text() == spec
    assert case.program.read_text() == IR
