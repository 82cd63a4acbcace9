"""A project is all that the verbs need to know of a compiler and its releases."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.programs import REPORTS

PROGRAM = (REPORTS.parents[1] / "corpora/torch-var-rank0-segv/reduced.mlir").read_text()
SCRIPT = """```python
import tvm
if int(tvm.__version__[2:4]) == 26:
    tvm.ir.Op.get("relax.absent")
```
"""


@pytest.fixture
def toy(tmp_path):
    def run(verb, version):
        command = "toy-opt --toy-lower a.mlir\nSegmentation fault"
        (tmp_path / "report.md").write_text(f"Toy {version}\n```\n{PROGRAM}\n```\n{command}\n")
        script = Path(__file__).with_name("toy_project.py")
        argv = [sys.executable, script, verb, "--json", tmp_path / "report.md"]
        env = {**os.environ, "TOY_RELEASES": str(tmp_path)}
        done = subprocess.run(argv, capture_output=True, text=True, env=env)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    return run


def test_a_new_project_runs_a_report_on_the_release_that_it_names(toy):
    answer = toy("repro", "1.1")
    assert (answer["verdict"], answer["latest"]) == ("reproduced", "same")
    assert ([run["toolchain"] for run in answer["runs"]], answer["notes"]) == (["1.1"], [])


def test_a_new_project_is_bisected_on_its_own_releases(toy):
    answer = toy("bisect", "1.0")
    assert (answer["last_good"], answer["first_bad"]) == ("1.0", "1.1")
    assert answer["broken_in"] == f"{'a' * 12}..{'b' * 12}"


@pytest.mark.slow
class TestTvm:
    @pytest.fixture(autouse=True)
    def installed(self):
        pytest.importorskip("tvm", reason="needs the tvm extra")

    def test_a_script_is_bisected_from_the_release_that_its_report_names(self, cli):
        done = cli("bisect", "--json", "--allow-exec", "-", input=f"TVM 0.26.0\n{SCRIPT}")
        edges = [done.json[name] for name in ("last_good", "first_bad", "first_fixed")]
        assert edges == ["0.25.0.post1", "0.26.0", "0.27.0"]

    def test_a_pass_on_another_release_than_the_reporters_proves_nothing(self, cli):
        done = cli("repro", "--json", "--allow-exec", "-", input=f"TVM 0.19.0\n{SCRIPT}")
        assert done.json["verdict"] == "cannot-tell"
        assert "older than every release" in done.json["reason"]
