"""A script that uses IREE ends as an ordinary case."""

import numpy as np
import pytest

CRASHING = """
IR = '''func.func @main(%a: tensor<SIZExf32>) -> tensor<f32> {
  %0 = stablehlo.dot %a, %a : (tensor<SIZExf32>, tensor<SIZExf32>) -> tensor<f32>
  return %0 : tensor<f32>
}'''.replace("SIZE", str(1 - 1))
FLAG = "--iree-hal-target-backends=vmvx"
"""
WAYS_TO_COMPILE = {
    "temporary file": """
import tempfile, iree.compiler
with tempfile.NamedTemporaryFile("w", suffix=".mlir") as file:
    file.write(IR); file.flush()
    iree.compiler.compile_file(file.name, target_backends=["vmvx"], output_file="out.vmfb")
""",
    "after one that works": """
import iree.compiler
for size in "20":
    iree.compiler.compile_str(IR.replace("<0x", f"<{size}x"), target_backends=["vmvx"])
""",
    "caught": """
import iree.compiler
try:
    iree.compiler.compile_str(IR, target_backends=["vmvx"])
except Exception:
    raise RuntimeError("no luck") from None
""",
    "command": """
import os, subprocess, sys
open("a.mlir", "w").write(IR)
tool = os.path.join(os.path.dirname(sys.executable), "iree-compile")
subprocess.check_call([tool, "a.mlir", FLAG, "-o", "a.vmfb"])
""",
    "pass manager": """
from iree.compiler import ir, passmanager
with ir.Context():
    passes = "iree-stablehlo-input-transformation-pipeline,iree-dispatch-creation-pipeline,"
    passes += "iree-flow-transformation-pipeline"
    manager = passmanager.PassManager.parse(f"builtin.module({passes})")
    manager.run(ir.Module.parse(IR).operation)
""",
    "session, in two steps": """
from iree.compiler.api import Session, Source
session = Session()
session.set_flags(FLAG)
invocation = session.invocation()
invocation.parse_source(Source.wrap_buffer(session, IR.encode()))
invocation.execute_text_pass_pipeline("cse")
invocation.execute()
""",
}


@pytest.mark.parametrize("name", ["iree_api_crash.py", "in_process_crash.py"])
def test_a_crash_ends_as_mlir(cli, samples, tmp_path, name):
    done = cli("reduce", samples / name, "-o", "case", "--json")
    assert done.json["ops_after"] <= 6
    assert done.json["failure"]["signal"] == "SIGFPE"
    assert "summarizeDispatchRegion" in done.json["failure"]["signature"]
    assert not (tmp_path / "case/reduced.py").exists()
    assert "python" not in (tmp_path / "case/repro.sh").read_text()


@pytest.mark.parametrize("way", WAYS_TO_COMPILE)
@pytest.mark.slow
def test_every_way_to_compile_is_captured(cli, script, way):
    answer = cli("repro", script(CRASHING + WAYS_TO_COMPILE[way]), "--json").json
    assert answer["verdict"] == "reproduced"
    assert answer["runs"][0]["argv"][0] in ("iree-compile", "iree-opt")
    assert answer["failure"]["signal"] == "SIGFPE"


def test_a_compile_error_that_is_caught_does_not_hide_the_scripts_own(cli, script):
    text = CRASHING + WAYS_TO_COMPILE["caught"].replace("raise ", "").replace(
        " from None", "\n1 / 0"
    )
    answer = cli("repro", script(text), "--json").json
    assert answer["failure"]["message"].startswith("ZeroDivisionError")


@pytest.mark.slow
def test_blame_and_matrix_take_a_script(cli, script):
    path = script(CRASHING + WAYS_TO_COMPILE["caught"])
    assert "annotate-dispatches" in cli("blame", path, "--json").json["pass"]
    assert cli("matrix", path, "--json").json["targets"]["cuda"]["result"] == "same"


