import importlib.util

import pytest

from tests.programs import THREADS

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not importlib.util.find_spec("tvm"), reason="needs the extra `tvm`"),
]


def test_tvmscript_is_reduced_and_filed_in_tvms_form(cli, samples, tmp_path):
    answer = cli("reduce", samples / "tvm_short_prefix.py", "-o", "case", "--json").json
    assert "ffi.SmallStr" in answer["failure"]["message"]
    assert len((tmp_path / "case/reduced.py").read_text().splitlines()) <= 14
    issue = (tmp_path / "case/issue.md").read_text()
    assert issue.startswith("# [Bug] TypeError")
    for field in ("Expected behavior", "Actual behavior", "Environment", "Steps to reproduce"):
        assert f"### {field}" in issue


def test_a_missing_function_is_named(cli, samples):
    answer = cli("repro", samples / "tvm_missing_function.py", "--json").json
    assert answer["failure"]["symbols"] == ["fill_ones"]
    assert "fill_ones" in answer["failure"]["signature"]
    assert "does not export fill_ones" in answer["notes"][0]


@pytest.mark.parametrize(
    "asking",
    [
        'relax.VirtualMachine(tvm.runtime.load_module("kernels.so"), tvm.cpu())',
        'tvm.runtime.load_module("kernels.so")["tir_zeros"]',
        'relax.VirtualMachine(relax.build(Kernels, target="llvm"), tvm.cpu())',
    ],
)
def test_a_prefix_is_named_as_the_cause(cli, samples, script, asking):
    lines = (samples / "tvm_prefixed_library.py").read_text().splitlines()
    answer = cli("repro", script("\n".join([*lines[:-1], asking])), "--json").json
    assert "system_lib_prefix hello_" in answer["notes"][0]


def test_tvmscript_of_an_older_release_is_cannot_tell(cli, samples, script):
    text = (samples / "tvm_missing_function.py").read_text().replace("(y,), ", "(y,), out_sinfo=")
    answer = cli("repro", script(text), "--json").json
    assert answer["verdict"] == "cannot-tell" and "out_sinfo" in answer["reason"]


def test_a_thread_about_an_old_release(cli):
    answer = cli("repro", THREADS / "tvm-two-reporters.txt", "--allow-exec", "--json").json
    assert answer["verdict"] == "cannot-tell" and "'tir'" in answer["reason"]
    signatures = {claim["signature"] for claim in answer["claimed"] if claim["symbols"]}
    assert len(signatures) == 2
