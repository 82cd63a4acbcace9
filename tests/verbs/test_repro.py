import json

import pytest

from tests.programs import CPU, CRASH, GOOD, REPORTS, THREADS, compiling

COMMAND = f"iree-compile a.mlir {' '.join(CPU)} -o a.vmfb"
ASSERTION = 'iree-compile: Foo.cpp:12: void mlir::Foo::bar(): Assertion `x && "no"\' failed.'
PAD_TO_SLICE = "iree-dispatch-creation-tensor-pad-to-tensor-insert-slice"
OLD_IR = """func @main(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "mhlo.abs"(%a) : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}"""


def report(ir, claim, command=COMMAND, version="3.14.0"):
    return f"{claim}\n\n```mlir\n{ir}\n```\n\n```\n{command}\n```\n\nIREE version {version}\n"


@pytest.fixture
def repro(cli, tmp_path, monkeypatch):
    """With no release at hand but our own."""
    monkeypatch.setenv("IREE_TRIAGE_CACHE", str(tmp_path.parent / "empty-cache"))
    return lambda text: cli("repro", "--json", "--offline", "-", input=text)


def test_a_typed_command_is_classified(cli, tmp_path):
    done = cli("repro", "--json", *compiling(tmp_path, CRASH))
    (run,) = done.json["runs"]
    assert (done.returncode, done.json["schema"], done.json["latest"]) == (0, 1, "same")
    assert (run["toolchain"], run["argv"][:2]) == ("3.14.0", ["iree-compile", "model.mlir"])
    assert run["failure"]["pass"] == "TensorPadToTensorInsertSlicePass"
    assert "fillStructuredOpRegion" in run["failure"]["signature"]


@pytest.mark.parametrize(
    ("text", "verdict", "status", "reason"),
    [
        (report(CRASH, "The compiler segfaults."), "reproduced", 0, "SIGSEGV"),
        (report(CRASH, "See below."), "reproduced", 0, "SIGSEGV"),
        (report(GOOD, "The compiler segfaults."), "not-reproduced", 1, "it compiles"),
        (report(CRASH, "```\na.mlir:1:1: error: 'a.b' op is odd\n```"), "different", 1, "SIGSEGV"),
        (report(GOOD, f"```\n{ASSERTION}\n```"), "cannot-tell", 2, "build with assertions"),
        (report(CRASH, "It crashes.", f"{COMMAND} --iree-gone"), "cannot-tell", 2, "--iree-gone"),
        (report(GOOD, "It segfaults.", version="3.9.0"), "cannot-tell", 2, "3.9.0 could not be"),
        (report(OLD_IR, "It segfaults."), "cannot-tell", 2, "Ported to IREE 3.14.0, it compiles"),
        (report(f"func.{OLD_IR}", "It segfaults."), "cannot-tell", 2, "Ported to"),
        (report(GOOD, "The results are wrong."), "cannot-tell", 2, "can agree on a wrong result"),
        ("It segfaults on my model.", "cannot-tell", 2, "IR"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_verdicts(repro, text, verdict, status, reason):
    done = repro(text)
    assert (done.json["verdict"], done.returncode) == (verdict, status)
    assert reason in done.json["reason"]


@pytest.mark.parametrize(
    ("first", "second", "failing"),
    [
        ("iree-opt --cse", "iree-compile --compile-to=flow", "iree-compile"),
        ("iree-compile --compile-to=flow", "iree-opt --cse", "iree-compile"),
        ("iree-compile --compile-to=input", f"iree-opt --{PAD_TO_SLICE}", "iree-opt"),
    ],
)
def test_the_side_of_a_pipe_that_fails_is_the_case(repro, first, second, failing):
    answer = repro(report(CRASH, "It segfaults.", f"{first} a.mlir | {second} -")).json
    assert (answer["verdict"], answer["runs"][0]["argv"][0]) == ("reproduced", failing)


def test_what_comes_through_a_pipe_is_reduced(cli, tmp_path, standalone):
    line = f"// RUN: iree-compile %s --compile-to=input | iree-opt --{PAD_TO_SLICE}"
    (tmp_path / "test.mlir").write_text(f"{line}\n{CRASH}")
    assert cli("reduce", "-o", "case", "test.mlir").returncode == 0
    assert "tensor.pad" in (tmp_path / "case/reduced.mlir").read_text()
    assert standalone(tmp_path / "case")


def test_a_renamed_flag_is_translated_and_said_so(repro):
    command = "iree-compile a.mlir --iree-hal-target-backends=rocm --iree-rocm-target-chip=gfx942"
    (run,) = repro(report(CRASH, "It segfaults.", command)).json["runs"]
    assert "--iree-rocm-target=gfx942" in run["argv"]
    assert run["notes"] == [
        "Translated: --iree-rocm-target-chip=gfx942 became --iree-rocm-target=gfx942."
    ]


def test_bad_input_is_still_one_json_object(cli):
    assert cli("repro", "--json", "absent.md").json["verdict"] == "cannot-tell"
    assert "does not exist" in cli("matrix", "--json", "absent.md").json["error"]


def test_a_good_command_is_run_beside_the_bad_one(repro):
    answer = repro((REPORTS / "vulkan-f16-bitcast/report.md").read_text()).json
    assert [(run["result"], run.get("control")) for run in answer["runs"]] == [
        ("same", None),
        ("passes", "with --iree-vulkan-target=rdna3"),
    ]


@pytest.mark.parametrize(
    ("thread", "verdict", "words"),
    [
        ("inline-hal", "reproduced", ["without --iree-execution-model=inline-dynamic"]),
        (
            "old-mhlo-crash",
            "cannot-tell",
            ["older than every release", "it compiles", "wrongly named"],
        ),
        ("import-then-link", "cannot-tell", ["PyInit_", "iree-triage audit"]),
        ("plugin-review", "cannot-tell", ['"kind": "odr"', '"kind": "link"', "iree-triage audit"]),
        ("tvm-two-reporters", "cannot-tell", ["Cannot find PackedFunc", "--allow-exec"]),
    ],
)
def test_whole_threads(repro, thread, verdict, words):
    answer = repro((THREADS / f"{thread}.txt").read_text()).json
    assert answer["verdict"] == verdict
    assert [word for word in words if word not in json.dumps(answer)] == []


def test_a_reported_error_of_the_verifier_is_reproduced_but_not_reduced(cli, repro):
    invalid = GOOD.replace("-> tensor<4xf32>", "-> f32")
    error = "a.mlir:4:3: error: type of return operand 0 ('tensor<4xf32>') doesn't match function"
    text = report(invalid, f"```\n{error} result type ('f32') in function @main\n```")
    assert "from verifying the input" in repro(text).json["notes"][0]
    assert "does not verify" in cli("reduce", "--offline", "-", input=text).stderr