@pytest.mark.slow
def test_a_wrong_result_keeps_the_scripts_inputs(cli, samples, tmp_path):
    done = cli("reduce", samples / "wrong_result.py", "-o", "case", "--json")
    assert done.json["failure"]["kind"] == "wrong-result"
    assert done.json["ops_after"] < done.json["ops_before"]
    assert set(np.load(tmp_path / "case/inputs/0.npy").ravel()) <= {0.75, 1.75, 2.75, 3.25}


@pytest.mark.parametrize(
    "check",
    [
        'assert bucket("vmvx", a, b).sum() == expected.sum()',
        'assert np.allclose(bucket("vmvx", a, b), bucket("llvm-cpu", a, b))',
    ],
)
def test_the_wrong_target_is_found_however_it_is_checked(cli, samples, script, check):
    lines = (samples / "wrong_result.py").read_text().splitlines()
    answer = cli("repro", script("\n".join([*lines[:-1], check])), "--json").json
    assert answer["failure"]["kind"] == "wrong-result"
    assert "--iree-hal-target-backends=vmvx" in answer["runs"][0]["argv"]


@pytest.mark.slow
def test_a_script_that_passes_can_be_given_a_reference(cli, samples, script):
    lines = (samples / "wrong_result.py").read_text().splitlines()
    path = script("\n".join([*lines[:-1], 'print(bucket("vmvx", a, b))']))
    assert cli("repro", path).returncode == 1
    assert cli("repro", path, "--against", "llvm-cpu").returncode == 0


@pytest.mark.slow
def test_an_error_of_the_runtime_is_captured(cli, samples, script):
    lines = (samples / "wrong_result.py").read_text().splitlines()
    answer = cli(
        "repro", script("\n".join([*lines[:-1], 'bucket("vmvx", a[:3], b)'])), "--json"
    ).json
    assert "--function=bucket" in answer["runs"][0]["run_argv"]
    assert "shape" in answer["runs"][0]["failure"]["message"]


@pytest.mark.slow
def test_a_crash_in_the_runtime_is_captured(cli, samples, script):
    program = samples.parents[1] / "reports/masked-gather-runtime-segv/input.mlir"
    path = script(f"""
        import numpy as np
        from iree import compiler, runtime
        blob = compiler.compile_file({str(program)!r}, target_backends=["llvm-cpu"])
        module = runtime.load_vm_flatbuffer(blob, driver="local-sync")
        module.embed_or_zero(np.ones((8, 32), np.float32), np.int32([0, 1, 2**31 - 1, -(2**30)]))
    """)
    failure = cli("repro", path, "--json").json["failure"]
    assert (failure["stage"], failure["signal"]) == ("run", "SIGSEGV")


@pytest.mark.slow
def test_a_reports_script_runs_only_with_consent_and_only_if_it_must(cli, samples, script):
    marker = script("", "marker").with_name("ran")
    mark = f"open({str(marker)!r}, 'w')\n"
    built = script(
        f"It crashes.\n```python\n{(samples / 'iree_api_crash.py').read_text()}```", "a.md"
    )
    built.write_text(built.read_text().replace("ranks = ", f"{mark}ranks = "))
    assert "--allow-exec" in cli("repro", built, "--json").json["reason"]
    literal = CRASHING.replace("SIZE", "0").replace('.replace("0", str(1 - 1))', "")
    call = 'iree.compiler.compile_str(IR, target_backends=["vmvx"])'
    plain = script(
        f"It crashes.\n```python\nimport iree.compiler\n{mark}{literal}{call}\n```", "b.md"
    )
    assert cli("repro", plain, "--allow-exec").returncode == 0
    assert not marker.exists()
    assert cli("repro", built, "--allow-exec").returncode == 0
    assert marker.exists()


@pytest.mark.slow
def test_the_captured_case_goes_to_any_toolchain(cli, samples):
    answer = cli("repro", samples / "iree_api_crash.py", "--toolchain", "3.9.0", "--json").json
    assert [run["toolchain"] for run in answer["runs"]] == ["3.9.0", "3.14.0"]
    assert answer["runs"][0]["result"] != "cannot-run"
