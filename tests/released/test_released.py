"""What a release wrote must open, and keep its keys, in every later one.

Each folder here was written by the release that it is named after. Never regenerate one.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.programs import CPU, VMVX, VULKAN
from triage.sources.folder import case_file

HERE = Path(__file__).parent
RELEASES = ["581ac35", "c4ce8e1"]
BIN = Path(sys.executable).parent
CASES = sorted(path.parent.relative_to(HERE).as_posix() for path in HERE.rglob("case.toml"))
SLOW = {"reduce-onnx", "reduce-all", "workaround"}
USE_OTHER_RELEASES = {"bisect", "repro", "toolchain-list", "workaround"}
UNSIGNED = ["--", "iree-compile", "unsigned.mlir", *VULKAN]
WRONG = ["--against=llvm-cpu", "--run=--device=local-sync --function=main --input=4x8xf32=1"]
REDUCTIONS = {
    "compile": ["--", "iree-compile", "crash.mlir", *CPU],
    "wrong-result": [*WRONG, "--", "iree-compile", "wrong.mlir", *VMVX],
    "unfinished": ["--", "iree-compile", "chain.mlir", *CPU],
}
VERBS = {
    "reduce": ["reduce", "-o", "new", *REDUCTIONS["compile"]],
    "reduce-wrong-result": ["reduce", "-o", "new", *REDUCTIONS["wrong-result"]],
    "reduce-script": ["reduce", "-o", "new", "script.py"],
    "reduce-onnx": ["reduce", "-o", "new", "model.onnx"],
    "reduce-all": ["reduce", "--all", "-o", "new", "--", "iree-compile", "two.mlir", *VULKAN],
    "workaround": ["workaround", "--offline", *UNSIGNED],
    "corpus-add": ["corpus", "add", "--corpus=new", *UNSIGNED],
    "corpus-list": ["corpus", "list", "--corpus=corpus"],
    "corpus-run": ["corpus", "run", "--corpus=corpus"],
    "repro": ["repro", "--offline", "report.md"],
    "blame": ["blame", *UNSIGNED],
    "matrix": ["matrix", "--target=vulkan,vmvx", *UNSIGNED],
    "bisect": ["bisect", "--offline", "compile"],
    "bisect-git": ["bisect", "--git=break", "--toolchain=3.14.0", "compile"],
    "symbolize": ["symbolize", "--offline", "crash.log"],
    "toolchain-list": ["toolchain", "list"],
    "audit": ["audit", "--require=g", "liba.so"],
    "error": ["blame", "absent.md"],
}
MADE_BY = {
    "crash.log": f"LLVM_DISABLE_SYMBOLIZATION=1 '{BIN}/iree-compile' crash.mlir 2> crash.log",
    "liba.so": "gcc -shared -fPIC a.c -o liba.so",
}


@pytest.fixture(params=RELEASES)
def stored(request, tmp_path):
    """The folders of one release, with a copy of them in `tmp_path`."""
    shutil.copytree(HERE / request.param, tmp_path, dirs_exist_ok=True)
    return HERE / request.param


@pytest.fixture(autouse=True)
def sources(tmp_path, monkeypatch):
    for release in RELEASES:
        shutil.copytree(HERE / release / "sources", tmp_path, dirs_exist_ok=True)
    monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("IREE_TRIAGE_CORPUS", str(tmp_path / "none"))


def keys(value, path=""):
    """Each path to a value, with the value's type. The items of a list share a path."""
    if isinstance(value, dict):
        return {each for key, inner in value.items() for each in keys(inner, f"{path}.{key}")}
    if isinstance(value, list):
        return {(path, "list")}.union(*(keys(inner, f"{path}[]") for inner in value))
    return {(path, "number" if type(value) in (int, float) else type(value).__name__)}


@pytest.mark.parametrize("name", CASES)
def test_a_case_file_keeps_every_key_and_value(name):
    stored = tomllib.loads((HERE / name / "case.toml").read_text())
    assert tomllib.loads(case_file.dumps(case_file.load(HERE / name))) == stored


@pytest.mark.parametrize(
    "name", [name for name in CASES if not re.search("corpus/|own-test", name)]
)
def test_a_case_folder_reproduces(cli, tmp_path, name):
    shutil.copytree(HERE / name, tmp_path / "case")
    assert cli("repro", "--json", "--allow-exec", "case").json["verdict"] == "reproduced"


@pytest.mark.parametrize("name", ["compile", "wrong-result"])
def test_a_finished_reduction_is_known_by_its_command(cli, tmp_path, stored, name):
    answer = cli("reduce", "--json", "-o", name, *REDUCTIONS[name]).json
    assert (answer["finished"], answer["oracle_calls"]) == (True, 0)
    assert (tmp_path / name / "case.toml").read_text() == (stored / name / "case.toml").read_text()


def test_an_unfinished_reduction_goes_on(cli, tmp_path, stored):
    answer = cli("reduce", "--json", "-o", "unfinished", *REDUCTIONS["unfinished"]).json
    assert (answer["finished"], answer["ops_before"], answer["ops_after"]) == (True, 43, 4)
    assert not list((tmp_path / "unfinished").glob(".*"))


def test_a_corpus_is_a_lit_suite(tmp_path, stored):
    done = subprocess.run([BIN / "lit", "corpus"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout.count("XFAIL: ")) == (0, 2), done.stdout + done.stderr


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name in SLOW)) for name in VERBS]
)
def test_each_verb_keeps_its_json_keys(cli, tmp_path, monkeypatch, name):
    shutil.copytree(HERE / RELEASES[-1], tmp_path, dirs_exist_ok=True)
    words = VERBS[name]
    if name in USE_OTHER_RELEASES:  # Their answers depend on which ones other tests have fetched.
        monkeypatch.setenv("IREE_TRIAGE_CACHE", str(tmp_path / "cache"))
    if command := MADE_BY.get(words[-1]):
        subprocess.run(command, shell=True, cwd=tmp_path)
    at = 2 if words[0] in ("corpus", "toolchain") else 1
    now = keys(cli(*words[:at], "--json", *words[at:]).json)
    files = HERE.glob(f"*/json/{name}.json")
    stored = set.union(*(keys(json.loads(path.read_text())) for path in files))
    paths = {path for path, _ in now}
    # What was null may since have gained a value.
    lost = {(p, type_) for p, type_ in stored - now if type_ != "NoneType" or p not in paths}
    assert lost == set()
