"""Reports as people write them get the right verdict from the real compiler."""

import platform

import pytest

from tests.programs import CPU, CRASH, GOOD, REPORTS, VMVX, elementwise
from triage import Options, TriageError, reproduce
from triage.core.kinds.limits import Hang
from triage.reproduction.search import search
from triage.reproduction.sources import open_source
from triage.reproduction.verdicts import CONDITIONS, verdict_of
from triage.workflows.bisect import bisect
from triage.workflows.blame import blame

ERFC = elementwise("%r = math.erfc %a : T")
TRUNC = elementwise("%r = math.trunc %a : T")
ROUNDS = elementwise("%r = stablehlo.convert %a : (T) -> R", result="i32", shape="3x")
BYTES = "!torch.vtensor<[3],ui8>"
ILLEGAL = "failed to legalize operation 'math.erfc' that was explicitly marked illegal"
COMPILE = f"iree-compile a.mlir {' '.join(CPU)} -o a.vmfb"
CUDA = "iree-compile a.mlir --iree-hal-target-device=cuda"
ON_VMVX = f"iree-compile a.mlir {VMVX[0]} -o a.vmfb\niree-run-module --module=a.vmfb"


def report(*parts):
    """Every second part is put in a code fence."""
    return "\n".join(f"```\n{p.strip()}\n```" if at % 2 else p for at, p in enumerate(parts))


