"""The verbs on Windows, as far as Wine is Windows."""

import json
import shutil
from pathlib import Path

import lief
import pytest

from tests.programs import CRASH, REMAINDER, UNSIGNED, VMVX, VULKAN, compiling
from triage.system.binary.addresses import load_indexes

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]
TREE = """
import sys, time, psutil
from triage.system import process
child = "import time; time.sleep(600)"
parent = f"import subprocess as s, sys; print(s.Popen([sys.executable, '-c', {child!r}]).pid, flush=True); {child}"
done = process.run([sys.executable, "-S", "-c", parent], limits=process.Limits(seconds=4))
time.sleep(0.5)
print(done.stopped, psutil.pid_exists(int(done.stdout)))
"""  # noqa: E501


@pytest.fixture
def desk(tmp_path):
    (folder := tmp_path / "my café").mkdir()
    return folder


def test_the_reduction_of_the_readme(wine, desk, cli):
    shutil.copy(ROOT / "corpora/models/decoder.mlir", desk)
    command = ["--", "iree-compile.exe", r".\decoder.mlir", *VULKAN, "-o", "model.vmfb"]
    assert wine.triage("reduce", *command, cwd=desk)["ops_after"] == 4
    script = wine.run("cmd", "/c", r"decoder-reduced\repro.cmd", cwd=desk)
    assert script.returncode == 1 and "bitwidth emulation" in script.stderr
    assert cli("repro", "--json", desk / "decoder-reduced").json["verdict"] == "reproduced"


def test_a_crash_is_reduced_and_is_the_same_bug_on_linux(wine, desk, cli):
    reduced = wine.triage("reduce", "-o", "case", *compiling(desk, CRASH), cwd=desk)
    assert (reduced["ops_after"], reduced["failure"]["signal"]) == (4, "SIGSEGV")
    assert reduced["failure"]["signature"].count("IREECompiler.dll+0x") == 3
    assert reduced["blame"]["pass"]
    assert cli("repro", "--json", desk / "case").json["verdict"] == "reproduced"

    command = "iree-compile.exe model.mlir --iree-hal-target-backends=llvm-cpu -o model.vmfb"
    log = wine.run(*command.split(), cwd=desk).stderr
    (desk / "report.md").write_text(f"```mlir\n{CRASH}```\n```\nC:\\> {command}\n{log}```\n")
    assert cli("repro", "--json", desk / "report.md").json["verdict"] == "reproduced"
    library = wine.site / "iree/compiler/_mlir_libs/IREECompiler.dll"
    frames = cli("symbolize", "--json", desk / "report.md", "--binary", library).json["frames"]
    starts = [f"IREECompiler.dll+{frame['function_start']}" for frame in frames]
    assert any(start in reduced["failure"]["signature"] for start in starts[:3])


def test_a_crash_that_was_reduced_on_linux(wine, desk):
    shutil.copytree(ROOT / "corpora/empty-dot-fpe", desk / "case")
    answer = wine.triage("repro", "case", cwd=desk)
    assert (answer["verdict"], answer["failure"]["signal"]) == ("reproduced", "SIGFPE")


def test_a_wrong_result_is_blamed(wine, desk):
    run = ["--against=llvm-cpu", "--run=--input=4xf32=7 --input=4xf32=4"]
    blamed = wine.triage("blame", *run, *compiling(desk, REMAINDER, VMVX), cwd=desk)
    assert blamed["first_wrong"]["op"] == "arith.remf"


def test_matrix(wine, desk):
    command = compiling(desk, UNSIGNED, VULKAN)
    targets = wine.triage("matrix", "--target=vulkan,vmvx", *command, cwd=desk)["targets"]
    assert (targets["vulkan"]["result"], targets["vmvx"]["result"]) == ("same", "passes")


def test_toolchain_and_audit(wine, desk):
    assert "3.14.0" in str(wine.triage("toolchain list", cwd=desk))
    shutil.copy(next(wine.site.glob("msgspec/_core*.pyd")), desk / "renamed.pyd")
    findings = wine.triage("audit", "renamed.pyd", cwd=desk, status=1)["findings"]
    assert "PyInit_renamed" in str(findings)


def test_a_pdb_of_microsofts_own_linker(wine):
    # From the package itself, since installing it writes its new prefix into the PDB.
    record = json.loads(next(wine.python.glob("conda-meta/python-3*.json")).read_text())
    if not (library := Path(record["extracted_package_dir"], "python311.dll")).exists():
        pytest.skip("micromamba's cache no longer has Windows' Python")
    (index,), parsed = load_indexes(library), lief.parse(library)
    for name in ("PyCodec_Register", "PyBytes_FromFormatV"):
        (address,) = (e.address for e in parsed.get_export().entries if e.name == name)
        assert index.function_at(address + 8).mangled == name


def test_a_time_limit_ends_the_whole_tree(wine, desk):
    assert wine.run("python", "-c", TREE, cwd=desk).stdout.split() == ["time", "False"]
