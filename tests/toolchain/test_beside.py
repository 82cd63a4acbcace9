"""Installed beside another IREE than the newest, or in an environment of its own."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.programs import GOOD, VMVX, command
from triage import Options, reproduce
from triage.projects.iree import find
from triage.projects.lookup import which


@pytest.mark.slow
@pytest.mark.parametrize("can_fetch", [True, False])
def test_latest_is_the_newest_release_or_says_which_it_is(tmp_path, monkeypatch, can_fetch):
    newest, older = find.installed(), find.resolve("3.9.0")
    monkeypatch.setenv("IREE_TRIAGE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(find, "installed", lambda: older)
    if can_fetch:
        monkeypatch.setattr(find, "fetch", lambda *_: newest)
    else:
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        for name in ("PIP_FIND_LINKS", "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL"):
            monkeypatch.delenv(name, raising=False)
    words = command(tmp_path, GOOD, VMVX)
    (tmp_path / "model.mlir").write_text(f"// RUN: iree-compile %s {VMVX[0]}\n{GOOD}")
    answer = reproduce(words[1], Options(offline=not can_fetch))
    assert answer.runs[0].version == "3.9.0"
    assert answer.latest.version == ("3.14.0" if can_fetch else "3.9.0")
    assert any("could not be fetched" in note for note in answer.notes) != can_fetch


@pytest.mark.slow
def test_pip_leaves_an_iree_of_the_old_name_and_its_numpy_alone(tmp_path):
    venv.create(tmp_path / "env")
    site = next(tmp_path.glob("env/lib/*/site-packages"))
    for name, version in (("iree_compiler", "20240410.859"), ("numpy", "1.26.4")):
        (record := site / f"{name}-{version}.dist-info").mkdir()
        (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}")
    pip = [sys.executable, "-m", "pip", "--python", tmp_path / "env", "install", "-q", "--dry-run"]
    plan = json.loads(subprocess.check_output([*pip, "--report=-", Path(__file__).parents[2]]))
    names = [each["metadata"]["name"] for each in plan["install"]]
    assert [name for name in names if name.startswith(("iree", "numpy"))] == ["iree-triage"]


def test_under_uvx_the_shells_tool_comes_before_our_own(tmp_path, monkeypatch):
    shutil.copy("/bin/sh", tmp_path / "iree-compile")
    monkeypatch.setenv("PATH", f"{sysconfig.get_path('scripts')}:{tmp_path}")
    monkeypatch.setenv("UV", "uv")
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    assert which("iree-compile") == tmp_path / "iree-compile"