@pytest.fixture
def saved(tmp_path):
    def save(text, name="report.md"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return save


@pytest.fixture
def judge(saved):
    """The verdict on our own release, its reason, and the run that it rests on."""

    def run(text, **options):
        state = search(*open_source(saved(text), Options(toolchain="3.14.0", **options)))
        return *verdict_of(state), state.best_attempt

    return run


REPRODUCED = {
    "a bare message": report(f"It stops with `{ILLEGAL}`.", ERFC, "", COMPILE),
    "a message in plain words": report(f"All I get is {ILLEGAL}, sadly.", ERFC, "", COMPILE),
    "the tail of a log": report(
        "",
        elementwise("%r = stablehlo.exponential_minus_one %a : T", "f8E5M2", "f8E5M2", ""),
        "",
        "iree-compile a.mlir --iree-hal-target-device=cuda\n"
        "a.mlir:2:6: error: failed to serialize executables",
    ),
    "a claimed parse error": report(
        "",
        elementwise("%r = nodialect.op %a : T"),
        "",
        f"{COMPILE}\na.mlir:2:6: error: Dialect `nodialect' not found for custom op 'nodialect.op'",
    ),
    "a claimed input error": report(
        "",
        elementwise("%r = arith.negf %a : T", "f64", "f64"),
        "",
        f"{ON_VMVX} --input=8xf64=1\nhal/diagnostics.c:1: INVALID_ARGUMENT; input0 element type "
        "mismatch; expected f32 (21000020) but have f64 (21000040)",
    ),
    "a linker's error with no command": report(
        "", TRUNC, "", "lld: error: undefined symbol: truncf"
    ),
    "pasted wrong values": report(
        "The result is wrong.",
        elementwise("%r = arith.negf %a : T", shape="3x"),
        "",
        f"{ON_VMVX} --input='3xf32=1 2 3'",
        "output:\n> 3xf32=-1 -2 -3",
    ),
    "a wrong shape": report(
        "It has the wrong shape.",
        elementwise("%r = arith.negf %a : T", shape="?x"),
        "",
        f"{ON_VMVX} --input=4xf32=1\nEXEC @main\nresult[0]: hal.buffer_view\n4xf32=-1 -1 -1 -1",
    ),
    "a wrong type": report(
        "",
        f"func.func @f(%a: {BYTES}) -> {BYTES} {{\n"
        f"%r = torch.aten.bitwise_not %a : {BYTES} -> {BYTES}\n"
        f"return %r : {BYTES}\n}}",
        "",
        f"{ON_VMVX} --flagfile=lost.flags\n[FAILED] result[0]: metadata is 3xi8; expected that "
        "the view matches 3xui8; expected that the view is equal to contents of a view of 3xui8",
    ),
    "a renamed function": report(
        "The result is wrong.",
        ROUNDS,
        "",
        f"{ON_VMVX} --function=forward --input=3xf32=1.75 --expected_output=3xi32=1",
    ),
    "an old name of the device": report(
        "The result is wrong.",
        ROUNDS,
        "",
        f"{ON_VMVX} --device=vmvx --input=3xf32=1.75 --expected_output=3xi32=1",
    ),
    "a crash that needs no input": report(
        "It segfaults.",
        "iree-compile /dev/null --iree-hal-target-device=local "
        "--iree-hal-local-target-device-backends=misspelt",
    ),
    "a workaround in a reply": report(
        f"My flags are `{' '.join(CPU)}`.",
        TRUNC,
        "",
        "iree-lld: error: undefined symbol: truncf",
        "You can get around it with `--iree-llvmcpu-link-embedded=false`.",
    ),
    "a pipeline that a mail wrapped": report(
        "It segfaults.",
        CRASH,
        "",
        "iree-compile a.mlir --compile-to=flow --iree-preprocessing-pass-pipeline='builtin.module(c"
        "anonicalize,func.\nfunc(cse))'",
    ),
    "passes that prose names": report(
        "It crashes after `--iree-stream-verify-lowering-to-tensors --canonicalize`.", CRASH
    ),
    "a flag of a fork": report(
        "", ERFC, "", f"{COMPILE} --iree-ours\na.mlir:2:6: error: {ILLEGAL}"
    ),
    "a traceback that is cut off": report(
        "",
        f"import iree.compiler as c\nc.compile_str('''{ERFC}''', target_backends=['vmvx'])",
        "",
        'Traceback (most recent call last):\n  File "a.py", line 2, in <module>\n    c.compile',
    ),
    "an alias with no spaces": report(
        "", f"!t=tensor<8xf32>\n{ERFC.replace('tensor<8xf32>', '!t')}"
    ),
    "an alias in another block": report(
        "", "!t = tensor<8xf32>", "And then:", ERFC.replace("tensor<8xf32>", "!t")
    ),
    "escaped IR": f"<pre>\n{ERFC.replace('<', '&lt;').replace('>', '&gt;')}</pre>\n`{ILLEGAL}`",
    "IR between single backticks": f"This:\n\n`{ERFC.strip()}`\n\ngives `{ILLEGAL}`",
    "an error that the sentence runs on from": report(
        "Dann kommt lld: error: undefined symbol: truncf und nichts geht.", TRUNC, "", COMPILE
    ),
    "a flag in a late build file": report(
        "编译失败",
        elementwise("%r = math.cos %a : T", "f64", "f64"),
        "lld: error: undefined symbol: cos\n",
        COMPILE,
        "---\n",
        'iree_bytecode_module(FLAGS "--iree-input-demote-f64-to-f32=false")',
    ),
    "a command with its cure in it": report(
        "", ERFC, f"`{ILLEGAL}`", f"{COMPILE} --compile-to=input"
    ),
    "a target beside a stray flag": report(
        "On vmvx. I also looked at `--compile-to=input`.", elementwise("%r = math.acos %a : T")
    ),
    "a wrapper's exception with macOS's signal": report(
        "I am stuck on this.",
        CRASH,
        "",
        "subprocess.CalledProcessError: Command '['iree-compile', 'a.mlir', '--compile-to=flow']' "
        "returned non-zero exit status 246.",
    ),
    "a target that is only an aside": report(
        f"`{ILLEGAL}` (`--iree-hal-target-device=cuda` kenne ich nicht)", ERFC
    ),
    "an aside on the line after the command": report(
        "", ERFC, f"{COMPILE}\n--compile-to=input hilft nicht\na.mlir:2:6: error: {ILLEGAL}"
    ),
    "a stray byte": report("\u201cWhy?\u201d", ERFC).encode() + b"\n\xff",
}


RUN_MANY_TIMES = ("a wrong type", "a wrong shape", "an old name of the device")


@pytest.mark.parametrize(
    "kind", [pytest.param(k, marks=[pytest.mark.slow] * (k in RUN_MANY_TIMES)) for k in REPRODUCED]
)
def test_it_is_reproduced(judge, kind):
    verdict, reason, _ = judge(REPRODUCED[kind])
    assert verdict == "reproduced", reason


UNEARNED = {
    "assertions": report("It hits an assertion.", GOOD, "", COMPILE),
    "whole command": report("Segmentation fault with `--iree-opt-level=O2`.", GOOD),
    "one reading fails": report(
        "`'a.b' op is odd, and not even`",
        ERFC,
        "",
        CUDA,
        "Or `--iree-hal-target-backends=vmvx`?",
    ),
    "without --compile-to=flow": report(
        f"Mit `{' '.join(CPU)}`. Was ist `--compile-to=flow`?", ERFC, "", "Segmentation fault"
    ),
    "can be compared": report("It crashes.", ERFC, "", COMPILE),
    "a plain sum fails": report(
        "",
        GOOD,
        "",
        f"{CUDA} --iree-cuda-target=sm_90 --flagfile=lost",
    ),
}


@pytest.mark.parametrize("missing", UNEARNED)
def test_a_verdict_that_misses_a_condition_is_cannot_tell(judge, missing):
    verdict, reason, _ = judge(UNEARNED[missing])
    assert (verdict, missing in reason) == ("cannot-tell", True), reason


@pytest.mark.parametrize("said", [("", ""), ("This one is fine:", "This one crashes:")])
def test_words_do_not_excuse_a_program_that_fails_in_another_way(judge, said):
    log = f"{COMPILE}\na.mlir:1:1: error: 'a.b' op is odd"
    verdict, reason, _ = judge(report(said[0], ERFC, said[1], GOOD, "", log))
    assert (verdict, ILLEGAL in reason) == ("cannot-tell", True), reason


def test_the_manual_has_each_condition_of_the_verdicts():
    manual = (REPORTS.parents[1] / "docs/reports.md").read_text()
    rows = (f"| `{'`, `'.join(each.verdicts)}` | {each.needs} |" for each in CONDITIONS)
    assert [row for row in rows if row not in manual] == []


def test_the_answer_shows_what_it_rests_on(saved):
    text = REPRODUCED["a command with its cure in it"]
    grounds = reproduce(saved(text), Options(toolchain="3.14.0")).grounds
    assert (grounds.run.version, grounds.matched) == ("3.14.0", ILLEGAL)
    assert grounds.assumed == ("It was run without --compile-to=input.",)


@pytest.mark.parametrize("said", ["链接时{}无法继续", "报错 lld: error: {}怎么办", "{}가 납니다"])
def test_a_message_ends_where_prose_without_spaces_begins(saved, said):
    text = report(said.format("undefined symbol: truncf"), TRUNC, "", COMPILE)
    source, _ = open_source(saved(text), Options())
    assert [claim.symbols for claim in source.claimed] == [("truncf",)]


def test_a_case_that_cannot_run_has_a_next_step_and_the_nearest_releases(saved, monkeypatch):
    monkeypatch.setenv("IREE_TRIAGE_CACHE", str(saved("").with_name("cache")))
    text = report("Opened on 2025-12-20.", GOOD, "", f"{COMPILE} --iree-ours")
    reason = verdict_of(search(*open_source(saved(text), Options(offline=True))))[1]
    assert "cannot run" in reason and "lies between 3.9.0 and 3.10.0" in reason
    assert "--toolchain" in reason


def test_a_release_that_the_reporter_was_told_to_move_to_refutes_nothing(saved, monkeypatch):
    monkeypatch.setenv("IREE_TRIAGE_CACHE", str(saved("").with_name("cache")))
    text = report("", GOOD, "", f"{COMPILE}\nSegmentation fault", "---\nBitte nimm 3.14.0.")
    answer = reproduce(saved(text), Options(offline=True))
    assert (answer.verdict, "Only 3.14.0 ran" in answer.reason) == ("cannot-tell", True)


def test_words_alone_do_not_make_a_slow_compile_a_hang(saved, faulty_tool, monkeypatch):
    monkeypatch.setattr(Hang, "claimed_seconds", 0.2)
    text = report("It hangs.", GOOD, "", "faulty-opt --cse a.mlir")
    answer = reproduce(saved(text), Options(toolchain=faulty_tool("sleep 0.5")))
    assert answer.verdict == "not-reproduced"


def test_a_later_reading_that_hangs_is_stopped(saved, faulty_tool, monkeypatch):
    monkeypatch.setattr("triage.reproduction.search._HANG_SECONDS", 0.2)
    monkeypatch.setattr("triage.reproduction.search._HANG_SECONDS_PER_OP", 0)
    monkeypatch.setattr("triage.reproduction.search._TIMES_THE_LONGEST_RUN", 0)
    text = report(f"`{ILLEGAL}`", GOOD, "", "faulty-opt --inline a.mlir\nfaulty-opt --cse a.mlir")
    options = Options(toolchain=faulty_tool("sleep 600"))
    runs = search(*open_source(saved(text), options), retries=False).attempts
    assert [run.failure and run.failure.kind for run in runs] == [None, "hang"]


def test_a_first_run_that_hangs_is_stopped_though_the_report_is_of_an_error(
    saved, faulty_tool, monkeypatch
):
    monkeypatch.setattr("triage.reproduction.search._PATIENCE_SECONDS", 0.2)
    monkeypatch.setattr("triage.reproduction.search._HANG_SECONDS", 0.3)
    monkeypatch.setattr("triage.reproduction.search._HANG_SECONDS_PER_OP", 0)
    text = report(f"`{ILLEGAL}`", GOOD, "", "faulty-opt --cse a.mlir")
    answer = reproduce(saved(text), Options(toolchain=faulty_tool("sleep 600")))
    assert (answer.verdict, answer.latest.failure.kind) == ("different", "hang")


def test_a_quoted_error_that_the_run_lacks_counts_against_it(judge):
    said = "It stops with `'func.func' op exceeded stack allocation limit of 32768 bytes`."
    assert judge(report(said, ERFC, "", COMPILE))[0] == "different"


@pytest.mark.slow
def test_other_values_than_those_pasted_are_not_the_wrong_result(judge):
    text = REPRODUCED["pasted wrong values"].replace("=-1 -2 -3", "=0 0 0")
    assert judge(text)[0] == "cannot-tell"


def test_without_a_flag_that_it_needs_a_pass_proves_nothing(judge):
    verdict, reason, _ = judge(REPRODUCED["a flag of a fork"].replace("math.erfc %", "math.exp %"))
    assert (verdict, "--iree-ours" in reason) == ("cannot-tell", True)


def test_another_run_time_failure_does_not_refute_a_script_that_was_only_read(judge):
    program = 'func.func @f() {\n%no = arith.constant false\ncf.assert %no, "no"\nreturn\n}'
    script = f"import iree.compiler as c\nc.compile_str('''{program}''', target_backends=['vmvx'])"
    verdict, reason, run = judge(report("It gives wrong results.", script))
    assert (verdict, run.result, "--allow-exec" in reason) == ("cannot-tell", "different", True)


def test_a_tool_that_the_wheels_lack_is_stood_in_for(saved):
    program = (REPORTS.parents[1] / "corpora/torch-var-rank0-segv/reduced.mlir").read_text()
    text = report(
        "It segfaults.", program, "", "torch-mlir-opt --torch-decompose-complex-ops a.mlir"
    )
    answer = reproduce(saved(text), Options(toolchain="3.14.0"))
    assert (answer.verdict, answer.found.argv[0]) == ("reproduced", "iree-opt")
    assert "torch-mlir-opt is not here" in answer.notes[0]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the report is from another machine")
class TestAnotherMachine:
    def test_it_is_compiled_for_the_reporters(self, judge):
        run = judge(report("On my M2 MacBook (arm64):", ERFC, "", COMPILE))[2]
        assert "--iree-llvmcpu-target-triple=arm64-apple-darwin" in run.argv

    def test_a_run_that_passes_here_proves_nothing(self, judge):
        run = f"{COMPILE}\niree-run-module --module=a.vmfb --input=4xf32=1\nSegmentation fault"
        verdict, reason, _ = judge(report("On aarch64 Linux:", GOOD, "", run))
        assert (verdict, "machine is arm64" in reason) == ("cannot-tell", True)

    def test_a_module_for_it_needs_a_runner(self, judge):
        triple = "--iree-llvmcpu-target-triple=aarch64-linux-gnu"
        run = f"{COMPILE} {triple}\niree-run-module --module=a.vmfb\nSegmentation fault"
        verdict, reason, _ = judge(report("", GOOD, "", run))
        assert (verdict, "--runner" in reason) == ("cannot-tell", True)


@pytest.mark.parametrize(
    ("listing", "cure"),
    [
        ("iree-base-compiler  3.9.0\niree-base-runtime   3.11.0", "both from one release"),
        ("iree-base-runtime 3.9.0\niree-runtime 20241104.1068", "pip uninstall iree-compiler"),
    ],
)
def test_a_broken_install_is_named_with_its_cure(judge, listing, cure):
    verdict, reason, _ = judge(report("", GOOD, "", f"{ON_VMVX}\nSegmentation fault", "", listing))
    assert (verdict, cure in reason) == ("cannot-tell", True)


def test_a_scripts_modules_come_from_the_other_blocks(judge):
    script = "import helpers\nhelpers.divide(1)"
    log = "Traceback (most recent call last):\nZeroDivisionError: division by zero"
    text = report("`helpers.py`:", "def divide(x):\n    return x / 0", "And:", script, "", log)
    assert judge(text)[0] == "cannot-tell"
    assert judge(text, allow_exec=True)[0] == "reproduced"


@pytest.mark.slow
def test_many_reports_end_in_a_table(cli, saved):
    texts = {
        "a.md": report("", ERFC, "", COMPILE),
        "b.md": report("", GOOD, "", COMPILE),
        "c.md": "",
    }
    for name, text in texts.items():
        saved(text, name)
    done = cli("repro", "--toolchain=3.14.0", *texts)
    rows = [line.split()[1:3] for line in done.stdout.splitlines() if ".md  " in line]
    assert rows[-3:] == [
        ["a.md", "reproduced"],
        ["b.md", "not-reproduced"],
        ["c.md", "cannot-tell"],
    ]
    assert done.returncode == 2


@pytest.mark.slow
class TestReleases:
    ABSOLUTE = report(
        "", elementwise("%r = math.absi %a : T", "i32", "i32"), "", ON_VMVX.split("\n")[0]
    )
    SUMS = (REPORTS / "suffix-sum-wrong/input.mlir").read_text()

    def test_the_release_with_the_fix_is_a_control(self, saved):
        answer = reproduce(
            saved(f"It fails on IREE 3.11.0, and is fixed in IREE 3.14.0.\n{self.ABSOLUTE}")
        )
        assert (answer.verdict, answer.found.version) == ("reproduced", "3.11.0")
        assert [(run.version, run.result) for run in answer.controls] == [("3.14.0", "passes")]

    def test_of_two_releases_that_differ_neither_is_blamed(self, saved):
        """It is the older one that is wrong here."""
        said = "We went from IREE 3.9.0 to IREE 3.11.0, and get different results."
        path = saved(report(said, self.SUMS, "", COMPILE))
        neither = "IREE 3.9.0 and 3.11.0 give different results, and nothing shows which is right."
        answer = reproduce(path)
        assert answer.verdict == "reproduced"
        assert answer.reason.startswith(neither)
        assert "The results were compared with those of IREE 3.9.0." in answer.notes
        with pytest.raises(TriageError, match=neither):
            bisect(path)
        with pytest.raises(TriageError, match=neither):
            blame(path, op="stablehlo.add")
        told = reproduce(path, Options(toolchain="3.9.0", against="3.11.0"))
        assert told.reason.startswith("On IREE 3.9.0: wrong result")

    @pytest.mark.parametrize(
        "said",
        [
            "IREE 3.9.0 gives wrong results, and it is fixed in IREE 3.11.0.\n{}",
            "Wrong results, IREE 3.9.0.\n{}\n\n---\n\n已在 3.11.0 中修复。",
        ],
    )
    def test_a_release_that_is_not_the_reporters_is_the_reference(self, saved, said):
        answer = reproduce(saved(said.format(report("", self.SUMS, "", COMPILE))))
        assert answer.reason.startswith("On IREE 3.9.0: wrong result")

    def test_it_is_said_that_a_replys_release_is_only_assumed_to_be_right(self, saved):
        text = report("Wrong results, IREE 3.11.0.", self.SUMS, "", COMPILE, "---\n我用 3.9.0。")
        assumed = reproduce(saved(text)).grounds.assumed
        assert any(each.startswith("No values show which release is right") for each in assumed)

    def test_an_old_release_is_told_the_inputs_dialect(self, saved):
        text = report("It crashes.", elementwise("%r = stablehlo.abs %a : T"), "", COMPILE)
        answer = reproduce(saved(text), Options(toolchain="20230209.425"))
        assert answer.verdict == "not-reproduced"
        assert "--iree-input-type=mhlo" in answer.runs[0].argv

    def test_an_error_that_a_flag_of_ours_causes_is_no_verdict(self, saved):
        program = "func.func @f(%x: i32) -> i32 {\n  return %x : i32\n}"
        text = report("The result is wrong.", program, "", f"{ON_VMVX} --function=f --input=21")
        answer = reproduce(saved(f"{text}\nIt should be 21."), Options(toolchain="20230209.425"))
        assert answer.runs[0].result == "passes"
