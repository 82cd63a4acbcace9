"""What release 581ac35 wrote must open, and keep its keys, in every later one.

The folders beside this file were written by that release. Never regenerate them.
"""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.programs import CPU, VMVX, VULKAN
from triage.folder import case_file

STORED = Path(__file__).with_name("581ac35")
BIN = Path(sys.executable).parent
CASES = ["compile", "wrong-result", "script", "unfinished", "corpus/compile", "corpus/unsigned"]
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


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    shutil.copytree(STORED / "sources", tmp_path, dirs_exist_ok=True)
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
    stored = tomllib.loads((STORED / name / "case.toml").read_text())
    assert tomllib.loads(case_file.dumps(case_file.load(STORED / name))) == stored


@pytest.mark.parametrize("name", CASES[:4])
def test_a_case_folder_reproduces(cli, name):
    assert cli("repro", "--json", "--allow-exec", name).json["verdict"] == "reproduced"


@pytest.mark.parametrize("name", ["compile", "wrong-result"])
def test_a_finished_reduction_is_known_by_its_command(cli, tmp_path, name):
    answer = cli("reduce", "--json", "-o", name, *REDUCTIONS[name]).json
    assert (answer["finished"], answer["oracle_calls"]) == (True, 0)
    assert (tmp_path / name / "case.toml").read_text() == (STORED / name / "case.toml").read_text()


def test_an_unfinished_reduction_goes_on(cli, tmp_path):
    answer = cli("reduce", "--json", "-o", "unfinished", *REDUCTIONS["unfinished"]).json
    assert (answer["finished"], answer["ops_before"], answer["ops_after"]) == (True, 43, 4)
    assert not list((tmp_path / "unfinished").glob(".*"))


def test_a_corpus_is_a_lit_suite(tmp_path):
    done = subprocess.run([BIN / "lit", "corpus"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout.count("XFAIL: ")) == (0, 2), done.stdout + done.stderr


@pytest.mark.parametrize("name", VERBS)
def test_each_verb_keeps_its_json_keys(cli, tmp_path, monkeypatch, name):
    words = VERBS[name]
    if name in ("bisect", "toolchain-list"):
        monkeypatch.setenv("IREE_TRIAGE_CACHE", str(tmp_path / "cache"))
    if command := MADE_BY.get(words[-1]):
        subprocess.run(command, shell=True, cwd=tmp_path)
    at = 2 if words[0] in ("corpus", "toolchain") else 1
    now = keys(cli(*words[:at], "--json", *words[at:]).json)
    stored = keys(json.loads((STORED / "json" / f"{name}.json").read_text()))
    paths = {path for path, _ in now}
    # What was null may since have gained a value.
    lost = {(p, type_) for p, type_ in stored - now if type_ != "NoneType" or p not in paths}
    assert lost == set()
