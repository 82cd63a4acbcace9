"""The cases of make_fixtures.sh, which checks each label against the real loader."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.audit.build_tree import faults, only, tool
from triage.workflows.audit import audit

SCRIPT = Path(__file__).with_name("make_fixtures.sh")
HEALTHY = re.findall(r"^begin (h\d\d)", SCRIPT.read_text(), re.MULTILINE)
CAUSES = {
    "b01": ("missing-init", "visibility"),
    "b02": ("missing-init", "version script"),
    "b03": ("missing-init", "libbindings.a(demo.o)"),
    "b04": ("missing-init", 'extern "C"'),
    "b05": ("missing-init", "another module"),
    "b06": ("missing-init", "slim LTO"),
    "b07": ("unresolved-import", "nothing that is loaded with it defines"),
    "b08": ("unresolved-import", "_GLIBCXX_USE_CXX11_ABI=0"),
    "b09": ("missing-library", "RUNPATH $ORIGIN/lib."),
    "b10": ("missing-library", "not inherited"),
    "b11": ("missing-version", "WORK_1.0"),
    "b12": ("unresolved-import", "libcore.so defines but does not export"),
    "b13": ("missing-export", "prefix hello_"),
    "b14": ("duplicate-symbol", "runs twice"),
    "b15": ("size-mismatch", "8 bytes in libcore.so and 16 in plugin.so"),
    "b16": ("split-type-id", "TypeID<Foo>"),
    "b17": ("layout-mismatch", "8 bytes in plugin.so and 12 in libcore.so"),
    "b18": ("duplicate-symbol", "libcore.so comes first"),
    "b19": ("unique-mismatch", "GNU_UNIQUE"),
}


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    tool("g++")
    folder = tmp_path_factory.mktemp("fixtures")
    subprocess.run(
        ["bash", SCRIPT, folder], check=True, env=os.environ | {"PYTHON": sys.executable}
    )
    truth = json.loads((folder / "truth.json").read_text())
    return {name[:3]: (folder / name, case) for name, case in truth.items()}


def audits(folder, case):
    """By naming each file and the host, and by naming only the folder."""
    files = [folder / name for name in case["files"] + case["evidence"]]
    host = folder / "host" if case["load"] == "host" else None
    return audit(files, host=host, require=case["require"]), audit(
        [folder], require=case["require"]
    )


def test_every_case_is_covered(cases):
    assert set(cases) == {*CAUSES, *HEALTHY}


@pytest.mark.parametrize("name", CAUSES)
def test_broken_case_is_named_with_its_cause(cases, name):
    folder, case = cases[name]
    rule, words = CAUSES[name]
    for result in audits(folder, case):
        error = only(result)
        assert error.rule == rule
        assert words in error.cause
        assert {case["symbol"], case["near"]} - {None} <= set(error.symbols)


@pytest.mark.parametrize("name", HEALTHY)
def test_healthy_case_is_quiet(cases, name):
    for result in audits(*cases[name]):
        assert faults(result) == []


@pytest.mark.parametrize("name", [f"b{number:02}" for number in range(1, 12)])
def test_the_extension_alone_shows_why_its_import_fails(cases, name):
    folder, case = cases[name]
    error = only(audit([folder / case["files"][0]], python=sys.executable))
    assert error.rule == CAUSES[name][0]
    assert case["symbol"] in error.symbols
