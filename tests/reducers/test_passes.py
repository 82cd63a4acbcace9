import sys
from pathlib import Path
from subprocess import run

from tests.reducers.run_pass import all_passes

SUITE = Path(__file__).with_name("passes")


def test_each_pass_has_a_lit_test():
    assert {path.stem for path in SUITE.glob("*.mlir")} == set(all_passes())


def test_the_lit_suite_passes(tmp_path):
    lit = Path(sys.executable).with_name("lit")
    done = run([lit, "-v", f"-Dscratch={tmp_path}", SUITE], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
